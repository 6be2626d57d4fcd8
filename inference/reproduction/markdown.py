"""Accuracies with their intervals, as Markdown."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000


def accuracy_cell(right: np.ndarray, groups: Sequence[str]) -> str:
    """The accuracy with a 95% bootstrap interval. Whole groups are drawn, since their rows are alike."""
    places = np.unique(groups, return_inverse=True)[1]
    hits, sizes = np.bincount(places, weights=right), np.bincount(places)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.quantile(hits[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), (0.025, 0.975))
    return f"{right.mean():.3f} ({low:.2f}–{high:.2f})"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
