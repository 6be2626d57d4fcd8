"""What a worker does."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from celery import shared_task
from django.db import close_old_connections
from django.utils import timezone

from annotations.models import Job, Upload
from annotations.services import holds, jobs

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
KEEP_UPLOADS = timedelta(days=1)


@shared_task
def run_job(job_id: int) -> None:
    jobs.run_job(job_id)


def forget_old_files() -> None:
    old = timezone.now() - KEEP_UPLOADS
    Upload.objects.filter(created_at__lt=old).only("pk").delete()
    Job.objects.filter(study=None, created_at__lt=old).only("pk").delete()


def sweep_forever(*more: Callable[[], None]) -> None:
    while True:
        for sweep in (jobs.sweep, holds.release_all_expired, forget_old_files, *more):
            try:
                close_old_connections()
                sweep()
            except Exception as error:  # The next sweep must come whatever went wrong with this one.
                logger.warning("%s.%s failed: %s", sweep.__module__, sweep.__name__, error)
        time.sleep(SWEEP_SECONDS)
