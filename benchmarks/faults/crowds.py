"""Many raters at once, and raters beside heavy work."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.faults.audit import acknowledged, audit, failures
from benchmarks.faults.raters import Rater, at_work
from benchmarks.faults.run import Run
from benchmarks.harness.processes import timed
from benchmarks.harness.study import LABELS, RATERS_PER_TASK, data_file

STALL_SECONDS = 2


def crowd(run: Run) -> Iterator[str]:
    """500 raters arrive in the same instant and finish a study, under each of two source rules."""
    for rule in ("apart", "together"):
        study = run.new_study(run.size(700, 14), source_rule=rule)
        raters = run.new_raters(study, run.size(500, 36))
        seconds = timed(lambda raters=raters: rush(raters))
        count = acknowledged(raters).total()
        print(
            f"{rule}: {len(raters)} raters gave {count:,} judgments in {seconds:.1f} s; "
            f"the longest wait was {max(rater.longest_wait for rater in raters):.1f} s"
        )
        if count != study["tasks"] * RATERS_PER_TASK:
            yield f"{count} judgments were given for {study['tasks']} tasks"
        if failures(raters):
            yield f"requests failed: {failures(raters)}"
        yield from audit(run.cluster.query, study["slug"], raters, rule)


def rush(raters: list[Rater]) -> None:
    gate = threading.Barrier(len(raters))

    def take_part(rater: Rater) -> None:
        gate.wait()
        rater.join().work(threading.Event())

    with ThreadPoolExecutor(len(raters)) as pool:
        list(pool.map(take_part, raters))


def heavy(run: Run) -> Iterator[str]:
    """Raters work while large files are imported, exported and reported on."""
    study = run.new_study(run.size(14_000, 7000))
    raters = run.working_raters(study, 4)
    with at_work(raters, pause=0.05):
        for name, action in heavy_work(run, study["slug"]):
            for rater in raters:
                rater.longest_wait = 0
            seconds = timed(action)
            time.sleep(0.1)  # A request that was held up has yet to come back.
            wait = max(rater.longest_wait for rater in raters)
            print(f"{name}: {seconds:.1f} s; a rater’s longest wait was {wait:.2f} s")
            if wait > STALL_SECONDS and not run.is_short:
                yield f"{name} kept a rater waiting for {wait:.1f} s"
    if failures(raters):
        yield f"requests failed: {failures(raters)}"
    yield from audit(run.cluster.query, study["slug"], raters)


def heavy_work(run: Run, slug: str) -> Iterator[tuple[str, Callable[[], object]]]:
    api, tasks, imported = run.cluster.api(), run.size(70_000, 700), {}
    data, judgments = data_file(tasks, first=100_000), judgments_file(tasks)

    def add() -> None:
        api.upload(f"/api/studies/{slug}/data/", {"data": ("more.jsonl", data)}).ok()
        api.settled(slug)

    def import_judgments() -> None:
        sent = api.upload("/api/agreement/", {"data": ("judgments.csv", judgments)}, {"as_study": "true"})
        imported.update(api.result(sent).json())

    yield f"Importing {tasks:,} tasks", lambda: api.create(data)
    yield f"Adding {tasks:,} tasks to the raters’ study", add
    yield f"Importing {tasks * RATERS_PER_TASK:,} judgments", import_judgments
    path = f"/api/studies/{imported['study']}"
    yield "Exporting them", lambda: api.download(f"{path}/judgments.csv")
    yield "Reporting on them", lambda: api.result(api.get(f"{path}/report.html"))


def judgments_file(tasks: int) -> bytes:
    draw = random.Random(1)
    rows = (
        f"i{task // 7},s{task % 7},r{rater},{draw.choice(LABELS)}\n"
        for task in range(tasks)
        for rater in draw.sample(range(100), RATERS_PER_TASK)
    )
    return ("item,system,rater,label\n" + "".join(rows)).encode()
