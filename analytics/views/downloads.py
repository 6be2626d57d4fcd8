"""A study's results as files, for pages and the API alike."""

from functools import partial

from django.contrib.auth.models import User
from django.http import HttpRequest, StreamingHttpResponse

from analytics import exports
from analytics.reports.jobs import STUDY_FORMATS, request_report
from annotations.models import Job, Study
from annotations.views.downloads import study_download, table_download
from annotations.views.waiting import file_of, study_job


def judgments_download(
    study: Study, user: User, extension: str, *, everything: bool
) -> StreamingHttpResponse:
    rows = exports.judgment_rows(study, everything=everything)
    return table_download(study, user, f"judgments.{extension}", exports.JUDGMENT_COLUMNS, rows)


def settled_download(study: Study, user: User, extension: str) -> StreamingHttpResponse:
    return table_download(
        study, user, f"settled.{extension}", exports.SETTLED_COLUMNS, exports.settled_rows(study)
    )


def report_job(request: HttpRequest, study: Study, extension: str) -> Job:
    return study_job(request, study, f"report.{extension}", partial(request_report, extension=extension))


def report_download(study: Study, user: User, job: Job, extension: str) -> StreamingHttpResponse:
    return study_download(study, user, f"report.{extension}", STUDY_FORMATS[extension], [file_of(job)])
