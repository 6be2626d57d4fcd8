"""Reports as background jobs, kept until the study changes. The handlers import pandas; asking does not."""

import json
from typing import Any

from django.contrib.auth.models import User

from analytics.rendering import REPORT_FORMATS, render_report, report_fragment
from annotations.models import Job, Study, Upload
from annotations.models.studies import new_token
from annotations.services.data.uploads import upload_of
from annotations.services.jobs import cached_job, enqueue, report_progress
from annotations.tables import TABLE_FORMATS

PAGE = "page"
FILE_FORMATS = {**REPORT_FORMATS, "csv": TABLE_FORMATS["csv"]}
STUDY_FORMATS = {**FILE_FORMATS, "zip": "application/zip"}


def request_report(study: Study, extension: str) -> Job:
    """A job whose file is the report in one of STUDY_FORMATS, or the body of the report's PAGE."""
    handler = f"{__name__}.make_report"
    return cached_job(study, f"report.{extension}", handler, "Computing the report", extension=extension)


def rendered(report: dict[str, Any], extension: str) -> bytes:
    return report_fragment(report).encode() if extension == PAGE else render_report(report, extension)


def make_report(job: Job) -> None:
    from analytics.reports import files

    assert job.study
    extension = job.arguments["extension"]
    if extension in ("csv", "zip"):
        job.file = files.report_file(job.study, extension)
        return
    report_progress(job, 1, 4)
    report = stored_figures(job.study) or store_figures(job.study, files.study_report(job.study))
    report_progress(job, 3, 4)
    job.file = rendered(report, extension)


def stored_figures(study: Study) -> dict[str, Any] | None:
    """One analysis serves every format."""
    stored = study.jobs.filter(key="figures", revision=study.revision).values_list("file", flat=True).first()
    return json.loads(bytes(stored)) if stored else None


def store_figures(study: Study, report: dict[str, Any]) -> dict[str, Any]:
    # As a file, because PostgreSQL's JSON type would reorder the labels.
    study.jobs.filter(key="figures").only("pk").delete()
    study.jobs.create(
        key="figures", revision=study.revision, state=Job.State.DONE, file=render_report(report, "json")
    )
    return report


def request_file_report(upload: Upload, options: dict[str, Any], extension: str, *, user: User) -> Job:
    """The same for a file of judgments from anywhere. `options` are those of ReadOptions."""
    arguments = {"upload": upload.pk, "options": options, "extension": extension}
    return enqueue(f"{__name__}.make_file_report", f"Reading {upload.name}", user=user, arguments=arguments)


def make_file_report(job: Job) -> None:
    from analytics.judgment_files import ReadOptions, report_on_file, task_table_of_file

    upload, extension = upload_of(job), job.arguments["extension"]
    file = (upload.name, upload.read(), ReadOptions(**job.arguments["options"]))
    job.file = task_table_of_file(*file) if extension == "csv" else rendered(report_on_file(*file), extension)


def request_import(upload: Upload, options: dict[str, Any], *, user: User) -> Job:
    arguments = {"upload": upload.pk, "options": options, "link": new_token()}
    return enqueue(f"{__name__}.make_study", f"Importing {upload.name}", user=user, arguments=arguments)


def make_study(job: Job) -> dict[str, str]:
    from analytics.imported_studies import store_judgments
    from analytics.judgment_files import ReadOptions, read_judgments

    # A second run of this job finds the study by its link, and so makes no second one.
    link = job.arguments["link"]
    if (study := Study.objects.filter(link=link).first()) is None:
        upload = upload_of(job)
        options = ReadOptions(**job.arguments["options"])
        judgments = read_judgments(upload.name, upload.read(), options, texts=True)
        study = store_judgments(upload.name, judgments, user=job.user, link=link)
    Job.objects.filter(pk=job.pk).update(study=study)
    return {"study": study.slug}
