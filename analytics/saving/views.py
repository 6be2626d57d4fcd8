from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from analytics.rendering.content.outline import extra_section
from analytics.rendering.formats.html import section_html
from analytics.saving import plans
from analytics.saving.curve import curve
from analytics.saving.forms import AnalysisForm, EndpointForm, LabelsForm, PilotForm
from analytics.saving.history import history
from analytics.saving.judges import services as judges
from analytics.saving.models import StoredPilot
from annotations.forms.base import Form
from annotations.models import Job, Role, Study
from annotations.views.responses import study_page, study_view, user_of
from annotations.views.waiting import job_for


def result_of(job: Job | None) -> Any:
    return job and Job.objects.filter(pk=job.pk).values_list("result", flat=True).first()


def job_of(request: HttpRequest, study: Study, key: str, start: Callable[[Study], Job]) -> Job:
    return job_for(request, study.jobs.filter(key=key), lambda: start(study))


def after(job: Job, page: str, study: Study) -> HttpResponse:
    """The overview shows the progress of a job that takes longer."""
    return redirect(page if job.state == Job.State.DONE else "study", study.slug)


def plan_page(request: HttpRequest, study: Study, **posted: Form) -> HttpResponse:
    problem, pilot = plans.obstacle(study), StoredPilot.objects.filter(study=study).first()
    job = None if problem else job_of(request, study, "plan", plans.request_plan)
    forms = {
        "form": AnalysisForm(None, study, has_pilot=bool(pilot)),
        "pilot_form": PilotForm(user_of(request)),
    }
    figures = result_of(job)
    return study_page(
        request,
        study,
        "saving/plan.html",
        problem=problem,
        job=job,
        plan=figures,
        curve=figures and curve(figures),
        pilot=pilot,
        history=history(study),
        **forms | posted,
    )


@study_view(Role.VIEWER)
@require_safe
def plan(request: HttpRequest, study: Study) -> HttpResponse:
    return plan_page(request, study)


@study_view(Role.EDITOR)
@require_POST
def change_analysis(request: HttpRequest, study: Study) -> HttpResponse:
    form = AnalysisForm(request.POST, study, has_pilot=StoredPilot.objects.filter(study=study).exists())
    if form.is_valid():
        with form.showing_errors():
            plans.change_analysis(study, form.changes(), user=user_of(request))
            return redirect("plan", study.slug)
        study.refresh_from_db()
    return plan_page(request, study, form=form)


@study_view(Role.EDITOR)
@require_POST
def change_pilot(request: HttpRequest, study: Study) -> HttpResponse:
    if "forget" in request.POST:
        plans.forget_pilot(study, user=user_of(request))
        return redirect("plan", study.slug)
    form = PilotForm(user_of(request), request.POST, request.FILES)
    if form.is_valid():
        with form.showing_errors():
            return after(plans.use_pilot(study, form.chosen(), user=user_of(request)), "plan", study)
    return plan_page(request, study, pilot_form=form)


def judges_page(request: HttpRequest, study: Study, **posted: Form) -> HttpResponse:
    listed, runs = judges.listed_judges(study), study.jobs.filter(handler=judges.COLLECT).light()
    is_collecting = runs.pending().exists()
    # Each chunk of labels would start a new check, and so keep a worker busy.
    job = job_of(request, study, "judges", judges.request_check) if listed and not is_collecting else None
    # While raters work on a large study, the newest check is never done.
    latest = result_of(study.jobs.filter(key="judges", state=Job.State.DONE).light().order_by("pk").last())
    sections = (latest or {}).get("sections", {})
    shown = [sections[key] for judge in listed if (key := str(judge["id"])) in sections]
    return study_page(
        request,
        study,
        "saving/judges.html",
        judges=listed,
        job=job,
        sections=[section_html(extra_section(section)) for section in shown],
        collecting=runs.exclude(state=Job.State.DONE),
        is_collecting=is_collecting,
        **{"labels_form": LabelsForm(), "endpoint_form": EndpointForm(None)} | posted,
    )


@study_view(Role.VIEWER)
@require_safe
def model_judges(request: HttpRequest, study: Study) -> HttpResponse:
    return judges_page(request, study)


@study_view(Role.EDITOR)
@require_POST
def import_labels(request: HttpRequest, study: Study) -> HttpResponse:
    form = LabelsForm(request.POST, request.FILES)
    if form.is_valid():
        with form.showing_errors():
            name, upload = form.cleaned_data["name"], form.cleaned_data["data"]
            return after(judges.import_labels(study, name, upload, user=user_of(request)), "judges", study)
    return judges_page(request, study, labels_form=form)


@study_view(Role.EDITOR)
@require_POST
def collect_labels(request: HttpRequest, study: Study) -> HttpResponse:
    form = EndpointForm(request.POST)
    if form.is_valid():
        with form.showing_errors():
            judges.collect_labels(study, form.cleaned_data["endpoint"], user=user_of(request))
            return redirect("judges", study.slug)
    return judges_page(request, study, endpoint_form=form)


@study_view(Role.EDITOR)
@require_POST
def remove_judge(request: HttpRequest, study: Study, judge: int) -> HttpResponse:
    judges.remove_judge(get_object_or_404(study.judges, pk=judge), user=user_of(request))
    return redirect("judges", study.slug)


@study_view(Role.VIEWER)
@require_safe
def model_labels(request: HttpRequest, study: Study, extension: str) -> HttpResponseBase:
    return judges.labels_download(study, user_of(request), extension)
