"""Storing sources and outputs, and making their tasks."""

import json
import random
from collections.abc import Sequence

from django.db.models import Max

from annotations import layouts, sql
from annotations.errors import InputError
from annotations.models import Output, Source, Study, Task
from annotations.services.places import recount_need
from annotations.study_data import SourceData

KEYS_PER_QUERY = 900


def add_sources(study: Study, sources: Sequence[SourceData], notes: Sequence[str] = ()) -> None:
    """Stores all or nothing. A known source gains the outputs that it lacks, so a repeat changes nothing."""
    with sql.changing(study):
        study.refresh_from_db()
        known = known_sources(study, [source["key"] for source in sources]) if study.source_count else {}
        new = [source for source in sources if source["key"] not in known]
        study.task_count += insert_sources(study, new)
        study.task_count += sum(
            extend(study, known[data["key"]], data) for data in sources if data["key"] in known
        )
        if not study.task_count:
            raise InputError(
                "The design compares outputs, but no source has two different ones.", field="design"
            )
        study.source_count += len(new)
        systems = (system for source in sources for system in source["outputs"])
        study.systems = list(dict.fromkeys([*study.systems, *systems]))
        study.notes = list(dict.fromkeys([*study.notes, *notes]))
        study.save(update_fields=["source_count", "task_count", "systems", "notes"])


def known_sources(study: Study, keys: list[str]) -> dict[str, Source]:
    return {
        source.key: source
        for start in range(0, len(keys), KEYS_PER_QUERY)
        for source in study.sources.filter(key__in=keys[start : start + KEYS_PER_QUERY]).prefetch_related(
            "outputs", "tasks"
        )
    }


def insert_sources(study: Study, sources: Sequence[SourceData]) -> int:
    definition = study.definition
    places = definition.first_places
    tasks = [layouts.arrange(definition.layout, source["outputs"]) for source in sources]
    draw = random.Random(f"{definition.seed}:{study.source_count}")
    waves = draw_waves(study, len(sources), draw)
    last_id = study.sources.aggregate(last=Max("id"))["last"] or 0
    sql.insert_many(
        "source",
        "study_id, key, text, inputs, reference, wave, need, turn",
        (
            (
                study.pk,
                s["key"],
                s["text"],
                json.dumps(s["inputs"]),
                s["reference"],
                wave,
                len(own) * places,
                draw.random(),
            )
            for s, own, wave in zip(sources, tasks, waves, strict=True)
        ),
    )
    id_of = dict(study.sources.filter(id__gt=last_id).values_list("key", "id"))
    sql.insert_many(
        "output",
        "source_id, system, text",
        ((id_of[s["key"]], system, text) for s in sources for system, text in s["outputs"].items()),
    )
    sql.insert_many(
        "task",
        "source_id, systems, places, taken, counted, majority",
        (
            (id_of[source["key"]], layouts.encode(slots), places, 0, 0, "")
            for source, own in zip(sources, tasks, strict=True)
            for slots in own
        ),
    )
    return sum(map(len, tasks))


def draw_waves(study: Study, count: int, draw: random.Random) -> list[int]:
    """Later sources form a wave of their own, so that a finished wave stays finished."""
    planned = study.definition.waves
    if planned > 1 and study.source_count:
        return [study.sources.aggregate(last=Max("wave"))["last"] + 1] * count
    return even_waves(count, planned, draw)


def even_waves(count: int, planned: int, draw: random.Random) -> list[int]:
    waves = [position * min(planned, count) // count for position in range(count)]
    draw.shuffle(waves)
    return waves


def redraw_waves(study: Study) -> None:
    ids = list(study.sources.order_by("pk").values_list("pk", flat=True))
    waves = even_waves(len(ids), study.definition.waves, random.Random(study.definition.seed))
    for wave, source_id in zip(waves, ids, strict=True):
        sql.run("UPDATE source SET wave = %s WHERE id = %s", wave, source_id)


def extend(study: Study, source: Source, data: SourceData) -> int:
    """Adds new systems' outputs to a stored source, and returns how many tasks it gained."""
    stored = {output.system: output.text for output in sorted(source.outputs.all(), key=lambda o: o.pk)}
    changed = [system for system, text in data["outputs"].items() if stored.get(system, text) != text]
    if changed or source.text != data["text"]:
        what = f"output of '{changed[0]}'" if changed else "text"
        raise InputError(f"The study already has the id '{source.key}' with another {what}. Use a new id.")
    added = {system: text for system, text in data["outputs"].items() if system not in stored}
    if not added:
        return 0
    Output.objects.bulk_create(Output(source=source, system=name, text=text) for name, text in added.items())
    before = len(source.tasks.all())
    wanted = layouts.arrange(study.definition.layout, stored | added)
    rearrange(source, wanted, study.definition.first_places)
    recount_need(Source.objects.filter(pk=source.pk))
    return len(wanted) - before


def rearrange(source: Source, wanted: list[layouts.Slots], places: int) -> None:
    # The first system of each output says which texts a task shows; later ones are only credited.
    tasks = {tuple(systems[0] for systems in task.slots): task for task in source.tasks.all()}
    for slots in wanted:
        if len(slots) > layouts.MAX_OUTPUTS_ON_A_PAGE:
            raise InputError(f"'{source.key}' would have more than {layouts.MAX_OUTPUTS_ON_A_PAGE} outputs.")
        task = tasks.pop(tuple(systems[0] for systems in slots), None) or Task(source=source, places=places)
        if task.systems != layouts.encode(slots):
            task.systems = layouts.encode(slots)
            task.save()
    for outdated in tasks.values():
        if outdated.assignments.exists():
            raise InputError(
                f"Raters have seen the outputs for '{source.key}' together, so none can be added. "
                "Clone the study, and add the system to the copy."
            )
        outdated.delete()
