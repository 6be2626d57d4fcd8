"""A linear score on an entailment model's states, which says which of two readings holds better.

It sees only the difference of the two readings and has no bias, so swapping them swaps the answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import Ridge

from inference.entailment.reader import Checkpoint, Pair, read_and_keep, read_pairs
from inference.folders import find_part
from inference.folds import folds_by_group
from inference.neural.weights import read_weights, write_weights

Readings = Sequence[tuple[Pair, Pair]]

PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3)


@dataclass(frozen=True)
class Head:
    checkpoint: Checkpoint
    weights: np.ndarray
    device: str

    @classmethod
    def load(cls, checkpoint: Checkpoint, folder: Path | None, file: str, device: str) -> "Head":
        return cls(checkpoint, read_weights(find_part(folder, file))[0]["weights"].numpy(), device)

    def margins(self, readings: Readings, *, cache: Path | None = None) -> np.ndarray:
        """About 1 where the second reading clearly holds better, and about -1 where the first does."""
        return differences(self.checkpoint, readings, self.device, cache) @ self.weights


def differences(checkpoint: Checkpoint, readings: Readings, device: str, cache: Path | None) -> np.ndarray:
    pairs = [pair for both in readings for pair in both]
    read = read_and_keep(checkpoint, pairs, device, cache) if cache else read_pairs(checkpoint, pairs, device)
    return read[1::2] - read[::2]


def train_head(
    inputs: np.ndarray,
    labels: Sequence[int],
    groups: Sequence[str],
    file: Path,
    start: np.ndarray | None = None,
) -> None:
    """Ridge regression to -1 and 1, with the penalty that is most accurate on held-out groups.

    The penalty pulls towards `start`, so a small corpus refines a good head and does not replace it.
    """
    start = np.zeros(inputs.shape[1], dtype=np.float32) if start is None else start
    signs = 2.0 * np.array(labels) - 1
    scales = np.sqrt(np.square(inputs).mean(axis=0) * inputs.shape[1]) + 1e-6

    def fit(places: np.ndarray) -> np.ndarray:
        residuals = np.tile((signs[places] - inputs[places] @ start)[:, None], len(PENALTIES))
        ridge = Ridge(np.array(PENALTIES), fit_intercept=False).fit(inputs[places] / scales, residuals)
        return start + ridge.coef_ / scales

    accuracies = _cross_validate(fit, inputs, signs, folds_by_group(labels, groups))
    best = int(accuracies.argmax())
    weights = torch.nn.ParameterDict({"weights": torch.tensor(fit(np.arange(len(signs)))[best])})
    write_weights(file, weights, {"penalty": PENALTIES[best], "cross_validated_accuracy": accuracies[best]})


def _cross_validate(
    fit: Callable[[np.ndarray], np.ndarray],
    inputs: np.ndarray,
    signs: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
) -> np.ndarray:
    right = [(inputs[scored] @ fit(fitted).T) * signs[scored, None] > 0 for fitted, scored in folds]
    return np.concatenate(right).mean(axis=0)
