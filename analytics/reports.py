"""A stored study's report. This imports pandas, so only workers and commands use it."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd
from django.db.models import F

from analytics.automatic_metrics import automatic_metrics
from analytics.crowd.sections import crowd_sections
from analytics.exports import JUDGMENT_COLUMNS, judgment_rows
from analytics.judgment_files import build_report, counted_frame, task_table, write_bundle
from analytics.rendering import render_report
from analytics.saving.sections import saving_sections
from analytics.statistics import Scale
from annotations import layouts
from annotations.definition import to_yaml
from annotations.definition.crowd import Crowd
from annotations.definition.quality import Quality
from annotations.models import Output, Study, Task
from annotations.questions import AnyQuestion, Choice, Slider
from annotations.selectors.study_files import portable_definition


def judgments_of(study: Study) -> pd.DataFrame:
    """All judgments, whatever their status, in the export's columns."""
    frame = pd.DataFrame(judgment_rows(study, everything=True), columns=JUDGMENT_COLUMNS, dtype=object)
    if study.definition.layout == "options":
        answers = study.sources.filter(inputs__has_key="answer").values_list("key", "inputs")
        frame["answer"] = frame["source"].map({key: f"warrant{inputs['answer']}" for key, inputs in answers})
        frame["systems"] = ""
    return frame


def scale_of(study: Study, question: AnyQuestion) -> Scale:
    if isinstance(question, Choice):
        return Scale("ordinal" if question.ordered else "nominal", question.labels)
    if isinstance(question, Slider):
        return Scale("interval", standardise=question.standardise)
    return Scale("nominal", layouts.OPTIONS) if study.definition.layout == "options" else Scale("comparison")


def analysis_settings(study: Study) -> dict[str, Any]:
    """The keywords of `analyse`, all but the automatic metrics."""
    definition = study.definition
    settings = {
        "scales": {question.name: scale_of(study, question) for question in definition.questions},
        "baseline": definition.analysis.baseline,
        "seed": definition.seed,
    }
    if definition.stop_when_settled:
        settings["settled"] = (definition.first_places, definition.raters_per_task)
    if definition.layout in ("pair", "all") and not study.imported:
        settings["ties"] = list(unjudged_ties(study))
    if definition.layout == "options":
        settings["model_answers"] = model_answers(study)
    return settings


def unjudged_ties(study: Study) -> Iterator[tuple[str, str, str]]:
    """Sources for which every system wrote the same, so that there was nothing to compare."""
    sources = study.sources.filter(tasks=None).order_by("pk").prefetch_related("outputs")
    for source in sources.iterator(chunk_size=900):
        for first, second in combinations(sorted(output.system for output in source.outputs.all()), 2):
            yield source.key, first, second


def model_answers(study: Study) -> dict[str, dict[str, str]]:
    answers: dict[str, dict[str, str]] = {}
    outputs = Output.objects.filter(source__study=study).exclude(system__in=layouts.OPTIONS).order_by("pk")
    for system, key, text in outputs.values_list("system", "source__key", "text"):
        answers.setdefault(system, {})[key] = f"warrant{text}"
    return answers


def describe(study: Study) -> dict[str, Any]:
    definition = study.definition
    rules = {"design", "raters_per_task", "source_rule", "stop_when_settled", "seed", "instructions"}
    return definition.model_dump(include=set() if study.imported else rules) | {
        "title": study.title,
        "slug": study.slug,
        "state": study.state,
        "simulated": study.simulated,
        "anonymous_link": not study.imported
        and study.raters.filter(name="", panel_id="", answered__gt=0).exists(),
        "sources": study.source_count,
        "tasks": study.task_count,
        "unfinished": Task.objects.filter(source__study=study, counted__lt=F("places")).count(),
        "excluded": study.raters.filter(answered__gt=0).exclude(exclusion="").count(),
        "systems": [system for system in study.systems if system not in layouts.OPTIONS],
        "consent": "" if study.imported else definition.words["consent"],
        "questions": [
            q.model_dump(include={"name", "prompt", "kind", "labels"}) for q in definition.questions
        ],
        "notes": list(study.notes),
    }


def gather(study: Study) -> tuple[pd.DataFrame, dict[str, Any], dict[str, Any]]:
    """All that a report is computed from: the judgments, the study's description and the settings."""
    judgments, settings, about = judgments_of(study), analysis_settings(study), describe(study)
    about["extras"] = [
        *saving_sections(study, judgments, settings),
        *crowd_sections(study, judgments, settings),
    ]
    if surplus := int((judgments["status"] == "surplus").sum()):
        about["notes"].append(
            f"Surplus judgments, which came after their place was refilled or the study closed: {surplus}."
        )
    if (scores := automatic_metrics(study, judgments)) is not None:
        from inference.metrics import meteor_signature

        settings["metrics"] = scores
        about["metrics_note"] = meteor_signature().replace("`", "")
    return judgments, about, settings


def study_report(study: Study) -> dict[str, Any]:
    judgments, about, settings = gather(study)
    return build_report(judgments, study=about, settings=settings)


def report_file(study: Study, extension: str) -> bytes:
    if extension == "csv":
        scales = analysis_settings(study)["scales"]
        return task_table(counted_frame(judgments_of(study)), scales, simulated=study.simulated)
    if extension != "zip":
        return render_report(study_report(study), extension)
    judgments, about, settings = gather(study)
    # The bundle is for publishing, and these would let a reader claim pay or pass the checks.
    public = portable_definition(study)
    crowd = Crowd(batch_size=public.crowd.batch_size, pay=public.crowd.pay)
    quality = public.quality if study.state == "closed" else Quality(practice=public.quality.practice)
    definition = to_yaml(public.model_copy(update={"crowd": crowd, "quality": quality}))
    return write_bundle(study=about, definition_yaml=definition, judgments=judgments, settings=settings)
