"""A plan for a stored study, or for figures alone. This imports SciPy, so only workers and commands use it."""

import math
from dataclasses import asdict, replace
from decimal import Decimal
from statistics import pstdev
from typing import Any

import pandas as pd
from django.contrib.auth.models import User

from analytics.saving.frames import counted_frame
from analytics.saving.models import StoredPilot
from analytics.saving.plans import obstacle, price_of_an_answer
from analytics.statistics import Scale
from analytics.statistics.saving.planning import Design, plan
from analytics.statistics.saving.variances import Pilot, Variances, pilot_variances
from annotations import sql
from annotations.errors import InputError
from annotations.models import Job, Study
from annotations.questions import Slider
from annotations.services.events import log
from annotations.services.imports import upload_of

THREE_POINTS = Scale("ordinal", [1, 2, 3])
ESTIMATES = ("estimate", "cautious", "hopeful")


def make_plan(
    *,
    pilot: tuple[str, Pilot] | None = None,
    sd: float | None = None,
    agreement: float = 0.5,
    difference: float | None = None,
    power: float = 0.8,
    price: Decimal | None = None,
    **design: Any,
) -> dict[str, Any]:
    """The keywords left over are those of Design. `basis` says in a sentence where the variances are from."""
    planned = Design(**design)
    if pilot:
        name, found = pilot
        basis = f"It rests on the pilot {name}."
    else:
        sd = usual_sd(Scale("comparison") if planned.pairwise else THREE_POINTS) if sd is None else sd
        basis = f"It assumes a standard deviation of {sd:.3g} and an agreement of {agreement:g}."
    variances = found if pilot else assumed(sd or 0, agreement, pairwise=planned.pairwise)
    result = plan(planned, variances, difference=difference, power=power, price=price)
    if cheapest := result["cheapest"]:
        people = replace(planned, raters_per_task=cheapest["raters_per_task"]).people
        if people > planned.people:
            result["messages"].append(f"The cheapest mix takes {people} people, which is part of its gain.")
    return {**result, "basis": basis}


def usual_sd(scale: Scale) -> float:
    """That of answers spread evenly over the scale. Preferences (1 or −1) and z-scores have 1."""
    return 1.0 if scale.values is None or scale.standardise else round(pstdev(scale.values.tolist()), 2)


def assumed(sd: float, agreement: float, *, pairwise: bool) -> Variances:
    if not pairwise:
        return Variances.assumed(sd, agreement)
    # A preference is already a difference: each output has half its variance, and nothing is left to cancel.
    v = Variances.assumed(sd / math.sqrt(2), agreement)
    return replace(v, source=0, output=v.source + v.output, rater=0, noise=v.rater + v.noise)


def first_scale(study: Study) -> Scale:
    from analytics.reports import scale_of

    return scale_of(study, study.definition.questions[0])


def inputs_of(study: Study) -> dict[str, Any]:
    """The keywords of `make_plan`."""
    if problem := obstacle(study):
        raise InputError(problem)
    definition, analysis = study.definition, study.definition.analysis
    question, scale = definition.questions[0], first_scale(study)
    if isinstance(question, Slider):
        scale = replace(scale, labels=range(101))
    return analysis.model_dump(include={"agreement", "difference", "power", "raters"}) | {
        "pilot": stored_pilot(study),
        "sd": analysis.sd or usual_sd(scale),
        "price": price_of_an_answer(definition),
        "sources": study.source_count,
        "systems": len(study.systems),
        # Only the places that every task gets enter a score.
        "raters_per_task": definition.first_places,
        "source_rule": definition.source_rule,
        "tasks_per_source": study.task_count / study.source_count,
        "comparisons": len(analysis.comparisons) or None,
        "pairwise": question.compares,
    }


def study_plan(study: Study, **what_if: Any) -> dict[str, Any]:
    inputs = inputs_of(study)
    if {"sd", "agreement"} & what_if.keys():
        inputs["pilot"] = None
    if "systems" in what_if and study.definition.layout != "all":
        inputs["tasks_per_source"] = None
    result, pay = make_plan(**inputs | what_if), study.definition.crowd.pay
    result["messages"] += remarks(study)
    return result | {"currency": pay.currency if pay and "price" not in what_if else ""}


