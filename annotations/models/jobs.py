from django.conf import settings
from django.db import models

from annotations.models.studies import Study


class JobQuerySet(models.QuerySet["Job"]):
    def pending(self) -> "JobQuerySet":
        """Jobs that will finish without help. One that waits for a failed part will not."""
        return self.filter(state__in=["waiting", "queued", "running"]).exclude(parts__state="failed")

    def caches(self) -> "JobQuerySet":
        return self.exclude(key="")

    def work(self) -> "JobQuerySet":
        return self.filter(key="")

    def light(self) -> "JobQuerySet":
        return self.defer("arguments", "result", "file")


class Job(models.Model):
    """Work for a worker. This table is the truth; the broker's message only says when to look."""

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    title = models.TextField()
    handler = models.TextField(help_text="The dotted path of a function that takes the job.")
    queue = models.CharField(max_length=10, default="celery")
    key = models.TextField(blank=True, help_text="Names a result that is only a cache, such as a report.")
    revision = models.PositiveBigIntegerField(null=True, help_text="Of the study, as that result saw it.")
    state = models.CharField(max_length=7, choices=State, default=State.QUEUED, db_index=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=1)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    beat_at = models.DateTimeField(null=True, help_text="When it was last sent or seen running.")
    created_at = models.DateTimeField(auto_now_add=True)
    arguments = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    file = models.BinaryField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        db_table = "job"
