from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from analytics.statistics.judgments import Judgments


def tally(
    rows: np.ndarray, columns: np.ndarray, width: int, weights: np.ndarray | None = None
) -> sparse.csr_array:
    """A sparse table of how often each pair of codes occurs, or of its summed weights."""
    data = np.ones(len(rows)) if weights is None else weights
    return sparse.csr_array((data, (rows, columns)), shape=(rows.max(initial=-1) + 1, width))


@dataclass(frozen=True, eq=False)
class Counts:
    """How many raters gave each label to each item, and each item's source. No item is empty."""

    table: sparse.csr_array
    source: np.ndarray

    @classmethod
    def of(cls, judgments: Judgments) -> "Counts":
        table = tally(judgments.item, judgments.label, len(judgments.scale.labels))
        return cls(table, judgments.source[judgments.item_row])

    def take(self, items: np.ndarray) -> "Counts":
        return Counts(self.table[items], self.source[items])

    def against_rest(self, label: int) -> "Counts":
        chosen = self.table @ (np.arange(self.table.shape[1]) == label)
        items, labels = len(chosen), np.tile([0, 1], len(chosen))
        data = np.column_stack([chosen, self.raters - chosen]).ravel()
        return Counts(sparse.csr_array((data, labels, np.arange(items + 1) * 2), (items, 2)), self.source)

    def mirrored(self) -> "Counts":
        """Every item both ways round, for labels that only say which of two outputs is better."""
        table = sparse.vstack([self.table, self.table[:, ::-1]], format="csr")
        return Counts(table, np.tile(self.source, 2))

    @cached_property
    def raters(self) -> np.ndarray:
        return self.table @ np.ones(self.table.shape[1])

    @cached_property
    def totals(self) -> np.ndarray:
        return self.table.T @ np.ones(self.table.shape[0])

    @cached_property
    def shares(self) -> np.ndarray:
        """Each label's share of an item's judgments, averaged over the items."""
        return self.table.T @ (1 / self.raters) / len(self.raters)

    @cached_property
    def pairable(self) -> "Counts":
        return self if (self.raters > 1).all() else self.take(np.flatnonzero(self.raters > 1))

    def disagreement(self, values: np.ndarray | None = None) -> np.ndarray:
        """Each item's mean distance between two of its judgments: 0 or 1, or squared between `values`."""
        if values is None:
            total = self.raters**2 - self.table.power(2) @ np.ones(self.table.shape[1])
        else:
            total = 2 * (self.raters * (self.table @ values**2) - (self.table @ values) ** 2)
        return total / np.maximum(self.raters * (self.raters - 1), 1)
