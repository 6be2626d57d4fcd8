"""Pages whose content comes from a worker."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString, mark_safe

from annotations.models import Job, Study
from annotations.models.jobs import JobQuerySet
from annotations.services.jobs import wait_for


def job_for(request: HttpRequest, own: JobQuerySet, start: Callable[[], Job]) -> Job:
    """A waiting page asks for the job that it started: in a running study, the newest would never be done."""
    number = request.GET.get("job", "")
    earlier = own.light().filter(pk=number).first() if number.isdecimal() and len(number) < 16 else None
    return wait_for(earlier or start())


def study_job(request: HttpRequest, study: Study, key: str, start: Callable[[Study], Job]) -> Job:
    return job_for(request, study.jobs.filter(key=key), lambda: start(study))


def waiting_page(request: HttpRequest, job: Job) -> HttpResponse:
    response = render(request, "waiting.html", {"job": job}, status=202 if not job.error else 200)
    if not job.error:
        query = request.GET.copy()
        query["job"] = str(job.pk)
        response["Refresh"] = f"1; url={request.path}?{query.urlencode()}"
    return response


def result_of(job: Job | None) -> Any:
    return job and Job.objects.filter(pk=job.pk).values_list("result", flat=True).first()


def file_of(job: Job) -> bytes:
    job.refresh_from_db(fields=["file"])
    return bytes(job.file or b"")


def fragment_of(job: Job) -> SafeString:
    return mark_safe(file_of(job).decode())


def redirect_after(job: Job, page: str, study: Study) -> HttpResponse:
    """The overview shows the progress of a job that takes longer."""
    return redirect(page if job.state == Job.State.DONE else "study", study.slug)
