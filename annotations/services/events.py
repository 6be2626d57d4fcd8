from django.contrib.auth.models import User

from annotations.models import Event, Study


def log(study: Study, user: User | None, action: str, detail: str = "") -> Event:
    return study.events.create(user=user, action=action, detail=detail)
