import json
import random

import pytest

from analytics.exports import judgment_rows
from analytics.judgment_files import report_on_file
from analytics.reports.files import study_report
from annotations.services.rating import raters
from tests.analytics.studies import AWKWARD, rows_of
from tests.factories import Team, answer, arrive, finish, make_study

pytestmark = pytest.mark.django_db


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