def remarks(study: Study) -> list[str]:
    definition, found = study.definition, []
    question = definition.questions[0]
    if len(definition.questions) > 1:
        found.append(f"The plan is for '{question.name}', and counts a page of answers as one judgment.")
    if isinstance(question, Slider) and question.standardise:
        found.append("Differences are in z-scores, as the report standardises each rater’s answers.")
    if more := definition.raters_per_task - definition.first_places:
        found.append(
            f"Scores rest on the first {definition.first_places} answers to a task, so the plan counts those. "
            f"Settling a majority can take up to {more} more."
        )
    if definition.waves > 1:
        found.append(
            "The power is that of one test at the end. The looks after each wave cost a little of it."
        )
    return found


def run_plan(job: Job) -> dict[str, Any]:
    assert job.study
    return study_plan(job.study)


def stored_pilot(study: Study) -> tuple[str, Pilot] | None:
    if stored := StoredPilot.objects.filter(study=study).first():
        estimates = {name: Variances(**stored.variances[name]) for name in ESTIMATES}
        return stored.name, Pilot(**stored.variances | estimates)
    return None


def pilot_from_study(pilot: Study, study: Study | None, question: str | None = None) -> tuple[str, Pilot]:
    from analytics.reports import judgments_of, scale_of

    frame = counted_frame(judgments_of(pilot))
    frame = frame[frame["place"] <= pilot.definition.first_places]
    scales = {asked.name: scale_of(pilot, asked) for asked in pilot.definition.questions}
    question = chosen_question(list(scales), study, question)
    # An imported study's scale is only what its judgments happen to show.
    if study and not pilot.imported and scales[question] != first_scale(study):
        raise InputError(f"“{pilot.title}” asks on another scale, so it says nothing about this study.")
    return _pilot(f"“{pilot.title}”", frame, question, scales, study, simulated=pilot.simulated)


def pilot_from_file(
    name: str, data: bytes, study: Study | None, question: str | None = None, order: str | None = None
) -> tuple[str, Pilot]:
    from analytics.judgment_files import ReadOptions, read_judgments

    read = read_judgments(name, data, ReadOptions(order=order or ()))
    frame = read.frame if "question" in read.frame else read.frame.assign(question="label")
    question = chosen_question(list(frame["question"].unique()), study, question)
    return _pilot(name, frame, question, read.scales, study, simulated=read.simulated)


def chosen_question(names: list[str], study: Study | None, wanted: str | None) -> str:
    if wanted and wanted not in names:
        raise InputError(f"The pilot has no question '{wanted}'. It has {', '.join(names)}.")
    own = study.definition.questions[0].name if study else None
    return wanted or (own if own and own in names else names[0])


def _pilot(
    name: str,
    frame: pd.DataFrame,
    question: str,
    scales: dict[str, Scale],
    study: Study | None,
    *,
    simulated: bool,
) -> tuple[str, Pilot]:
    frame = frame[frame["question"] == question]
    if frame.empty:
        raise InputError(f"{name} has no judgments to plan from.")
    try:
        found = pilot_variances(frame, scales=first_scale(study) if study else scales, question=question)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return name + (" (simulated judgments)" if simulated else ""), found


def run_pilot(job: Job) -> None:
    assert job.study
    if "upload" in job.arguments:
        upload = upload_of(job)
        name, found = pilot_from_file(upload.name, bytes(upload.data), job.study)
    elif pilot := Study.objects.filter(pk=job.arguments["pilot"]).first():
        name, found = pilot_from_study(pilot, job.study)
    else:
        raise InputError("The pilot has been deleted.")
    with sql.changing(job.study):
        stored = {"name": name, "variances": asdict(found)}
        StoredPilot.objects.update_or_create(study=job.study, defaults=stored)
        log(job.study, User.objects.filter(pk=job.arguments["by"]).first(), "changed pilot", name)
