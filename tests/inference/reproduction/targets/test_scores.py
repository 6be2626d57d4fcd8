import numpy as np
import pytest
from scipy.stats import ttest_rel

from inference.metrics import bleu_counts, bleu_of_counts
from inference.reproduction.targets.scores import score_system
from inference.targets.arguments import Example, premises_of
from tests.inference.arguments import REACTORS

pytestmark = pytest.mark.models

OUTPUTS = ["Nuclear power"] * 6 + ["Wind"] * 2


def examples(models, debates):
    argument = models.argument(premises_of(REACTORS))
    return [Example("", argument, "", "nuclear power", debate) for debate in debates]


def test_scores_and_tests_match_their_definitions(models):
    scores = score_system(OUTPUTS, examples(models, "abcdefgh"), ["Wind"] * 8, seed=0)
    totals = np.sum([bleu_counts(output, "nuclear power") for output in OUTPUTS], axis=0)
    assert scores.measures["bleu"].value == pytest.approx(bleu_of_counts(totals))
    assert scores.measures["accuracy"].p == pytest.approx(ttest_rel([1] * 6 + [0] * 2, [0] * 8).pvalue)
    assert (scores.measures["accuracy"].value, scores.new, scores.exact) == (0.75, 0.25, 0.75)


def test_whole_debates_are_resampled(models):
    accuracy = score_system(OUTPUTS, examples(models, "aaaaaabb"), OUTPUTS, seed=0).measures["accuracy"]
    assert (accuracy.low, accuracy.high, accuracy.p) == (0, 1, None)
