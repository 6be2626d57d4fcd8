"""What makes judgments vary, from a pilot or from stated assumptions.

The components are those of a crossed random-effects model (Westfall, Kenny and Judd 2014). They are
estimated by moments, as in Gao and Owen (2017): half the mean squared difference between two judgments is
the sum of the components that the two do not share. A small pilot often understates them, so a plan rests
on an upper confidence limit (Browne 1995), here from a jackknife over sources and over raters.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analytics.prose import plural
from analytics.statistics.agreement.raters import others_mean
from analytics.statistics.analysis import Question, one_question, questions
from analytics.statistics.intervals import NO_SPREAD, t_quantile
from analytics.statistics.judgments import Scales, renumber
from analytics.statistics.systems.covariance import MIN_RANDOM_RATERS
from analytics.statistics.systems.means import Scored, credit
from analytics.statistics.systems.tables import judgment_scores
from annotations.errors import InputError

MIN_SOURCES = 10
MIN_REPEATED_TASKS = 10
# More judgments than this make a plan slower and no better.
MAX_JUDGMENTS = 20_000
JACKKNIFE_GROUPS = 10
# Each end of a range is a one-sided 90% limit.
RANGE_ALPHA = 0.2
# Shares of the variance between two raters of one output.
TYPICAL_LENIENCY, TYPICAL_TASTE, TASTE_DOUBT = 0.15, 0.02, 0.04


@dataclass(frozen=True)
class Variances:
    """Of one rating, in squared scale points."""

    source: float  # Some sources are easy for every system.
    output: float  # A system does better on some sources than on others.
    rater: float  # Some raters are lenient.
    taste: float  # Some raters like one system's style.
    noise: float

    @classmethod
    def assumed(cls, sd: float = 0.8, agreement: float = 0.5) -> Self:
        """From one rating's standard deviation and the interval alpha, split in typical proportions."""
        if not (0 < sd < 1e9 and 0 <= agreement < 1):
            raise InputError("The standard deviation must be above 0, and the agreement from 0 to under 1.")
        shared, own = sd**2 * agreement, sd**2 * (1 - agreement)
        rater, taste = own * TYPICAL_LENIENCY, own * TYPICAL_TASTE
        return cls(shared / 3, shared * 2 / 3, rater, taste, own - rater - taste)


@dataclass(frozen=True)
class Pilot:
    estimate: Variances
    cautious: Variances
    hopeful: Variances
    sources: int
    judgments: int
    pairwise: bool


def pilot_variances(judgments: pd.DataFrame, *, scales: Scales = None, question: str | None = None) -> Pilot:
    """For preferences, a difference is one system's share of wins minus its share of losses."""
    asked = one_question(questions(judgments, scales), question)
    units, rows = asked.units, _rows(asked)
    sources, repeated = rows["source"].nunique(), int((asked.counts.raters > 1).sum())
    if sources < MIN_SOURCES or repeated < MIN_REPEATED_TASKS:
        raise InputError(
            f"The pilot is too small to plan from: it has {plural(sources, 'source')}, and "
            f"{plural(repeated, 'task')} with two judgments or more. It needs {MIN_SOURCES} sources and "
            f"{MIN_REPEATED_TASKS} such tasks; 30 sources give a much narrower range."
        )
    if rows.groupby("system")["score"].std().fillna(0).max() < NO_SPREAD:
        raise InputError("The pilot's ratings of a system never vary, so it cannot show how many are needed.")
    rows = _sample(rows)
    estimate, margin = (
        _moments(rows, asked.is_comparison),
        _jackknife_margin(rows, "source", asked.is_comparison),
    )
    if units.rater_count >= MIN_RANDOM_RATERS:
        margin = np.maximum(margin, _jackknife_margin(rows, "rater", asked.is_comparison))
    return Pilot(
        estimate=_limit(estimate, margin, 0),
        cautious=_limit(estimate, margin, 1),
        hopeful=_limit(estimate, margin, -1),
        sources=sources,
        judgments=len(units),
        pairwise=asked.is_comparison,
    )


