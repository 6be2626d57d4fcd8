import numpy as np
import pytest

from inference.targets.best.model import safest
from inference.targets.best.phrases import find_phrases

pytestmark = pytest.mark.models


def test_candidates_end_in_a_content_word_and_cross_no_mark(models):
    argument = models.argument(("Zoos are cruel, keepers say.",))
    assert sorted(find_phrases(argument).texts) == sorted(
        ["Zoos", "Zoos are cruel", "are cruel", "cruel", "keepers", "keepers say", "say"]
    )


def test_the_phrase_near_many_likely_ones_beats_the_likeliest():
    texts = ["reactors", "power", "nuclear power", "cheap nuclear power"]
    assert safest(texts, np.array([0.34, 0.22, 0.22, 0.22])) == "nuclear power"
