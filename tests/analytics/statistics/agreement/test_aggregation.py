import numpy as np
import pytest

from analytics.statistics import task_labels
from tests.analytics.statistics.tables import from_matrix, report, spelled


def test_a_majority_is_more_than_half_and_ties_are_counted():
    assert report(spelled("aaaaa aaabb aabbc aabcd aabb bb"))["majority"] == {
        "unanimous": 2,
        "majority": 3,
        "no_majority": 3,
        "tied": 2,
        "unfinished": 0,
        "counts": {"a": 2, "b": 1, "c": 0, "d": 0},
        "shares": {"a": 2 / 3, "b": 1 / 3, "c": 0, "d": 0},
    }


def test_unfinished_tasks_are_counted_apart():
    frame = spelled("yyn y yn")
    majority = report(frame.assign(finished=frame["item"] == 0))["majority"]
    assert [majority[key] for key in ("majority", "no_majority", "unanimous", "unfinished")] == [1, 0, 0, 2]


def test_task_labels_break_no_tie():
    assert task_labels(spelled("yyn yn"))["majority"].tolist() == ["y", None]


def test_dawid_skene_learns_whom_to_trust():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    right = rng.random((400, 6)) < [0.95, 0.9, 0.9, 0, 0, 0]
    frame = from_matrix(np.where(right, truth[:, None], rng.integers(3, size=(400, 6))))
    labels = task_labels(frame)
    correct = labels["dawid_skene"] == truth.astype(str)
    assert correct.mean() > 0.97 > 0.9 > (labels["majority"] == truth.astype(str)).mean()
    assert labels["confidence"][~correct].mean() < labels["confidence"][correct].mean()
    assert report(frame)["dawid_skene"]["converged"]


def test_raters_agreement_leniency_and_speed():
    frame = from_matrix([[1, 1, 3], [2, 2, 2], [1, None, None]]).assign(
        seconds=[4, 9, 1, 6, None, 2, 50, 0, 0]
    )
    first, second, third = report(frame)["by_rater"]
    assert first == {"rater": "0", "judgments": 3, "agreement": 0.75, "leniency": -0.5, "median_seconds": 6}
    assert second["median_seconds"] == 9
    assert (third["agreement"], third["leniency"]) == pytest.approx((0.5, 1))
