"""The Celery app. It has one task, which runs a row of the job table."""

from celery import Celery, signals

app = Celery("adequa", include=["annotations.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.worker_ready.connect
def start_sweeping(**_: object) -> None:
    from analytics.saving import looks
    from annotations.recruiting import sync
    from annotations.tasks import start_chores

    start_chores(sync.sweep, looks.sweep)
