import numpy as np
import pytest

pytestmark = pytest.mark.models


def fit(inputs, labels, tmp_path, start=None):
    from inference.entailment.head import train_head
    from inference.neural.weights import read_weights

    groups = [str(place % 5) for place in range(len(labels))]
    train_head(inputs, [int(label) for label in labels], groups, tmp_path / "head", start)
    return read_weights(tmp_path / "head")[0]["weights"].numpy()


def test_a_rule_is_learnt_and_a_good_start_helps_a_small_corpus(tmp_path):
    random = np.random.default_rng(0)
    inputs, rule = random.normal(size=(1400, 40)), random.normal(size=40) / 6
    labels = inputs @ rule > 0

    def accuracy(count, start=None):
        weights = fit(inputs[:count], labels[:count], tmp_path, start)
        return np.mean((inputs[400:] @ weights > 0) == labels[400:])

    assert accuracy(400) > 0.88
    assert accuracy(20) < 0.8
    assert accuracy(20, start=rule) > 0.9
