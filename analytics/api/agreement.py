"""The API for a file of judgments from anywhere."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.reports import jobs as report_jobs
from analytics.reports.jobs import FILE_FORMATS
from annotations.api.base import Api
from annotations.api.studies import DataSerializer
from annotations.api.waiting import A_FILE_OR_WAIT, unfinished
from annotations.models import Job
from annotations.services.jobs import wait_for
from annotations.views.downloads import download
from annotations.views.waiting import file_of, result_of


class AgreementSerializer(DataSerializer):
    extension = s.ChoiceField(list(FILE_FORMATS), default="json")
    as_study = s.BooleanField(default=False, help_text="Store the judgments as a study, and give its slug.")
    item = s.ListField(child=s.CharField(), required=False)
    rater = s.CharField(required=False)
    label = s.ListField(child=s.CharField(), required=False)  # type: ignore[assignment]
    system = s.CharField(required=False)
    question = s.CharField(required=False)
    gold = s.CharField(required=False)
    order = s.ListField(child=s.CharField(), required=False, help_text="The labels from low to high.")
    missing = s.ListField(child=s.CharField(), required=False)
    layout = s.ChoiceField(["long", "rater-columns", "rater-rows"], required=False)
    no_header = s.BooleanField(default=False)


class Agreement(Api):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Analyse a file of judgments", request=AgreementSerializer, responses=A_FILE_OR_WAIT
    )
    def post(self, request: Request) -> HttpResponseBase:
        options = self.given(AgreementSerializer)
        upload, extension = self.upload(options.pop("data")), options.pop("extension")
        options["header"] = not options.pop("no_header")
        if options.pop("as_study"):
            return outcome(request, report_jobs.request_import(upload, options, user=self.user))
        return outcome(request, report_jobs.request_file_report(upload, options, extension, user=self.user))


class JobResult(Api):
    @extend_schema(summary="Get the result of analysing a file", responses=A_FILE_OR_WAIT)
    def get(self, request: Request, job: int) -> HttpResponseBase:
        own = Job.objects.filter(user=self.user, handler__startswith=report_jobs.__name__)
        return outcome(request, get_object_or_404(own.light(), pk=job))


def outcome(request: Request, job: Job) -> HttpResponseBase:
    if wait_for(job).state != Job.State.DONE:
        return unfinished(request, job, reverse("api-job", args=[job.pk]))
    if imported := result_of(job):
        return Response(imported)
    extension = job.arguments["extension"]
    return download(f"report.{extension}", FILE_FORMATS.get(extension, "text/html"), [file_of(job)])
