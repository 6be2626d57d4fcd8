from django.contrib.auth.models import User

from annotations.models import Event, Study


def log(study: Study, user: User | None, action: str, detail: str = "", *, definition: str = "") -> None:
    Event.objects.create(study=study, user=user, action=action, detail=detail, definition_json=definition)
