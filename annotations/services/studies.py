"""Creating a study, changing it, and moving it from draft to closed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.text import slugify

from annotations import sql
from annotations.definition import Definition, define
from annotations.definition.analysis import Analysis
from annotations.errors import InputError
from annotations.models import Assignment, Role, Study, Task
from annotations.models.studies import new_token
from annotations.permissions import visible_studies
from annotations.services.events import log
from annotations.services.holds import release
from annotations.services.places import count_place, recount_need, take_place, tally
from annotations.services.sources import redraw_waves
from annotations.services.staging import hidden_study, purge
from inference.catalog import find_system
from inference.errors import ModelError

State = Study.State
MOVES = {
    "open": (State.OPEN, "opened", {State.DRAFT, State.PAUSED, State.CLOSED}),
    "pause": (State.PAUSED, "paused", {State.OPEN}),
    "close": (State.CLOSED, "closed", {State.OPEN, State.PAUSED}),
}
# These made the tasks.
FIXED_ONCE_FILLED = {"data", "split", "columns", "systems", "sample", "seed"}
# Raters have not seen these, so they may change under their judgments.
ALWAYS_FREE = {"title", "raters_per_task", "hold_minutes", "invited_only", "crowd", "analysis"}


@contextmanager
def new_study(definition: Definition, *, user: User | None, **fields: Any) -> Iterator[Study]:
    """A draft to fill. It appears only if that succeeds. `services.imports` creates one with its data."""
    check_systems(definition.systems)
    check_keep_out(definition.crowd.keep_out, user)
    with hidden_study(definition, **fields) as study:
        yield study
        if study.systems or definition.systems:
            check_baseline(definition, study.systems)
        with sql.changing(study):
            study.slug, study.purge_at = free_slug(definition.title), None
            study.save(update_fields=["slug", "purge_at"])
            if user:
                study.memberships.create(user=user, role=Role.OWNER)
            log(study, user, "created")


def check_baseline(definition: Definition, stored: Sequence[str]) -> None:
    baseline, systems = definition.analysis.baseline, dict.fromkeys([*stored, *definition.systems])
    if baseline != Analysis().baseline and baseline not in systems:
        cause = f"there is no system '{baseline}'. Choose from {', '.join(systems)}"
        raise InputError(f"analysis.baseline: {cause}", field="analysis.baseline")


def check_keep_out(slugs: Iterable[str], user: User | None) -> None:
    """Otherwise anyone could learn who took part in another team's study."""
    known = visible_studies(user) if user else Study.objects.all()
    for slug in slugs:
        if not known.filter(slug=slug).exists():
            raise InputError(f"crowd.keep_out: you have no study '{slug}'", field="crowd.keep_out")


def check_systems(systems: Sequence[str]) -> None:
    try:
        for name in systems:
            find_system(name)
    except ModelError as error:
        raise InputError(f"systems: {error}", field="systems") from error


def free_slug(title: str) -> str:
    stem = slugify(title)[:50].strip("-") or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


def move(study: Study, action: str, *, user: User | None) -> None:
    """Opens, pauses or closes a study. Doing so twice is no error."""
    state, done, allowed_from = MOVES[action]
    with sql.changing(study):
        if study.state == state:
            return
        if study.state not in allowed_from:
            raise InputError(f"A study that is {study.state} cannot be {done}.", field="action")
        if state == State.OPEN:
            check_can_open(study)
        log(study, user, done, definition=study.definition_json if study.state == State.DRAFT else "")
        if study.state == State.CLOSED:
            count_late_answers(study)
        if state == State.CLOSED:
            for rater_id in study.raters.filter(hold_until__isnull=False).values_list("pk", flat=True):
                release(study, rater_id)
        study.state = state
        study.save(update_fields=["state"])


def count_late_answers(study: Study) -> None:
    """Answers that came while the study was closed take their places, since their raters cannot again."""
    late = Assignment.objects.filter(rater__study=study, rater__exclusion="", state="surplus")
    for assignment, task in late.order_by("answered_at").values_list("pk", "task"):
        if take_place(task):
            late.filter(pk=assignment).update(state="counted")
            count_place(study.definition, task)


def check_can_open(study: Study) -> None:
    study.refresh_from_db()
    if study.imported:
        raise InputError(
            "Imported judgments are for review. Clone the study to collect more.", field="action"
        )
    if not study.task_count and not study.jobs.work().pending().exists():
        raise InputError("The study has no tasks yet. Add its data first.", field="action")


def revise(study: Study, changes: dict[str, Any], *, user: User | None) -> None:
    """Replaces top-level keys of the definition, as far as what is already stored allows."""
    with sql.changing(study):
        old = study.definition
        new = define(old.model_dump(mode="json") | changes)
        changed = [key for key in Definition.model_fields if getattr(old, key) != getattr(new, key)]
        check_changes(study, old, new, changed)
        if new.analysis.baseline != old.analysis.baseline:
            check_baseline(new, study.systems)
        check_keep_out(set(new.crowd.keep_out) - set(old.crowd.keep_out), user)
        study.definition_json = new.model_dump_json()
        study.save(update_fields=["definition_json"])
        if {"raters_per_task", "stop_when_settled"} & set(changed):
            reset_places(study)
        if "waves" in changed:
            redraw_waves(study)
        if changed:
            log(study, user, "changed", ", ".join(changed), definition=study.definition_json)


def check_changes(study: Study, old: Definition, new: Definition, changed: list[str]) -> None:
    seen = study.imported or study.raters.exclude(stage="invited").exists()
    for key in changed:
        if key in FIXED_ONCE_FILLED or (key == "design" and old.layout != new.layout):
            raise InputError(
                f"{key}: the tasks were made from this. Create a new study to change it.", field=key
            )
        if seen and key not in ALWAYS_FREE:
            raise InputError(f"{key}: raters have seen this. Clone the study to change it.", field=key)
    if (
        old.crowd.batch_size not in (None, new.crowd.batch_size)
        and study.raters.filter(assigned__gt=0).exists()
    ):
        raise InputError(
            "crowd.batch_size: raters' pay rests on this. Clone the study to change it.",
            field="crowd.batch_size",
        )
    if (seen and new.raters_per_task < old.raters_per_task) or (
        study.imported and "raters_per_task" in changed
    ):
        raise InputError(
            "raters_per_task: this cannot be lowered once raters have begun.", field="raters_per_task"
        )


def reset_places(study: Study) -> None:
    tasks = Task.objects.filter(source__study=study)
    untouched = tasks.filter(taken=0) if study.definition.stop_when_settled else tasks
    untouched.update(places=study.definition.first_places, majority="", score=None)
    recount_need(study.sources.all())
    if study.definition.stop_when_settled:
        for task_id in tasks.filter(taken__gt=0).values_list("pk", flat=True):
            tally(study.definition, task_id)


def delete_study(study: Study, confirmation: str = "") -> None:
    with sql.changing(study):
        if Study.objects.filter(pk=study.pk, listing__status__in=["PUBLISHING", "ACTIVE"]).exists():
            raise InputError("This study is live on Prolific. Pause it there first.", field="confirmation")
        has_judgments = Assignment.objects.filter(rater__study=study, judgments__isnull=False).exists()
        if has_judgments and confirmation.strip() != study.title:
            raise InputError("This study has judgments. Type its title to delete it.", field="confirmation")
        hidden = {"purge_at": timezone.now(), "slug": new_token(), "state": State.CLOSED}
        Study.objects.filter(pk=study.pk).update(**hidden)
    purge(study, turns=10)  # The sweep finishes a larger one.
