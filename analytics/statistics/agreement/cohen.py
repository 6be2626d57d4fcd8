"""Cohen's kappa for the pairs of raters who share enough tasks."""

import math

import numpy as np

from analytics.statistics.agreement.coefficients import ONE_LABEL
from analytics.statistics.agreement.counts import tally
from analytics.statistics.intervals import NO_SPREAD, around, t_quantile, undefined, unseen_share
from analytics.statistics.judgments import Judgments
from analytics.statistics.results import Estimate, RaterPair

MIN_SHARED = 10
# The number of pairs grows with the square of a crowd, so only the busiest raters are paired.
MAX_RATERS = 100
MAX_PAIRS = 100
MAX_LABELS = 101


def cohen_kappa(table: np.ndarray, distance: np.ndarray) -> Estimate:
    """Cohen (1960, 1968), with the standard error of Fleiss, Cohen and Everitt (1969)."""
    items = table.sum()
    shares, distance = table / items, distance / (distance.max() or 1)
    to_second, to_first = distance @ shares.sum(axis=0), shares.sum(axis=1) @ distance
    chance = shares.sum(axis=1) @ to_second
    if chance == 0:
        return undefined(ONE_LABEL)
    ratio = (shares * distance).sum() / chance
    influence = (ratio * (to_second[:, None] + to_first - chance) - distance) / chance
    se = math.sqrt((shares * influence**2).sum() / items)
    margin = se * t_quantile(items - 1) if se > NO_SPREAD else unseen_share(items) / chance
    return around(1 - ratio, se, margin, (-1, 1))


def rater_pairs(judgments: Judgments, *, mirror: bool = False) -> list[RaterPair]:
    """The pairs who share most tasks first. A study with just two raters needs only two shared tasks."""
    labels, names = len(judgments.scale.labels), judgments.rater_names
    if labels > MAX_LABELS or not len(judgments):
        return []
    work = np.bincount(judgments.rater, minlength=len(names)).tolist()
    busiest = sorted(range(len(names)), key=lambda rater: (-work[rater], names[rater]))[:MAX_RATERS]
    busiest.sort(key=names.__getitem__)
    rows = np.isin(judgments.rater, busiest)
    items, position = len(judgments.item_row), np.zeros(len(names), dtype=int)
    position[busiest] = np.arange(len(busiest))
    # Labels are stored from 1, since 0 is a task that the rater did not judge.
    given = tally(position[judgments.rater[rows]], judgments.item[rows], items, judgments.label[rows] + 1)
    shared = np.triu((given.sign() @ given.sign().T).toarray(), 1)
    enough = np.argwhere(shared >= (2 if judgments.rater_count == 2 else MIN_SHARED)).tolist()
    pairs = []
    for first, second in sorted(enough, key=lambda pair: -shared[*pair])[:MAX_PAIRS]:
        cells = given[[first]].toarray()[0] * (labels + 1) + given[[second]].toarray()[0]
        table = np.bincount(cells, minlength=(labels + 1) ** 2).reshape(labels + 1, -1)[1:, 1:]
        if mirror:
            table = (table + table[::-1, ::-1]) / 2
        pairs.append(_pair([names[busiest[first]], names[busiest[second]]], table, judgments.values))
    return pairs


def _pair(raters: list[str], table: np.ndarray, values: np.ndarray | None) -> RaterPair:
    kappa = cohen_kappa(table, 1 - np.eye(len(table)))
    pair: RaterPair = {"raters": raters, "items": int(table.sum()), "kappa": kappa}
    if values is not None:
        gaps = np.abs(values[:, None] - values)
        pair["linear"], pair["quadratic"] = cohen_kappa(table, gaps), cohen_kappa(table, gaps**2)
    return pair
