"""Fits every warrant system to a user's corpus."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inference.errors import ModelError
from inference.folds import folds_by_group
from inference.prediction import Row
from inference.warrants import BEST
from inference.warrants.best import EntailmentChooser, train_best
from inference.warrants.choices import Corpus, read_corpus
from inference.warrants.paper import VectorChooser, encode, train_variants
from inference.warrants.variants import VARIANTS

# The kernel methods hold a number for every two rows.
MAX_ROWS = 10_000


def train(
    rows: Sequence[Row], folder: Path, *, device: str, validation: Sequence[Row] = ()
) -> dict[str, float]:
    """Returns each system's validation accuracy. Without validation rows, a fifth is held out, by debate."""
    if len(rows) > MAX_ROWS:
        raise ModelError(f"The warrant systems train on at most {MAX_ROWS:,} rows, not {len(rows):,}.")
    training, held_out = read_corpus(rows, "Training data"), read_corpus(validation, "Validation data")
    if not validation:
        kept, left = folds_by_group(training.labels, training.debates)[0]
        training, held_out = training.part(kept.tolist()), training.part(left.tolist())
    train_variants(training, held_out, folder, device)
    train_best(training, folder, device, from_shipped=True)
    return {name: float(right.mean()) for name, [right] in mark_systems([held_out], folder, device).items()}


def mark_systems(corpora: Sequence[Corpus], folder: Path, device: str) -> dict[str, list[np.ndarray]]:
    """For each of a folder's systems and each corpus, whether it chooses rightly in each row."""
    vectors = [encode(corpus.choices, device) for corpus in corpora]
    chosen = {name: list(map(VectorChooser.load(name, folder, device).choose, vectors)) for name in VARIANTS}
    best = EntailmentChooser.load(folder, device)
    chosen[BEST] = [best.choose(corpus.choices, cache=folder) for corpus in corpora]
    return {
        name: [np.equal(numbers, corpus.labels) for numbers, corpus in zip(answers, corpora, strict=True)]
        for name, answers in chosen.items()
    }
