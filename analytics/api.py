"""The API for results: progress, review, exports and reports."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from analytics import dashboard, report_jobs, review
from analytics.report_jobs import FILE_FORMATS
from analytics.views import downloads
from annotations.api.base import A_FILE, Api, StudyApi
from annotations.api.studies import DataSerializer
from annotations.errors import InputError
from annotations.models import Job, Task
from annotations.services.jobs import wait_for
from annotations.tables import TABLE_FORMATS
from annotations.views.downloads import download
from annotations.views.responses import public_link
from annotations.views.waiting import file_of, job_for


def one_of(formats: Any) -> OpenApiParameter:
    return OpenApiParameter("extension", str, "path", enum=list(formats))


class ProgressSerializer(s.Serializer[None]):
    progress = s.DictField(allow_null=True, help_text="Null until a worker has counted a large study.")
    agreement = s.ListField(child=s.DictField())
    active_raters = s.IntegerField()
    minutes_left = s.IntegerField(allow_null=True)
    needs = s.DictField(allow_null=True, help_text="The judgments and different raters that the study needs.")
    work = s.ListField(child=s.DictField(), help_text="Unfinished jobs.")


class FiltersSerializer(s.Serializer[None]):
    search = s.CharField(required=False, max_length=200)
    system = s.CharField(required=False)
    label = s.CharField(required=False, help_text="The first question's majority.")  # type: ignore[assignment]
    only = s.ChoiceField(["no-majority", "worse", "flagged"], required=False)


class ReviewedSerializer(s.Serializer[None]):
    id = s.CharField()
    text = s.CharField()
    inputs = s.DictField()
    reference = s.CharField()
    tasks = s.ListField(child=s.DictField())
    unjudged = s.ListField(child=s.DictField())


class SettlementSerializer(s.Serializer[None]):
    question = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    note = s.CharField(max_length=5000)


class EverythingSerializer(s.Serializer[None]):
    everything = s.BooleanField(default=False, help_text="Also give excluded and surplus judgments.")


class WaitSerializer(s.Serializer[None]):
    url = s.CharField(help_text="Ask here again in a moment.")
    done = s.IntegerField()
    total = s.IntegerField()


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


A_FILE_OR_WAIT: dict[Any, Any] = {**A_FILE, 202: WaitSerializer}


def unfinished(request: Request, job: Job, path: str) -> Response:
    if job.error:
        raise InputError(job.error)
    waiting = {"url": public_link(request, path), "done": job.done, "total": job.total}
    return Response(waiting, status=202, headers={"Retry-After": "1"})


class Progress(StudyApi):
    @extend_schema(summary="Get the dashboard's figures", responses=ProgressSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(asdict(dashboard.dashboard(self.study)))


class Review(StudyApi):
    @extend_schema(
        summary="Review outputs with their votes",
        parameters=[FiltersSerializer],
        responses=ReviewedSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        filters = review.Filters(**self.given(FiltersSerializer))
        page = self.paginate_queryset(review.matching_sources(self.study, filters).only("study"))
        return self.get_paginated_response(review.reviewed(self.study, list(page or []), filters))


class Settlement(StudyApi):
    @extend_schema(summary="Settle a disputed task", request=SettlementSerializer, responses={204: None})
    def put(self, request: Request, slug: str, task: int) -> Response:
        disputed = get_object_or_404(Task, pk=task, source__study=self.study)
        review.settle(self.study, disputed, **self.given(SettlementSerializer), user=self.user)
        return Response(status=204)


class Judgments(StudyApi):
    @extend_schema(
        summary="Download the judgments",
        parameters=[one_of(TABLE_FORMATS), EverythingSerializer],
        responses=A_FILE,
    )
    def get(self, request: Request, slug: str, extension: str) -> HttpResponseBase:
        return downloads.judgments_download(
            self.study, self.user, extension, **self.given(EverythingSerializer)
        )


class Settled(StudyApi):
    @extend_schema(
        summary="Download the settled labels", parameters=[one_of(TABLE_FORMATS)], responses=A_FILE
    )
    def get(self, request: Request, slug: str, extension: str) -> HttpResponseBase:
        return downloads.settled_download(self.study, self.user, extension)


class Report(StudyApi):
    @extend_schema(
        summary="Download the report; zip is the bundle",
        parameters=[one_of(report_jobs.STUDY_FORMATS)],
        responses=A_FILE_OR_WAIT,
    )
    def get(self, request: Request, slug: str, extension: str) -> HttpResponseBase:
        if extension not in report_jobs.STUDY_FORMATS:
            raise Http404
        own = self.study.jobs.filter(key=f"report.{extension}")
        job = job_for(request, own, lambda: report_jobs.request_report(self.study, extension))
        if job.state != Job.State.DONE:
            return unfinished(request, job, f"{request.path}?job={job.pk}")
        return downloads.report_download(self.study, self.user, job, extension)


class Agreement(Api):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Analyse a file of judgments", request=AgreementSerializer, responses=A_FILE_OR_WAIT
    )
    def post(self, request: Request) -> HttpResponseBase:
        options = self.given(AgreementSerializer)
        upload, extension = self.upload(options.pop("data")), options.pop("extension")
        upload.save()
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
    job.refresh_from_db(fields=["result"])
    if job.result:
        return Response(job.result)
    extension = job.arguments["extension"]
    return download(f"report.{extension}", FILE_FORMATS.get(extension, "text/html"), [file_of(job)])
