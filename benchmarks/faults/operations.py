"""Backups under load, processes that share no disk, and what ends up in the logs."""

from collections.abc import Iterator
from functools import partial

from benchmarks.faults.audit import acknowledged, audit, broken_rules, stored_judgments
from benchmarks.faults.cluster import query_sqlite
from benchmarks.faults.raters import at_work
from benchmarks.faults.run import Run
from benchmarks.harness.adequa import Installation, signed_in
from benchmarks.harness.client import Client
from benchmarks.harness.processes import timed, wait_until


def backup(run: Run) -> Iterator[str]:
    """A backup is taken while raters work, and restored into a new installation on SQLite."""
    cluster, study = run.cluster, run.new_study(run.size(14_000, 7000))
    file, raters = cluster.folder / "backup.zip", run.working_raters(study, 4)
    with at_work(raters, pause=0.02):
        before = wait_until(lambda: acknowledged(raters), "a first judgment")
        seconds = timed(lambda: cluster.main.run("backup", "-o", file))
    copy = Installation(cluster.folder / "restored")
    copy.run("restore", file)
    query = partial(query_sqlite, copy)
    after, restored = acknowledged(raters), stored_judgments(query, study["slug"])
    print(
        f"The backup took {seconds:.1f} s and holds {restored.total()} judgments: {before.total()} were acknowledged "
        f"before it and {after.total()} by its end. The longest wait was {max(r.longest_wait for r in raters):.2f} s"
    )
    if not before <= restored <= after:
        yield "the backup lacks an acknowledged judgment, or holds one that nobody gave"
    yield from broken_rules(query, study["slug"])
    yield from audit(cluster.query, study["slug"], raters)


def sharing(run: Run) -> Iterator[str]:
    """A sign-in and a report pass from one web server to the other. On PostgreSQL, no folder holds anything."""
    cluster, study = run.cluster, run.new_study(7)
    other = Client(cluster.ports[1])
    other.cookies = signed_in(cluster.main, cluster.ports[0]).cookies
    if other.send("GET", f"/s/{study['slug']}/").status != 200:
        yield "a sign-in on one web server does not hold on the other"
    path = f"/api/studies/{study['slug']}/report.html"
    if len({api.result(api.get(path)).body for api in map(cluster.api, (0, 1))}) != 1:
        yield "the web servers give different reports"
    if cluster.on_postgresql:
        yield from (
            f"{path} was written" for each in cluster.installations for path in each.folder.glob("home/*")
        )


def logs(run: Run) -> Iterator[str]:
    """After the other scenarios, no log holds a token or a panel's id."""
    text = run.cluster.logs()
    secrets = {run.cluster.token, *(link for (link,) in run.cluster.query("SELECT link FROM study"))}
    secrets.update(
        value for row in run.cluster.query("SELECT token, panel_id FROM rater") for value in row if value
    )
    print(f"Looked for {len(secrets):,} secrets in {len(text.splitlines()):,} lines")
    yield from [f"the logs hold {secret}" for secret in secrets if secret in text][:10]
