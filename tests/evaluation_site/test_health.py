from datetime import timedelta

from django.db import OperationalError, connection
from django.utils import timezone

from annotations.models import Job


def test_health_tells_of_work_that_no_worker_takes(db, client):
    Job.objects.create()
    assert client.get("/health/").json() == {"database": "ok", "jobs": "ok"}
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=3))
    response = client.get("/health/")
    assert (response.status_code, response.json()["jobs"]) == (200, "stalled")
    Job.objects.create(state="running", beat_at=timezone.now())
    assert client.get("/health/").json()["jobs"] == "ok"


def test_health_fails_without_the_database(db, client):
    def fail(*_):
        raise OperationalError

    with connection.execute_wrapper(fail):
        response = client.get("/health/")
    assert (response.status_code, response.json()) == (503, {"database": "down"})
