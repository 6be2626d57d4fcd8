from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from analytics.reports.jobs import PAGE, STUDY_FORMATS
from analytics.views.downloads import report_download, report_job
from annotations.models import Job, Role, Study
from annotations.views.responses import study_page, study_view, user_of
from annotations.views.waiting import fragment_of, waiting_page


@study_view(Role.VIEWER)
def report(request: HttpRequest, study: Study) -> HttpResponse:
    job = report_job(request, study, PAGE)
    if job.state != Job.State.DONE:
        return waiting_page(request, job)
    is_behind = job.revision != study.revision
    return study_page(request, study, "analytics/report.html", report=fragment_of(job), is_behind=is_behind)


@study_view(Role.VIEWER)
def report_file(request: HttpRequest, study: Study, extension: str) -> HttpResponseBase:
    if extension not in STUDY_FORMATS:
        raise Http404
    job = report_job(request, study, extension)
    if job.state != Job.State.DONE:
        return waiting_page(request, job)
    return report_download(study, user_of(request), job, extension)
