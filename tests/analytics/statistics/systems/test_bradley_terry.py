import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analytics.statistics import Scale
from tests.analytics.statistics.tables import flattened, preferences, report, systems


def answers(*rows, sources=1):
    table = [(source, rater, *row) for source in range(sources) for rater, row in enumerate(rows)]
    return pd.DataFrame(table, columns=["item", "rater", "system", "label"])


def test_strengths_equal_a_logistic_regression():
    frame = preferences()
    first, second = frame["system"].str[0], frame["system"].str[-1]
    won = np.where(frame["label"] == "tie", 0.5, frame["label"] == first)
    design = np.column_stack([(first == name) * 1.0 - (second == name) for name in "bc"])
    expected = sm.GLM(won, design, family=sm.families.Binomial()).fit().params
    score = {name: row["score"]["value"] for name, row in systems(report(frame)).items()}
    assert [score["b"] - score["a"], score["c"] - score["a"]] == pytest.approx(expected)
    assert sum(score.values()) == pytest.approx(0, abs=1e-9)


def test_the_order_shown_changes_only_the_position_figure():
    frame = preferences()
    turned = frame["system"].str[-1] + " vs " + frame["system"].str[0]
    before, after = (
        report(frame),
        report(frame.assign(system=turned.where(frame["rater"] % 2 == 0, frame["system"]))),
    )
    assert after["items"] == 120
    assert flattened(after["systems"]) == pytest.approx(flattened(before["systems"]))
    assert after["fleiss_kappa"] == pytest.approx(before["fleiss_kappa"])


def test_a_rater_who_always_picks_the_left_is_noticed():
    question = report(answers(("a vs b", "a"), ("b vs a", "b"), sources=30))
    assert question["ranking"]["first_shown_wins"]["value"] == pytest.approx(1)
    assert systems(question)["a"]["win_rate"] == 0.5
    assert "Position seems to matter" in question["notes"][-1]


def test_guessing_among_many_systems_has_a_kappa_near_zero():
    frame = preferences((0,) * 6)
    left = np.random.default_rng(0).random(len(frame)) < 0.5
    frame["label"] = frame["system"].str[0].where(left, frame["system"].str[-1])
    assert abs(report(frame)["fleiss_kappa"]["value"]) < 0.1


def test_a_ranking_counts_as_its_pairs():
    question = report(answers(("c vs a|d vs b", "d|a > b = c"), ("b vs c vs a|d", "a|d > c = b"), sources=20))
    rates = {name: row["win_rate"] for name, row in systems(question).items()}
    assert rates == pytest.approx({"a": 2.5 / 3, "d": 2.5 / 3, "b": 0.5 / 3, "c": 0.5 / 3})
    assert (question["majority"]["unanimous"], question["fleiss_kappa"]["value"]) == (20, 1)


def test_identical_outputs_are_ties_worth_one_source_each():
    frame = answers(("a vs b", "a"), ("a vs b", "a"), ("a vs b", "b"), sources=10)
    ties = [(f"same-{number}", "b", "a") for number in range(10)]
    assert systems(report(frame, ties=ties))["a"]["win_rate"] == pytest.approx((2 / 3 + 1 / 2) / 2)


@pytest.mark.parametrize(("sources", "significant"), [(3, False), (30, True)])
def test_a_system_that_never_loses_has_a_finite_lead(sources, significant):
    question = report(answers(("a vs b", "a"), sources=sources))
    assert question["ranking"]["differences"][0]["significant"] is significant
    assert "never lost" in question["notes"][0]


def test_systems_that_never_meet_are_not_ranked():
    question = report(answers(("a vs b", "a"), ("c vs d", "tie")), scales=Scale("comparison"))
    assert question["ranking"] is None
    assert "No chain of comparisons" in question["notes"][-1]
