"""How often intervals cover the truth, and equal systems are declared different, beside the naive t-test.

python -m benchmarks.statistics.coverage [--studies 1000] [--seed 2]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analytics.statistics.agreement.coefficients import fleiss_kappa, ordinal_alpha
from analytics.statistics.agreement.counts import Counts, tally
from analytics.statistics.intervals import UNBOUNDED
from analytics.statistics.systems import bradley_terry
from analytics.statistics.systems.covariance import MIN_RANDOM_RATERS, Contrast
from analytics.statistics.systems.means import Comparison, Scored
from analytics.statistics.systems.ranks import holm
from benchmarks.statistics.simulated_raters import (
    PAPER_LIKE,
    THREE_POINTS,
    Effects,
    Population,
    print_header,
    print_row,
)

EQUAL, UNEQUAL = (0.0, 0.0, 0.0, 0.0), (-0.4, 0.0, 0.1, 0.4)
EFFECTS = {
    "sources": Effects(source=0.35, output=0.3, rater=0.02, taste=0, noise=0.33),
    "raters": Effects(source=0.1, output=0.15, rater=0.35, taste=0, noise=0.4),
    "both, tastes": Effects(source=0.2, output=0.25, rater=0.2, taste=0.05, noise=0.3),
}
CROWDS = [
    (3, "together"),
    (5, "free"),
    (10, "free"),
    (20, "apart"),
    (20, "crowd"),
    (20, "batches"),
    (50, "together"),
    (50, "crowd"),
]
CUTS = {
    "3 points": THREE_POINTS,
    "skewed 5": (-2.2, -1.8, -1.3, -0.7),
    "continuous": None,
    "preference": None,
}


def grid() -> Iterator[tuple[str, str, Population]]:
    for (raters, assignment), sources, effects in product(CROWDS, (25, 100), EFFECTS):
        yield "3 points", effects, Population(UNEQUAL, sources, raters, 3, assignment, EFFECTS[effects])
    others = ("skewed 5", "continuous", "preference")
    for scale, (raters, assignment), sources in product(others, [CROWDS[i] for i in (1, 3, 7)], (25, 100)):
        effects = "both, tastes"
        yield (
            scale,
            effects,
            Population(UNEQUAL, sources, raters, 3, assignment, EFFECTS[effects], CUTS[scale]),
        )


def compare_ratings(study: dict[str, np.ndarray], population: Population) -> Comparison:
    weight = np.full(len(study["label"]), 1 / population.per_task)
    columns = (study["system"], study["source"], study["rater"], weight, study["label"])
    scored = Scored(*columns, len(population.qualities), len(population.cuts or range(6)))
    return scored.compare(new_raters=population.raters >= MIN_RANDOM_RATERS)


def compare_preferences(study: dict[str, np.ndarray], population: Population) -> Comparison:
    games = pd.DataFrame(study).assign(weight=1 / population.per_task)
    return bradley_terry.compare(games, len(population.qualities), new_raters=True)


def naive(values: np.ndarray) -> Contrast:
    return Contrast(values.mean(), values.std(ddof=1) / len(values) ** 0.5, len(values) - 1)


def covers(results: list[Contrast], truths: list[float], bounds: tuple[float, float] = UNBOUNDED) -> float:
    estimates = [result.estimate(bounds) for result in results]
    return float(
        np.mean([e["low"] <= truth <= e["high"] for e, truth in zip(estimates, truths, strict=True)])
    )


def alarm(results: list[Contrast]) -> bool:
    p_values = [2 * stdtr(result.df, -abs(result.value) / max(result.se, 1e-12)) for result in results]
    return min(p or 0 for p in holm(p_values)) < 0.05


def one_study(scale: str, population: Population, rng: np.random.Generator) -> list[float]:
    """Coverage of scores and of differences, and a false alarm; for Adequa and then for the t-test."""
    pairs = list(combinations(range(len(population.qualities)), 2))
    if scale == "preference":
        study, wins = population.preferences(rng), population.true_wins()
        ours, truth = compare_preferences(study, population), bradley_terry.strengths(wins)[0]
        plain_scores, plain_gaps = np.nan, [wins[pair] - 0.5 for pair in pairs]
        plain = [naive(study["won"][(study["first"] == a) & (study["second"] == b)] - 0.5) for a, b in pairs]
    else:
        leanings = population.draw_raters(rng)
        study = population.ratings(rng, leanings)
        ours = compare_ratings(study, population)
        truth = population.true_scores(leanings if population.raters < MIN_RANDOM_RATERS else None)
        means = [naive(study["label"][study["system"] == system]) for system in range(len(truth))]
        plain_scores, plain_gaps = covers(means, list(truth)), [truth[a] - truth[b] for a, b in pairs]
        plain = [
            Contrast(means[a].value - means[b].value, np.hypot(means[a].se, means[b].se), 2 * means[a].df)
            for a, b in pairs
        ]
    gaps, tests = [truth[a] - truth[b] for a, b in pairs], list(ours.differences.values())
    bounds = (1, len(population.cuts) + 1) if population.cuts else UNBOUNDED
    adequa = [covers(ours.scores, list(truth), bounds), covers(tests, gaps), alarm(tests)]
    return [*adequa, plain_scores, covers(plain, plain_gaps), alarm(plain)]


def cell(scale: str, population: Population, studies: int, rng: np.random.Generator) -> np.ndarray:
    equal = replace(population, qualities=EQUAL)
    if population.raters < MIN_RANDOM_RATERS:
        # To fixed raters with tastes, equal systems really do differ.
        equal = replace(equal, effects=replace(equal.effects, taste=0))
    unequal_runs = np.mean([one_study(scale, population, rng) for _ in range(studies)], axis=0)
    equal_runs = np.mean([one_study(scale, equal, rng) for _ in range(studies)], axis=0)
    return np.where([False, False, True] * 2, equal_runs, unequal_runs)


def agreement_coverage(population: Population, studies: int, rng: np.random.Generator) -> np.ndarray:
    """Kappa and ordinal alpha, against their values for the same raters on 50,000 sources."""

    def measure(population: Population) -> list:
        study = population.ratings(rng, leanings)
        counts = Counts(tally(study["item"], study["label"] - 1, 3), study["source"][:: population.per_task])
        return [fleiss_kappa(counts), ordinal_alpha(counts)]

    leanings = population.draw_raters(rng)
    truth = [estimate["value"] for estimate in measure(replace(population, sources=50_000))]
    runs = [zip(measure(population), truth, strict=True) for _ in range(studies)]
    return np.mean([[e["low"] <= value <= e["high"] for e, value in run] for run in runs], axis=0)


def percent(shares: np.ndarray) -> list[str]:
    return ["–" if np.isnan(share) else f"{100 * share:.1f}" for share in shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    figures = ("Scores", "Differences", "False alarms")
    print_header(
        "Scale", "Raters", "Assignment", "Sources", "Effects", *figures, *(f"t: {f}" for f in figures)
    )
    for number, (scale, effects, population) in enumerate(grid()):
        shares = cell(scale, population, options.studies, np.random.default_rng([options.seed, number]))
        print_row(
            scale, population.raters, population.assignment, population.sources, effects, *percent(shares)
        )
    print_header("Raters", "Sources", "Fleiss' kappa", "Ordinal alpha")
    for raters, sources in product((3, 20), (25, 100)):
        population = Population(UNEQUAL, sources, raters, effects=PAPER_LIKE)
        rng = np.random.default_rng([options.seed, raters, sources])
        print_row(raters, sources, *percent(agreement_coverage(population, options.studies, rng)))


if __name__ == "__main__":
    main()
