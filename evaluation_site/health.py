from datetime import timedelta

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from annotations.models import Job

LONG_WAIT = timedelta(minutes=2)


def health(request: HttpRequest) -> JsonResponse:
    """The status says whether raters can be served. They need the database, and neither broker nor worker."""
    try:
        return JsonResponse({"database": "ok", "jobs": "stalled" if jobs_are_stalled() else "ok"})
    except (DatabaseError, InterfaceError):
        return JsonResponse({"database": "down"}, status=503)


def jobs_are_stalled() -> bool:
    """Work has waited for long, and no worker shows a sign of life."""
    long_ago = timezone.now() - LONG_WAIT
    waiting = Job.objects.filter(state__in=["queued", "running"], created_at__lt=long_ago)
    alive = Job.objects.filter(state__in=["running", "done"], beat_at__gt=long_ago)
    return waiting.exists() and not alive.exists()
