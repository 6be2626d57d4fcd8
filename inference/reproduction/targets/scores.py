"""A system's scores on a test set, with intervals and tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import ttest_rel

from inference.metrics import bleu_counts, bleu_of_counts, is_accurate, meteor, tokens
from inference.targets.arguments import Example

MEASURES = ("bleu", "meteor", "accuracy")
RESAMPLES = 2000


@dataclass(frozen=True)
class Score:
    """`low` and `high` bound a 95% interval. `p` is from a paired t-test against the system's baseline."""

    value: float
    low: float
    high: float
    p: float | None


@dataclass(frozen=True)
class SystemScores:
    measures: dict[str, Score]
    new: float
    exact: float


def score_system(
    outputs: Sequence[str], examples: Sequence[Example], baseline: Sequence[str] | None, *, seed: int
) -> SystemScores:
    """Whole debates are resampled, as the arguments of one debate often share a target."""
    counts = _counts(outputs, examples)
    _, debates = np.unique([example.debate for example in examples], return_inverse=True)
    by_debate = np.array([counts[debates == debate].sum(axis=0) for debate in range(debates.max() + 1)])
    draws = np.random.default_rng(seed).integers(len(by_debate), size=(RESAMPLES, len(by_debate)))
    lows, highs = np.percentile(
        [_measures(by_debate[draw].sum(axis=0)) for draw in draws], [2.5, 97.5], axis=0
    )
    tests = _p_values(counts, _counts(baseline, examples)) if baseline else [None] * len(MEASURES)
    scores = map(Score, _measures(counts.sum(axis=0)), lows.tolist(), highs.tolist(), tests)
    pairs = [(tokens(output), example) for output, example in zip(outputs, examples, strict=True)]
    return SystemScores(
        measures=dict(zip(MEASURES, scores, strict=True)),
        new=fmean(words not in map(tokens, example.argument.target_texts) for words, example in pairs),
        exact=fmean(words == tokens(example.target) for words, example in pairs),
    )


def _counts(outputs: Sequence[str], examples: Sequence[Example]) -> np.ndarray:
    pairs = zip(outputs, (example.target for example in examples), strict=True)
    return np.array([[*bleu_counts(*pair), meteor(*pair), is_accurate(*pair), 1] for pair in pairs])


def _measures(totals: np.ndarray) -> list[float]:
    *for_bleu, meteors, accurate, arguments = totals.tolist()
    return [bleu_of_counts(for_bleu), meteors / arguments, accurate / arguments]


def _p_values(first: np.ndarray, second: np.ndarray) -> list[float | None]:
    columns = (np.array([_measures(row) for row in counts]).T for counts in (first, second))
    # Where the difference never varies, the test is undefined.
    return [float(ttest_rel(a, b).pvalue) if np.ptp(a - b) else None for a, b in zip(*columns, strict=True)]
