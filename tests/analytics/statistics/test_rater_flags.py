import numpy as np
import pytest

from analytics.statistics.rater_flags import flag_raters
from benchmarks.statistics.rater_flags import CUTS, simulate
from tests.analytics.statistics.tables import preferences, simulated, spelled, strict_json


def raised(frame, **options):
    rows = strict_json(flag_raters(frame, **options))
    return {(row["rater"], sign["kind"]) for row in rows for sign in row["checks"] if sign["flagged"]}


def test_most_spammers_and_few_honest_raters_are_flagged():
    shares = simulate(CUTS["even"], 0, 5, np.random.default_rng(0))
    assert shares["spammers"] >= 0.8
    assert shares["honest"] <= 0.05


def test_each_habit_gets_its_own_flag():
    frame = simulated(sources=100)
    rater, guesses = frame["rater"], np.random.default_rng(0).integers(1, 4, len(frame))
    frame["seconds"] = np.where(rater == 0, 3, 30)
    frame["reason"] = np.where(rater == 1, np.resize(["OK", " ok."], len(frame)), frame.index.astype(str))
    frame["label"] = np.select([rater == 2, rater == 3], [3, guesses], frame["label"])
    assert raised(frame) - {("2", "low_agreement")} == {
        ("0", "speeding"),
        ("1", "repeated_reasons"),
        ("2", "same_answer"),
        ("3", "low_agreement"),
    }


def test_the_usual_answer_on_a_skewed_scale_is_no_flag():
    assert raised(spelled("yyy " * 19 + "yyn")) == set()


def test_always_choosing_the_left_is_the_same_answer():
    frame = preferences()
    frame["label"] = frame["label"].where(frame["rater"] != 0, frame["system"].str[0])
    assert ("0", "same_answer") in raised(frame)


@pytest.mark.parametrize(
    ("result", "flagged"),
    [((0, 1), False), ((1, 2), False), ((0, 2), True), ((8, 10), False), ((5, 10), True), ((0, 0), False)],
)
def test_checks_allow_for_slips(result, flagged):
    assert flag_raters(spelled(""), checks={"r": result})[0]["flagged"] is flagged
