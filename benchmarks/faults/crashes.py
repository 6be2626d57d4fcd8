"""Processes are killed, the database goes away, and the disk fills up."""

import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice

from benchmarks.faults.audit import acknowledged, audit, broken_rules, failures, study_id
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.raters import at_work
from benchmarks.faults.run import Run
from benchmarks.harness.client import Client
from benchmarks.harness.processes import limited, wait_until
from benchmarks.harness.study import data_file

SOURCES = "".join(json.dumps({"id": n, "source": f"text {n}"}) + "\n" for n in range(100)).encode()
LARGE_UPLOAD_TASKS = 4200  # Too large for the web process, so a worker reads it.
UNFINISHED = "SELECT id FROM job WHERE state IN ('waiting', 'queued', 'running')"


def kills(run: Run) -> Iterator[str]:
    """`kill -9` of each kind of process in turn, while raters work and jobs run."""
    cluster, draw = run.cluster, random.Random(run.seed)
    study = run.new_study(run.size(70_000, 7000))
    raters = run.working_raters(study, run.size(16, 4))
    # On the two set-ups together, 100.
    count = run.size(60 if cluster.on_postgresql else 40, len(cluster.services))
    victims, jobs = list(islice(cycle(cluster.services), count)), Jobs(cluster)
    with at_work(raters, pause=0.05):
        for victim in victims:
            jobs.add(large_upload=draw.random() < 0.3)
            time.sleep(draw.uniform(0.05, 0.6))
            cluster.services[victim].kill()
            cluster.revive()
        before = [len(rater.acknowledged) for rater in raters]
        wait_until(lambda: all(map(int.__lt__, before, (len(r.acknowledged) for r in raters))), "the raters")
    jobs.finish(hurry=run.is_short)
    print(f"Killed: {dict(Counter(victims))}")
    print(
        f"{acknowledged(raters).total():,} judgments were acknowledged; failed requests: {failures(raters)}"
    )
    print(f"{len(jobs.expected)} studies were filled by workers; {len(jobs.repeated)} jobs were run again")
    yield from audit(cluster.query, study["slug"], raters)
    yield from jobs.problems()


class Jobs:
    """Studies that only a worker can fill, with the number of tasks that each must end with."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.upload = cluster, data_file(LARGE_UPLOAD_TASKS)
        self.expected: dict[str, int] = {}
        self.repeated: set[int] = set()

    def add(self, *, large_upload: bool) -> None:
        api = self.cluster.api(len(self.expected) % 2)
        reply = api.submit(self.upload) if large_upload else api.submit(SOURCES, systems=["slow"])
        self.expected[reply.json()["slug"]] = LARGE_UPLOAD_TASKS if large_upload else SOURCES.count(b"\n")
        self.are_done()

    def are_done(self) -> bool:
        self.repeated.update(job for (job,) in self.cluster.query("SELECT id FROM job WHERE attempts > 1"))
        return not self.cluster.query(UNFINISHED)

    def finish(self, *, hurry: bool) -> None:
        """A worker counts as dead after half a minute's silence. `hurry` makes that time seem to have passed."""
        if hurry:
            self.cluster.query(f"UPDATE job SET beat_at = '2000-01-01 00:00:00' WHERE id IN ({UNFINISHED})")
        with suppress(TimeoutError):
            wait_until(self.are_done, "the jobs", pause=0.2)

    def problems(self) -> Iterator[str]:
        for state, title, error in self.cluster.query(
            "SELECT state, title, error FROM job WHERE state <> 'done'"
        ):
            yield f"the job “{title}” is {state}. {error}"
        for slug, tasks in self.expected.items():
            own = f"source_id IN (SELECT id FROM source WHERE study_id = {study_id(slug)})"
            [counts] = self.cluster.query(
                f"SELECT task_count, (SELECT count(*) FROM task WHERE {own}), "
                f"(SELECT count(*) FROM output WHERE {own}) FROM study WHERE slug = '{slug}'"
            )
            if set(counts) != {tasks}:
                yield f"{slug} should have {tasks} tasks and outputs, not {counts}"
            yield from broken_rules(self.cluster.query, slug)


def outages(run: Run) -> Iterator[str]:
    """The disk is full, or PostgreSQL is down: nothing is acknowledged, and raters keep what they typed."""
    cluster, study = run.cluster, run.new_study(70)
    raters = run.working_raters(study, 8)
    for outage in [full_disk, database_down] if cluster.on_postgresql else [full_disk]:
        pages = [(rater, rater.page) for rater in raters if rater.page]
        before = failures(raters).get("503", 0)
        with outage(cluster):
            saved = [rater for rater, page in pages if rater.request(page.action, rater.typed(page))]
            health = Client(cluster.ports[0]).get("/health/").status
        cluster.revive()
        told = failures(raters).get("503", 0) - before
        print(f"{outage.__name__}: {told} of {len(raters)} raters were told; {len(saved)} were acknowledged")
        if told != len(raters):
            yield f"{outage.__name__}: only {told} raters were told"
        if outage is database_down and health != 503:
            yield f"the health endpoint answered {health} without a database"
        for rater, page in pages:
            rater.answer(page)
    yield from audit(cluster.query, study["slug"], raters)


@contextmanager
def full_disk(cluster: Cluster) -> Iterator[None]:
    """The processes that write the database can write no more to any file."""
    names = ["postgresql"] if cluster.on_postgresql else list(cluster.services)
    with limited([cluster.services[name].process for name in names], "fsize", lambda _: 0):
        yield
    if cluster.on_postgresql:
        cluster.postgres.kill()  # It shuts down when it cannot write its journal, and may still be at it.


@contextmanager
def database_down(cluster: Cluster) -> Iterator[None]:
    cluster.postgres.kill()
    yield
