"""The report on a file of judgments from anywhere."""

from pathlib import PurePath

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from analytics.forms import JudgmentsFileForm, ReadingForm
from analytics.reports.jobs import FILE_FORMATS, PAGE, request_file_report, request_import
from annotations.models import Job, Upload
from annotations.services.data.uploads import store_upload
from annotations.services.jobs import wait_for
from annotations.views.downloads import download
from annotations.views.responses import user_of
from annotations.views.waiting import file_of, fragment_of, job_for, waiting_page


@login_required
def upload_page(request: HttpRequest) -> HttpResponse:
    form = JudgmentsFileForm(request.POST, request.FILES) if request.method == "POST" else JudgmentsFileForm()
    if form.is_valid():
        with form.showing_errors():
            return redirect("file-report", store_upload(form.cleaned_data["data"], user_of(request)).token)
    return render(request, "analytics/upload.html", {"form": form})


@login_required
def file_report(request: HttpRequest, token: str, extension: str = PAGE) -> HttpResponseBase:
    user = user_of(request)
    upload = get_object_or_404(Upload, token=token, user=user)
    if extension not in (PAGE, *FILE_FORMATS):
        raise Http404
    form = ReadingForm(request.GET)
    form.is_valid()
    if request.method == "POST":
        job = request_import(upload, form.options(), user=user)
        return redirect(reverse("imported", args=[job.pk]))
    own = Job.objects.filter(user=user, arguments__upload=upload.pk, arguments__extension=extension)
    job = job_for(request, own, lambda: request_file_report(upload, form.options(), extension, user=user))
    if extension == PAGE and job.state in (Job.State.DONE, Job.State.FAILED):
        context = {"upload": upload, "form": form, "error": job.error, "report": fragment_of(job)}
        return render(request, "analytics/file_report.html", context)
    if job.state != Job.State.DONE:
        return waiting_page(request, job)
    return download(
        f"{PurePath(upload.name).stem}-report.{extension}", FILE_FORMATS[extension], [file_of(job)]
    )


@login_required
def imported(request: HttpRequest, job: int) -> HttpResponse:
    found = wait_for(get_object_or_404(Job.objects.light(), pk=job, user=request.user))
    found.refresh_from_db(fields=["study"])
    return redirect("review", found.study.slug) if found.study else waiting_page(request, found)
