"""The power of the report's test for a difference between two systems.

Variances add up as in Westfall, Kenny and Judd (2014), Statistical power and optimal design in experiments
in which samples of participants respond to samples of stimuli. The level is that of Holm's first step.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import nctdtr, nctdtrinc

from analytics.statistics.intervals import ALPHA, t_quantile
from analytics.statistics.saving.variances import Variances
from analytics.statistics.systems.covariance import MAX_DF_PER_RATER, MIN_RANDOM_RATERS, degrees_of_freedom
from annotations.errors import InputError

USUAL_RATERS = 20
MIN_SOURCES = 2


@dataclass(frozen=True)
class Design:
    sources: int
    systems: int
    raters_per_task: int
    source_rule: str = "apart"
    raters: int | None = None  # People in all; by default 20, or as many as the source rule needs.
    tasks_per_source: float | None = None  # The mean, once identical outputs are shared.
    comparisons: int | None = None  # By default, every pair of systems.
    pairwise: bool = False

    def __post_init__(self) -> None:
        for name in ("sources", "systems", "raters_per_task", "raters", "tasks_per_source", "comparisons"):
            if (value := getattr(self, name)) is not None and not 0 < value <= 1e9:
                raise InputError(f"The number of {name.replace('_', ' ')} must be from 1 to 1e9.", field=name)
        if self.source_rule not in ("apart", "together", "free"):
            raise InputError("The source rule must be apart, together or free.", field="source_rule")

    @property
    def tasks(self) -> float:
        return self.tasks_per_source or (math.comb(self.systems, 2) if self.pairwise else self.systems)

    @property
    def judgments(self) -> int:
        return round(self.sources * self.tasks) * self.raters_per_task

    @property
    def fewest_raters(self) -> int:
        return self.raters_per_task * (math.ceil(self.tasks) if self.source_rule == "apart" else 1)

    @property
    def people(self) -> int:
        return self.raters or max(USUAL_RATERS, self.fewest_raters)

    @property
    def alpha(self) -> float:
        return ALPHA / (self.comparisons or math.comb(self.systems, 2))


def power_for(design: Design, variances: Variances, difference: float) -> float:
    se, df = _error(design, variances)
    critical, shift = t_quantile(df, design.alpha), abs(difference) / se
    missed = float(nctdtr(df, shift, critical)) if shift < 1e3 else 0.0
    # SciPy answers NaN where the chance of a miss underflows.
    return 1.0 if math.isnan(missed) else 1 - missed


def detectable(design: Design, variances: Variances, power: float) -> float:
    """The smallest difference that is found with this probability."""
    se, df = _error(design, variances)
    return se * float(nctdtrinc(df, 1 - power, t_quantile(df, design.alpha)))


def sources_needed(
    design: Design, variances: Variances, difference: float, power: float, most: int
) -> int | None:
    counts = range(MIN_SOURCES, most + 1)
    found = bisect_left(
        counts, power, key=lambda n: power_for(replace(design, sources=n), variances, difference)
    )
    return counts[found] if found < len(counts) else None


def _error(design: Design, v: Variances) -> tuple[float, float]:
    """A difference's standard error, and the degrees of freedom that the report's test will have."""
    judgments = design.sources * design.raters_per_task
    # Leniency cancels where the same rater judges both outputs.
    leniency = 0 if design.source_rule == "together" or design.pairwise else v.rater
    own = 2 * (v.noise + leniency + v.taste) / judgments
    by_source = max(2 * v.output / design.sources + own, 1e-24)
    if design.people < MIN_RANDOM_RATERS:
        return math.sqrt(by_source), design.sources - 1
    people = min(design.people, max(judgments, 2))
    tastes = 2 * v.taste * (1 / people - 1 / judgments)
    by_rater = tastes + own + 2 * v.output / judgments
    variance = by_source + tastes
    df = degrees_of_freedom(*np.array([variance, by_source, by_rater, design.sources - 1, people - 1]))
    return math.sqrt(variance), float(np.clip(df, 1, MAX_DF_PER_RATER * (people - 1)))
