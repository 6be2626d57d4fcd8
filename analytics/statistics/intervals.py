"""95% intervals from each observation's influence on a figure (linearisation)."""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from analytics.statistics.results import Estimate

ALPHA = 0.05
UNBOUNDED = (-math.inf, math.inf)
# A standard error below this is rounding noise.
NO_SPREAD = 1e-10


def undefined(reason: str) -> Estimate:
    return {"value": None, "reason": reason}


def t_quantile(df: float, alpha: float = ALPHA) -> float:
    return float(-stdtrit(df, alpha / 2))


def unseen_share(clusters: float) -> float:
    """The largest share of clusters that could differ, when all of those seen were alike."""
    return 1 - (ALPHA / 2) ** (1 / clusters)


def around(value: float, se: float, margin: float, bounds: tuple[float, float] = UNBOUNDED) -> Estimate:
    low, high = max(value - margin, bounds[0]), min(value + margin, bounds[1])
    return {
        "value": float(value),
        "low": float(min(low, value)),
        "high": float(max(high, value)),
        "se": float(se),
    }


def clustered(
    value: float, influence: np.ndarray, cluster: np.ndarray, bounds: tuple[float, float], reach: float = 1
) -> Estimate:
    """The interval of a figure whose error is the mean of `influence`, correlated within a cluster.

    With no spread at all, as under perfect agreement, a few clusters would claim certainty. The interval
    then allows for unseen clusters that lie `reach` away.
    """
    clusters = int(np.count_nonzero(np.bincount(cluster)))
    if clusters < 2:
        return {"value": float(value)}
    totals = np.bincount(cluster, influence) / len(influence)
    se = math.sqrt(np.square(totals).sum() * clusters / (clusters - 1))
    margin = se * t_quantile(clusters - 1) if se > NO_SPREAD else reach * unseen_share(clusters)
    return around(value, se, margin, bounds)


def proportion(hits: np.ndarray) -> Estimate:
    """Wilson's (1927) interval for independent trials."""
    share, z2 = float(hits.mean()), ndtri(ALPHA / 2) ** 2 / len(hits)
    centre = (share + z2 / 2) / (1 + z2)
    margin = math.sqrt(z2 * share * (1 - share) + z2**2 / 4) / (1 + z2)
    low, high = np.clip([centre - margin, centre + margin], 0, 1).tolist()
    return {"value": share, "low": min(low, share), "high": max(high, share)}
