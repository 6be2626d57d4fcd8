"""Dawid and Skene (1979), Maximum likelihood estimation of observer error-rates using the EM algorithm."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.statistics.agreement.counts import tally
from analytics.statistics.judgments import Judgments
from analytics.statistics.results import DawidSkeneSummary

# Added to each cell of a rater's confusion matrix, so that a rater seen a few times cannot veto a label.
PSEUDO_COUNT = 0.01
CONFIDENT = 0.8


@dataclass(frozen=True, eq=False)
class Fit:
    probabilities: np.ndarray  # Tasks by labels.
    iterations: int
    converged: bool

    def summary(self, names: list[str], majority: np.ndarray) -> DawidSkeneSummary:
        label, confidence = self.probabilities.argmax(axis=1), self.probabilities.max(axis=1)
        return {
            "counts": dict(zip(names, np.bincount(label, minlength=len(names)).tolist(), strict=True)),
            "mean_confidence": float(confidence.mean()),
            "uncertain": int((confidence < CONFIDENT).sum()),
            "differs_from_majority": int(((majority >= 0) & (majority != label)).sum()),
            "iterations": self.iterations,
            "converged": self.converged,
        }


def dawid_skene(judgments: Judgments, *, max_iterations: int = 500, tolerance: float = 1e-7) -> Fit:
    """Start from the vote shares, and stop when the mean log-likelihood of a judgment has settled."""
    labels = len(judgments.scale.labels)
    # A column for each answer that a rater ever gave, rather than for each that they could have given.
    answer, answers = pd.factorize(judgments.rater * labels + judgments.label)
    answer_rater = answers // labels
    given = tally(judgments.item.astype(np.int32), answer.astype(np.int32), len(answers))
    by_rater = tally(answer_rater, np.arange(len(answers)), len(answers))
    probabilities = given @ np.eye(labels)[answers % labels] / np.bincount(judgments.item)[:, None]
    previous, ones = -np.inf, np.ones(len(probabilities))
    for iteration in range(1, max_iterations + 1):
        confusion = given.T @ probabilities
        seen = (by_rater @ confusion)[answer_rater]
        log_confusion = np.log((confusion + PSEUDO_COUNT) / (seen + labels * PSEUDO_COUNT))
        log_prior = np.log((ones @ probabilities + PSEUDO_COUNT) / (len(ones) + labels * PSEUDO_COUNT))
        probabilities, likelihood = _normalise(given @ log_confusion, log_prior)
        if abs(likelihood - previous) < tolerance * len(judgments):
            return Fit(probabilities, iteration, converged=True)
        previous = likelihood
    return Fit(probabilities, max_iterations, converged=False)


def _normalise(log_likelihood: np.ndarray, log_prior: np.ndarray) -> tuple[np.ndarray, float]:
    # NumPy reduces a few long rows many times faster than many short ones.
    by_label = np.add(log_likelihood.T, log_prior[:, None], order="C")
    top = by_label.max(axis=0)
    by_label -= top
    total = np.exp(by_label, out=by_label).sum(axis=0)
    by_label /= total
    return np.ascontiguousarray(by_label.T), float((top + np.log(total)).sum())
