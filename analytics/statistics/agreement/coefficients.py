"""Chance-corrected agreement among any number of raters, from sparse counts.

Each coefficient is 1 - observed / expected disagreement. Distances are 0 or 1, or, given the labels'
`values`, squared differences; those need only moments, so no table of labels by labels is built.
Standard errors are the linearisation of Gwet (2014), Handbook of Inter-Rater Reliability, 4th ed., summed
within each source. They hold for new sources judged by these raters.
"""

import numpy as np

from analytics.statistics.agreement.counts import Counts
from analytics.statistics.intervals import clustered, undefined
from analytics.statistics.results import Estimate

NO_PAIRS = "no task has two judgments"
ONE_LABEL = "only one label was used"


def raw_agreement(counts: Counts) -> Estimate:
    """The share of pairs of raters who gave a task the same label, averaged over the tasks."""
    counts = counts.pairable
    if not len(counts.raters):
        return undefined(NO_PAIRS)
    agreement = 1 - counts.disagreement()
    return clustered(agreement.mean(), agreement - agreement.mean(), counts.source, (0, 1))


def fleiss_kappa(counts: Counts, values: np.ndarray | None = None) -> Estimate:
    """Fleiss (1971), in Gwet's generalisation: a task with one judgment still counts towards chance."""
    if not len(counts.pairable.raters):
        return undefined(NO_PAIRS)
    if np.count_nonzero(counts.totals) < 2:
        return undefined(ONE_LABEL)
    values = _unit_range(values)
    return _corrected(counts, values, _distance_to_chance(counts.shares, values))


def gwet_ac(counts: Counts, values: np.ndarray | None = None) -> Estimate:
    """Gwet's (2008) AC1, or AC2 with quadratic weights. Labels that nobody used count as categories."""
    labels = counts.table.shape[1]
    if not len(counts.pairable.raters):
        return undefined(NO_PAIRS)
    if labels < 2:
        return undefined(ONE_LABEL)
    values = _unit_range(values)
    total_weight = labels if values is None else labels**2 * (1 - 2 * values.var())
    return _corrected(counts, values, 1 - total_weight / (labels * (labels - 1)) * (1 - counts.shares))


def krippendorff_alpha(counts: Counts, values: np.ndarray | None = None) -> Estimate:
    """Krippendorff (2011), Computing Krippendorff's Alpha-Reliability: tasks with two judgments or more."""
    varied, counts = np.count_nonzero(counts.totals) > 1, counts.pairable
    if not len(counts.raters):
        return undefined(NO_PAIRS)
    if np.count_nonzero(counts.totals) < 2:
        return undefined(f"{ONE_LABEL} on tasks with two judgments or more" if varied else ONE_LABEL)
    values, judgments = _unit_range(values), counts.totals.sum()
    size = counts.raters / counts.raters.mean()
    distance = _distance_to_chance(counts.totals / judgments, values)
    observed, expected = counts.disagreement(values), counts.table @ distance / counts.raters
    chance = (size * expected).mean()
    ratio = (size * observed).mean() / chance
    influence = (
        size * (2 * ratio * expected - observed - ratio * chance) / chance - ratio * (size - 1) / judgments
    )
    value = 1 - ratio * (1 - 1 / judgments)
    return clustered(value, influence, counts.source, (-1, 1), 1 / chance)


def ordinal_alpha(counts: Counts) -> Estimate:
    """Krippendorff's ordinal distance is the squared difference between two labels' mid-ranks."""
    totals = counts.pairable.totals
    return krippendorff_alpha(counts, totals.cumsum() - totals / 2)


def _unit_range(values: np.ndarray | None) -> np.ndarray | None:
    return None if values is None else (values - values.min()) / np.ptp(values)


def _distance_to_chance(shares: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Each label's mean distance from one drawn at random."""
    if values is None:
        return 1 - shares
    squares = (values - shares @ values) ** 2
    return squares + shares @ squares


def _corrected(counts: Counts, values: np.ndarray | None, distance: np.ndarray) -> Estimate:
    pairable = counts.raters > 1
    expected = counts.table @ distance / counts.raters
    chance = expected.mean()
    by_item = pairable / pairable.mean() * (1 - counts.disagreement(values) / chance)
    value = by_item.mean()
    influence = by_item - value + 2 * (1 - value) * (expected / chance - 1)
    return clustered(value, influence, counts.source, (-1, 1), 1 / chance)