def _limit(estimate: np.ndarray, margin: np.ndarray, side: int) -> Variances:
    source, output, own, rater, taste = estimate.clip(0).tolist()
    # A small pilot says almost nothing about tastes, and its upper limit alone would rule out any design.
    # So the estimate is weighed by its precision against a typical value.
    doubt = TASTE_DOUBT * own
    trust = doubt**2 / (doubt**2 + margin[4] ** 2) if margin[4] > NO_SPREAD else 0
    taste = trust * estimate[4] + (1 - trust) * TYPICAL_TASTE * own + side * doubt * np.sqrt(1 - trust)
    output, own = max(output + side * margin[1], 0), max(own + side * margin[2], 0)
    taste = np.clip(taste, 0, own)
    rater = min(rater, own - taste)
    return Variances(*map(float, (source, output, rater, taste, own - rater - taste)))


def _rows(question: Question) -> pd.DataFrame:
    units = question.units
    if question.is_comparison:
        system, source, rater, score = units.system, units.source, units.rater, units.label - 1.0
    elif units.values is None:
        raise InputError("A plan needs scores, and these labels have no order. Give one.", field="order")
    else:
        system, source, rater, score = 0 * units.system, units.source, units.rater, judgment_scores(units)[0]
        names, credited = credit(units)
        if names:
            scored = Scored.of(units, credited, score, 0)
            system, source, rater, score = scored.system, scored.source, scored.rater, scored.score
    return pd.DataFrame({"system": system, "source": source, "rater": rater, "score": score})


def _sample(rows: pd.DataFrame) -> pd.DataFrame:
    sources = np.random.default_rng(0).permutation(rows["source"].unique())
    return rows[rows["source"].isin(sources[: max(MIN_SOURCES, len(sources) * MAX_JUDGMENTS // len(rows))])]


def _moments(rows: pd.DataFrame, pairwise: bool) -> np.ndarray:
    """Source, output, all that differs between two raters of one output, and of that, rater and taste."""
    system, source, rater, score = (rows[name].to_numpy() for name in ("system", "source", "rater", "score"))
    score = score - np.bincount(system, score)[system] / np.bincount(system)[system]
    if pairwise:
        # Here a "system" is a pair. A source or rater that sways one pair says nothing about another.
        source, rater = renumber(source, system), renumber(rater, system)
    gaps = _gaps(system, source, rater, score)
    # What the pilot cannot tell apart goes to the component that costs more.
    own, outputs = gaps.get("output", gaps["nothing"]), gaps.get("source", gaps["nothing"])
    # Raters show most clearly against the others who judged the same output.
    leaning = score - others_mean(renumber(system, source), score)
    known = ~np.isnan(leaning)
    leanings = _gaps(system[known], source[known], rater[known], leaning[known])
    one_taste = leanings.get("taste", leanings["nothing"])
    one_rater = leanings.get("rater", leanings["nothing"] if pairwise else one_taste)
    of_raters = [leanings["nothing"] - one_rater, one_rater - one_taste]
    moments = np.array([gaps["nothing"] - outputs, outputs - own, own, *of_raters])
    # A preference is already a difference between two outputs, so each output has half its variance.
    return moments / 2 if pairwise else moments


def _gaps(system: np.ndarray, source: np.ndarray, rater: np.ndarray, score: np.ndarray) -> dict[str, float]:
    """Half the mean squared difference between two judgments, by what the two have in common."""

    def alike(*columns: np.ndarray) -> np.ndarray:
        group = renumber(*columns)
        size, total = np.bincount(group), np.bincount(group, score)
        return np.array([size @ np.bincount(group, score**2) - total @ total, size @ (size - 1.0)])

    everything = alike(system, source, rater)
    sums = {
        "output": alike(system, source) - everything,
        "taste": alike(system, rater) - everything,
        "sitting": alike(source, rater) - everything,
    }
    sums["source"] = alike(source) - sums["output"] - sums["sitting"] - everything
    sums["rater"] = alike(rater) - sums["taste"] - sums["sitting"] - everything
    sums["nothing"] = alike(0 * system) - sum(sums.values()) - everything
    gaps = {shared: squares / pairs for shared, (squares, pairs) in sums.items() if pairs}
    return {"nothing": max(gaps.values(), default=0.0)} | gaps


def _jackknife_margin(rows: pd.DataFrame, column: str, pairwise: bool) -> np.ndarray:
    group = pd.factorize(rows[column])[0] % JACKKNIFE_GROUPS
    groups = group.max() + 1
    if groups < 2:
        return np.zeros(5)
    without = np.array([_moments(rows[group != left_out], pairwise) for left_out in range(groups)])
    return t_quantile(groups - 1, RANGE_ALPHA) * np.sqrt((groups - 1) * without.var(axis=0))
