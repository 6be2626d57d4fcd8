urlpatterns: list = []
api_patterns: list = []
