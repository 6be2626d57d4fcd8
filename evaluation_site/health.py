from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse

from annotations.models import Study


def health(request: HttpRequest) -> JsonResponse:
    """Whether raters can be served. They need the database, and neither the broker nor a worker."""
    try:
        Study.objects.exists()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"database": "down"}, status=503)
    return JsonResponse({"database": "ok"})
