"""Standard errors for judgments that cluster both by source and by rater.

The variance is the two-way estimator of Cameron, Gelbach and Miller (2011): by source, plus by rater, less
their overlap, and never less than by source alone. A cluster's residual is enlarged for its leverage (Bell
and McCaffrey 2002). Degrees of freedom are Satterthwaite's (1946), from effective numbers of clusters
(Carter, Schnepel and Steigerwald 2017), since a crowd in which a few people do most of the work is small.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from analytics.statistics.agreement.counts import tally
from analytics.statistics.intervals import ALPHA, NO_SPREAD, UNBOUNDED, around, t_quantile, unseen_share
from analytics.statistics.judgments import renumber
from analytics.statistics.results import Estimate

MIN_RANDOM_RATERS = 5
NO_RATER = -1


@dataclass(frozen=True)
class Contrast:
    """A score or a difference. With one source there is nothing to estimate spread from, and `df` is 0."""

    value: float
    se: float
    df: float

    @property
    def p(self) -> float | None:
        if not self.df:
            return None
        return float(2 * stdtr(self.df, -abs(self.value) / self.se)) if self.se else 1.0

    def estimate(self, bounds: tuple[float, float] = UNBOUNDED, alpha: float = ALPHA) -> Estimate:
        if not self.df:
            return {"value": self.value}
        return around(self.value, self.se, self.se * t_quantile(self.df, alpha), bounds)


@dataclass(frozen=True, eq=False)
class Spread:
    """The scatter of cluster totals in one way of clustering."""

    covariance: np.ndarray
    size: np.ndarray
    size_products: np.ndarray

    def variance(self, contrasts: np.ndarray) -> np.ndarray:
        return np.maximum(((contrasts @ self.covariance) * contrasts).sum(axis=1), 0)

    def clusters(self, contrasts: np.ndarray) -> np.ndarray:
        squares = contrasts**2
        products = ((squares @ self.size_products) * squares).sum(axis=1)
        return (squares @ self.size) ** 2 / np.where(products > 0, products, 1)


@dataclass(frozen=True, eq=False)
class Terms:
    """What each judgment adds to each system's estimate. A system's weights sum to 1."""

    system: np.ndarray
    source: np.ndarray
    rater: np.ndarray
    weight: np.ndarray
    influence: np.ndarray
    systems: int
    reach: float  # How far one source could lie from the rest.

    def contrasts(self, values: np.ndarray, contrasts: np.ndarray, *, new_raters: bool) -> list[Contrast]:
        """`contrasts` has a row of weights over the systems for each of `values`."""
        by_source = self._by_source.variance(contrasts)
        sources = np.maximum(self._by_source.clusters(contrasts), 2)
        variance, df = by_source, sources - 1
        if new_raters:
            by_rater = self._by_rater.variance(contrasts)
            variance = by_source + np.maximum(by_rater - self._by_both.variance(contrasts), 0)
            rater_df = np.maximum(self._by_rater.clusters(contrasts) - 1, 1)
            noise = by_source**2 / df + by_rater**2 / rater_df
            df = np.where(variance > NO_SPREAD**2, variance**2 / np.where(noise > 0, noise, 1), df)
        estimable = (contrasts != 0) @ self._on_one_source == 0
        return [
            self._contrast(*row)
            for row in zip(values, np.sqrt(variance), np.maximum(df, 1) * estimable, strict=True)
        ]

    def _contrast(self, value: float, se: float, df: float) -> Contrast:
        if df and se <= NO_SPREAD * self.reach:
            se = self.reach * unseen_share(df + 1) / t_quantile(df)
        return Contrast(float(value), float(se), float(df))

    @cached_property
    def _on_one_source(self) -> np.ndarray:
        return self._by_source.size > 1 - 1e-9

    @cached_property
    def _by_source(self) -> Spread:
        return self._spread(self.source, slice(None))

    @cached_property
    def _by_rater(self) -> Spread:
        rows = self.rater != NO_RATER
        return self._spread(self.rater[rows], rows)

    @cached_property
    def _by_both(self) -> Spread:
        rows = self.rater != NO_RATER
        return self._spread(renumber(self.source[rows], self.rater[rows]), rows)

    def _spread(self, cluster: np.ndarray, rows: np.ndarray | slice) -> Spread:
        totals = tally(cluster, self.system[rows], self.systems, self.influence[rows])
        sizes = tally(cluster, self.system[rows], self.systems, self.weight[rows])
        totals.data /= np.sqrt(np.maximum(1 - sizes.data, 1e-6))
        sizes.data **= 2
        size = np.bincount(sizes.indices, sizes.data, self.systems)
        return Spread((totals.T @ totals).toarray(), size, (sizes.T @ sizes).toarray())
