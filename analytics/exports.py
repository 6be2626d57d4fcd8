"""A study's judgments as rows. Reports are computed from these same rows."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from annotations import layouts, sql
from annotations.models import Settlement, Study
from annotations.models.raters import pseudonym
from annotations.questions.comparisons import with_systems

JUDGMENT_COLUMNS = [
    *("task", "source", "systems", "rater", "question", "label", "reason", "output"),
    *("status", "place", "finished", "seconds", "time", "simulated"),
]
SETTLED_COLUMNS = ["task", "source", "systems", "question", "label", "note", "settled_by", "time"]
SOURCES_PER_QUERY = 500


def judgment_rows(study: Study, *, everything: bool = False) -> Iterator[tuple[Any, ...]]:
    """Counted judgments; with `everything`, the excluded and surplus ones too. Memory stays flat."""
    compares = layouts.shows_several(study.definition.layout)
    for first, last in source_ranges(study):
        in_range = (study.pk, first, last)
        texts = {
            (source, system): text
            for source, system, text in sql.run(
                "SELECT o.source_id, o.system, o.text FROM source s JOIN output o ON o.source_id = s.id "
                "WHERE s.study_id = %s AND s.id BETWEEN %s AND %s",
                *in_range,
            )
        }
        rows = sql.run(
            "SELECT t.id, s.id, s.key, t.systems, t.counted = t.places, r.number, a.shown, a.state, a.seconds, "
            f"{sql.iso_time('a.answered_at')}, j.question, j.label, j.reason "
            "FROM source s JOIN task t ON t.source_id = s.id JOIN assignment a ON a.task_id = t.id "
            "JOIN rater r ON r.id = a.rater_id JOIN judgment j ON j.assignment_id = a.id "
            f"WHERE s.study_id = %s AND s.id BETWEEN %s AND %s {'' if everything else 'AND a.state = %s'} "
            "ORDER BY s.id, t.id, a.answered_at, a.id, j.id",
            *in_range,
            *([] if everything else ["counted"]),
        )
        for (task, source, key, systems, finished), judgments in groupby(rows, itemgetter(0, 1, 2, 3, 4)):
            slots = layouts.decode(systems)
            places: dict[int, int] = {}
            for *_, rater, shown, state, seconds, time, question, label, reason in judgments:
                place = places.setdefault(rater, len(places) + 1) if state == "counted" else None
                yield (
                    *(task, key, systems_as_shown(systems, shown), pseudonym(rater), question),
                    with_systems(label, slots) if compares else label,
                    reason,
                    "\n\n".join([texts[source, slots[int(position)][0]] for position in shown]),
                    *(state, place, bool(finished), seconds and round(seconds, 2), time, study.simulated),
                )


def source_ranges(study: Study) -> Iterator[tuple[int, int]]:
    ids, last = study.sources.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(ids.filter(pk__gt=last)[:SOURCES_PER_QUERY]):
        last = batch[-1]
        yield batch[0], last


@lru_cache(maxsize=4096)
def systems_as_shown(systems: str, shown: str = "") -> str:
    slots = layouts.decode(systems)
    return " vs ".join("|".join(slots[int(position)]) for position in shown or range(len(slots)))


def settled_rows(study: Study) -> Iterator[tuple[Any, ...]]:
    compares = layouts.shows_several(study.definition.layout)
    settlements = Settlement.objects.filter(task__source__study=study).select_related("task__source", "user")
    for settled in settlements.order_by("task", "question").iterator():
        task = settled.task
        yield (
            *(task.pk, task.source.key, systems_as_shown(task.systems), settled.question),
            with_systems(settled.label, task.slots) if compares else settled.label,
            *(settled.note, settled.user and settled.user.username, settled.settled_at.isoformat()),
        )
