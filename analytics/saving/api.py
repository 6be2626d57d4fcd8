"""The API for plans, looks, savings and models as judges."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.api import WaitSerializer, one_of, unfinished
from analytics.saving import plans
from analytics.saving.history import history
from analytics.saving.judges import services as judges
from analytics.saving.savings import current_savings
from analytics.saving.views import job_of, result_of
from annotations.api.base import A_FILE, Api, StudyApi
from annotations.errors import InputError
from annotations.models import Job, Study
from annotations.permissions import visible_studies
from annotations.tables import TABLE_FORMATS
from inference.endpoint import listed_endpoints

FIGURES_OR_WAIT = {200: OpenApiTypes.OBJECT, 202: WaitSerializer}
DONE_OR_WAIT = {204: None, 202: WaitSerializer}


class AnalysisSerializer(s.Serializer[None]):
    baseline = s.CharField(required=False)
    comparisons = s.ListField(
        child=s.ListField(child=s.CharField(), min_length=2, max_length=2), required=False
    )
    difference = s.FloatField(required=False, allow_null=True, help_text="To be found, in scale points.")
    power = s.FloatField(required=False)
    too_small = s.FloatField(required=False, allow_null=True)
    pause_when_decided = s.BooleanField(required=False)
    sd = s.FloatField(required=False, allow_null=True, help_text="Assumed, of one rating.")
    agreement = s.FloatField(required=False, help_text="Assumed, as Krippendorff's alpha.")
    raters = s.IntegerField(required=False, allow_null=True, help_text="People in all.")
    waves = s.IntegerField(required=False)


class RecordedSerializer(s.Serializer[None]):
    analysis = s.DictField(help_text="The present settings.")
    history = s.DictField(allow_null=True, help_text="The plan at the first opening, and each later change.")


class PilotSerializer(s.Serializer[None]):
    pilot = s.SlugField(required=False, help_text="The slug of a study.")
    data = s.FileField(required=False, help_text="Or a file of judgments.")  # type: ignore[assignment]


class LookSerializer(s.Serializer[None]):
    waves = s.IntegerField()
    sources = s.IntegerField()
    planned_sources = s.IntegerField()
    paused = s.BooleanField()
    at = s.DateTimeField()
    result = s.DictField()


class SavingsSerializer(s.Serializer[None]):
    savings = s.DictField(
        allow_null=True, help_text="Null if nothing is saved, or until a large study is counted."
    )


class JudgeSerializer(s.Serializer[None]):
    id = s.IntegerField()
    name = s.CharField()
    origin = s.CharField()
    notes = s.ListField(child=s.CharField())
    model_labelled = s.IntegerField()


class LabelsSerializer(s.Serializer[None]):
    name = s.CharField(max_length=100, help_text="The model's name.")
    data = s.FileField()  # type: ignore[assignment]


class EndpointSerializer(s.Serializer[None]):
    endpoint = s.CharField(max_length=100)
    model = s.CharField(read_only=True)


class SavingApi(StudyApi):
    def figures(self, key: str, start: Callable[[Study], Job], part: str | None = None) -> Response:
        job = job_of(self.request, self.study, key, start)
        if job.state != Job.State.DONE:
            return unfinished(self.request, job, f"{self.request.path}?job={job.pk}")
        result = result_of(job)
        return Response({part: result[part]} if part else result)

    def outcome(self, job: Job) -> Response:
        if job.state == Job.State.DONE:
            return Response(status=204)
        return unfinished(self.request, job, reverse("api-saving-job", args=[self.study.slug, job.pk]))

    def recorded(self) -> dict[str, Any]:
        definition, past = self.study.definition, history(self.study)
        analysis = definition.analysis.model_dump() | {"waves": definition.waves}
        return {"analysis": analysis, "history": asdict(past) if past else None}


class Plan(SavingApi):
    @extend_schema(
        summary="Get the plan: detectable difference, power, cost, mixes", responses=FIGURES_OR_WAIT
    )
    def get(self, request: Request, slug: str) -> Response:
        if problem := plans.obstacle(self.study):
            raise InputError(problem)
        return self.figures("plan", plans.request_plan)


class Analysis(SavingApi):
    parser_classes = [JSONParser]

    @extend_schema(summary="Get the analysis plan and its changes", responses=RecordedSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(self.recorded())

    @extend_schema(
        summary="Change the analysis plan", request=AnalysisSerializer, responses=RecordedSerializer
    )
    def patch(self, request: Request, slug: str) -> Response:
        changes = self.given(AnalysisSerializer)
        if stray := set(request.data) - set(changes):
            raise InputError(f"{min(stray)}: there is no such key", field=min(stray))
        plans.change_analysis(self.study, changes, user=self.user)
        return Response(self.recorded())


class Pilot(SavingApi):
    @extend_schema(summary="Rest the plan on a pilot", request=PilotSerializer, responses=DONE_OR_WAIT)
    def put(self, request: Request, slug: str) -> Response:
        given = self.given(PilotSerializer)
        if len(given) != 1:
            raise InputError("Give either the slug of a study or a file.", field="pilot")
        studies = visible_studies(self.user)
        pilot = self.upload(given["data"]) if "data" in given else studies.filter(slug=given["pilot"]).first()
        if not pilot:
            raise InputError("You have no study with this slug.", field="pilot")
        return self.outcome(plans.use_pilot(self.study, pilot, user=self.user))

    @extend_schema(summary="Rest the plan on assumptions again", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        plans.forget_pilot(self.study, user=self.user)
        return Response(status=204)


class Reading(SavingApi):
    @extend_schema(summary="See whether a pilot or a model's labels have been read", responses=DONE_OR_WAIT)
    def get(self, request: Request, slug: str, reading: int) -> Response:
        own = self.study.jobs.work().filter(handler__startswith=__package__)
        return self.outcome(get_object_or_404(own.light(), pk=reading))


class Looks(SavingApi):
    @extend_schema(summary="List the looks after each wave", responses=LookSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(self.study.looks.all(), LookSerializer)


class Savings(SavingApi):
    @extend_schema(summary="Get the judgments and money saved", responses=SavingsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response({"savings": current_savings(self.study)})


class Endpoints(Api):
    @extend_schema(summary="List the endpoints that can judge", responses=EndpointSerializer(many=True))
    def get(self, request: Request) -> Response:
        listed = [{"endpoint": name, "model": own.model} for name, own in listed_endpoints().items()]
        return self.paged(listed, EndpointSerializer)


class Judges(SavingApi):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="List the models that judge", responses=JudgeSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(judges.listed_judges(self.study), JudgeSerializer)

    @extend_schema(summary="Import a model's labels", request=LabelsSerializer, responses=DONE_OR_WAIT)
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(LabelsSerializer)
        upload = self.upload(given["data"])
        return self.outcome(judges.import_labels(self.study, given["name"], upload, user=self.user))


class Collect(SavingApi):
    @extend_schema(
        summary="Have an endpoint label the tasks; the study's progress shows the job",
        request=EndpointSerializer,
        responses={202: None},
    )
    def post(self, request: Request, slug: str) -> Response:
        judges.collect_labels(self.study, self.given(EndpointSerializer)["endpoint"], user=self.user)
        return Response(status=202)


class Check(SavingApi):
    @extend_schema(summary="Check each model against the people", responses=FIGURES_OR_WAIT)
    def get(self, request: Request, slug: str) -> Response:
        return self.figures("judges", judges.request_check, "checks")


class OneJudge(SavingApi):
    @extend_schema(summary="Remove a model and its labels", responses={204: None})
    def delete(self, request: Request, slug: str, judge: int) -> Response:
        judges.remove_judge(get_object_or_404(self.study.judges, pk=judge), user=self.user)
        return Response(status=204)


class ModelLabels(SavingApi):
    @extend_schema(
        summary="Download the model-labelled labels", parameters=[one_of(TABLE_FORMATS)], responses=A_FILE
    )
    def get(self, request: Request, slug: str, extension: str) -> HttpResponseBase:
        return judges.labels_download(self.study, self.user, extension)
