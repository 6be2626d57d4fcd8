"""Review, exports, the dashboard and the report of a stored study."""

import csv
import io
import json
import random
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analytics import dashboard
from analytics.exports import judgment_rows
from analytics.judgment_files import ReadOptions, report_on_file, task_table_of_file
from analytics.reports import report_file, study_report
from annotations.models import Job, Judgment, Study, Task
from annotations.services import judgments, raters, studies
from annotations.services.imports import create_from_file
from tests.factories import Team, answer, arrive, finish, make_study, run_jobs
from tests.processes import EXAMPLES
from tests.raters import ScriptedRater

pytestmark = pytest.mark.django_db
AWKWARD = '=1+1, "quoted"\n第二行 <b>'


def by_system(assignment):
    """Beta is bad on s1 alone, and raters of alpha on s2 all differ."""
    place = (assignment.task.source.key, assignment.task.slots[0][0])
    if place == ("s2", "alpha-system"):
        return ["fully", "somewhat", "not"][assignment.task.counted]
    return "not" if place == ("s1", "beta-system") else "fully"


def rows_of(response):
    return list(csv.DictReader(io.StringIO(b"".join(response).decode("utf-8-sig"), newline="")))


def after_jobs(client, address):
    client.get(address)
    run_jobs()
    return client.get(address)


def rated_example(name):
    study = create_from_file(EXAMPLES / f"{name}.yaml")
    studies.move(study, "open", user=None)
    for seed in range(3):
        ScriptedRater(study.rater_path, seed=seed).work()
    return study


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", ["s0", "s1", "s2"]),
        ("label=not", ["s1"]),
        ("label=not&system=alpha-system", []),
        ("only=no-majority", ["s2"]),
        ("only=worse", ["s1", "s2"]),
        ("only=worse&system=beta-system", ["s1"]),
        ("search=text 2-1", ["s2"]),
        ("search=it FITS", ["s0", "s1", "s2"]),
        ("search=%25", []),
        ("page=2", []),
    ],
)
def test_review_filters(team, query, found):
    finish(team.study, by_system)
    finish(make_study(), "not")
    assert [
        source["id"] for source in team.viewer.get(team.url(f"review/?{query}")).context["sources"]
    ] == found


def test_review_marks_differences_and_shows_reasons_and_flags_as_text(team):
    rater = arrive(team.study, "one")
    answer(rater, reason=AWKWARD)
    judgments.skip(rater, 2, "<i>Broken</i>")
    page = team.viewer.get(team.url("review/")).text
    assert "Text 0-<mark>1</mark>" in page
    assert "第二行 &lt;b&gt;" in page
    assert "&lt;i&gt;Broken" in team.viewer.get(team.url("review/?only=flagged")).text


def test_a_settlement_is_exported_apart_and_changes_no_figure(team):
    finish(team.study, by_system)
    before, task = study_report(team.study), Task.objects.get(majority="")
    ruling = {"question": "adequacy", "label": "somewhat", "note": "Too broad"}
    team.editor.post(team.url(f"review/{task.pk}/settle/"), ruling)
    [row] = rows_of(team.viewer.get(team.url("settled.csv")))
    assert (
        row.items() >= (ruling | {"source": "s2", "systems": "alpha-system", "settled_by": "editor"}).items()
    )
    assert study_report(team.study)["questions"] == before["questions"]


def test_the_export_identifies_everything_and_keeps_text(team):
    rater = arrive(team.study, "PANEL-ID", panel_id="PANEL-ID")
    task = answer(rater, reason=AWKWARD).task
    line = json.loads(b"".join(team.viewer.get(team.url("judgments.jsonl"))))
    [row] = rows_of(team.viewer.get(team.url("judgments.csv")))
    assert (line["reason"], row["reason"]) == (AWKWARD, f"'{AWKWARD}")
    assert list(row.values())[:6] == [
        str(task.pk),
        task.source.key,
        task.slots[0][0],
        "R001",
        "adequacy",
        "fully",
    ]
    assert "PANEL-ID" not in str(line)
    raters.exclude(rater, "A reason", user=None)
    assert rows_of(team.viewer.get(team.url("judgments.csv"))) == []
    assert [row["status"] for row in rows_of(team.viewer.get(team.url("judgments.csv?all")))] == ["excluded"]


def test_a_pair_is_exported_in_the_order_shown_with_the_system_chosen():
    study = make_study(sources=1, names=["a", "b"], design="pairwise", raters_per_task=2)
    finish(study, "A")
    shown = {(row[2], row[5], row[7]) for row in judgment_rows(study)}
    assert shown == {("a vs b", "a", "Text 0-0\n\nText 0-1"), ("b vs a", "b", "Text 0-1\n\nText 0-0")}


def test_the_report_has_the_majority_table(team):
    finish(team.study, by_system)
    [question] = json.loads(b"".join(after_jobs(team.viewer, team.url("report.json"))))["questions"]
    table = {system["system"]: system["majority"]["counts"] for system in question["systems"]}
    assert table["alpha-system"] == {"not": 0, "somewhat": 0, "fully": 2}
    assert table["beta-system"] == {"not": 1, "somewhat": 0, "fully": 2}
    assert (question["judgments"], question["majority"]["tied"]) == (27, 1)


