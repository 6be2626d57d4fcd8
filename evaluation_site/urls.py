from django.urls import include, path

import analytics.crowd.urls
import analytics.saving.urls
import analytics.urls
from evaluation_site.health import health

urlpatterns = [
    path("", include("annotations.urls.rating")),
    path("", include("annotations.urls.studies")),
    path("", include("annotations.urls.accounts")),
    path("", include("analytics.urls")),
    path("", include("analytics.crowd.urls")),
    path("", include("analytics.saving.urls")),
    path("api/", include("annotations.urls.api")),
    path("api/", include(analytics.urls.api_patterns)),
    path("api/", include(analytics.crowd.urls.api_patterns)),
    path("api/", include(analytics.saving.urls.api_patterns)),
    path("health/", health, name="health"),
]