def test_each_task_gets_its_majority_and_a_confidence(team):
    finish(team.study, by_system)
    response = after_jobs(team.viewer, team.url("report.csv"))
    rows = {(row["source"], row["system"]): row for row in rows_of(response)}
    bad, tied = rows["s1", "beta-system"], rows["s2", "alpha-system"]
    assert (len(rows), bad["majority"], bad["dawid_skene"], tied["majority"]) == (9, "not", "not", "")
    assert 0.5 < float(bad["confidence"]) <= 1
    bundle = report_file(team.study, "zip")
    assert task_table_of_file("b.zip", bundle, ReadOptions()) == report_file(team.study, "csv")


@pytest.mark.parametrize("stops", [True, False])
def test_the_export_of_tasks_that_stopped_early_gives_the_studys_own_agreement(stops):
    team, draw = Team(make_study(sources=6, raters_per_task=5, stop_when_settled=stops)), random.Random(1)
    finish(team.study, lambda _: draw.choice(["fully", "fully", "not"]))
    from_file = report_on_file("j.csv", b"".join(team.viewer.get(team.url("judgments.csv"))))
    for figure in ("fleiss_kappa", "raw_agreement"):
        assert from_file["questions"][0][figure] == pytest.approx(
            study_report(team.study)["questions"][0][figure]
        )
    assert from_file["settings"]["settled"] == ([3, 5] if stops else None)


def test_the_report_says_what_a_paper_must():
    study = rated_example("rating")
    text = report_file(study, "md").decode()
    assert "| System | fluency | faithfulness | relevance |" in " ".join(text.split())
    assert "lacked judgments" not in text
    raters.exclude(study.raters.first(), "A reason", user=None)
    assert (
        "23 tasks still lacked judgments. The judgments of 1 excluded rater"
        in report_file(study, "md").decode()
    )


def test_the_bundle_holds_no_completion_code():
    study = make_study(crowd={"codes": {"finished": "C0DE"}, "redirect": "https://panel.example/?c=C0DE"})
    finish(study)
    bundle = zipfile.ZipFile(io.BytesIO(report_file(study, "zip")))
    assert not any(b"C0DE" in bundle.read(name) for name in bundle.namelist())


def test_a_report_is_reused_until_the_data_changes(team):
    rater = arrive(team.study, "one")
    assert after_jobs(team.viewer, team.url("report/")).status_code == 200
    arrive(team.study, "only looks")
    assert team.viewer.get(team.url("report/")).status_code == 200
    answer(rater)
    waiting = team.viewer.get(team.url("report/"))
    run_jobs()
    answer(rater)
    assert waiting.status_code == 202
    assert team.viewer.get(waiting["Refresh"].partition("url=")[2]).context["is_behind"]


def test_erasure_also_deletes_stored_reports(team):
    answer(rater := arrive(team.study, "one"))
    after_jobs(team.viewer, team.url("report.zip"))
    raters.erase(rater)
    assert not Job.objects.exists()


@pytest.mark.parametrize("example", ["rating", "direct-assessment", "pairwise", "best-worst"])
def test_the_bundle_gives_the_same_report(example):
    study = rated_example(example)
    assert report_on_file("b.zip", report_file(study, "zip")) == study_report(study)


@pytest.mark.parametrize("example", ["rating", "pairwise", "ranking"])
def test_an_export_becomes_a_study_with_the_same_agreement(example):
    team = Team(rated_example(example))
    export = b"".join(team.viewer.get(team.url("judgments.csv")))
    address = team.outsider.post("/agreement/", {"data": SimpleUploadedFile("theirs.csv", export)}).url
    waiting = team.outsider.get(address)
    run_jobs()
    assert "Read as an export of Adequa" in team.outsider.get(waiting["Refresh"].partition("url=")[2]).text
    review = after_jobs(team.outsider, team.outsider.post(address).url).url
    assert "A free ferry replaces" in "".join(
        output["text"]
        for task in team.outsider.get(review).context["sources"][0]["tasks"]
        for output in task["outputs"]
    )
    copy = Study.objects.get(imported=True)
    assert Judgment.objects.filter(assignment__rater__study=copy).count() == Judgment.objects.count() / 2
    for ours, theirs in zip(
        study_report(team.study)["questions"], study_report(copy)["questions"], strict=True
    ):
        assert theirs["fleiss_kappa"] == pytest.approx(ours["fleiss_kappa"])


def test_the_dashboard_shows_progress_and_agreement(team):
    finish(team.study, by_system)
    figures = after_jobs(team.viewer, team.url()).context
    assert (figures["progress"]["counted"], figures["progress"]["finished"]) == (27, 9)
    assert (
        figures["agreement"][0]["value"] == study_report(team.study)["questions"][0]["fleiss_kappa"]["value"]
    )


@pytest.mark.parametrize("page", ["", "review/"])
def test_pages_take_no_more_queries_in_a_larger_study(page, monkeypatch):
    monkeypatch.setattr(dashboard, "COUNT_AT_ONCE_TASKS", 0)

    def queries(sources):
        team = Team(make_study(sources=sources, raters_per_task=1))
        finish(team.study)
        after_jobs(team.viewer, team.url(page))
        with CaptureQueriesContext(connection) as captured:
            team.viewer.get(team.url(page))
        return len(captured)

    assert queries(2) == queries(30)
