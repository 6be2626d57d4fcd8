"""Signs that a rater may not be doing the task. A flag is evidence for a person to weigh, never a verdict."""

from collections.abc import Iterator, Mapping
from typing import Literal, TypedDict

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from analytics.statistics.agreement.counts import tally
from analytics.statistics.agreement.raters import others_agreeing, others_mean, seconds_taken
from analytics.statistics.analysis import Question, questions
from analytics.statistics.intervals import t_quantile
from analytics.statistics.judgments import Judgments, Scales, renumber
from analytics.statistics.systems.pairs import first_shown_wins

MIN_TASKS = 8
# A typical rater cannot be told from fewer people than this.
MIN_RATERS = 3
FAST_SHARE = 1 / 3
SAME_SHARE, SAME_CHANCE = 0.9, 0.005
# A strict or lenient rater may honestly have this many times the others' odds of an answer.
HONEST_LEANING = 3
REPEATED_SHARE = 0.7
AGREEMENT_SHARE, AGREEMENT_CHANCE, MIN_TYPICAL_AGREEMENT = 0.5, 0.01, 0.1
HONEST_SLIPS, SLIPS_CHANCE = 0.1, 0.03

Kind = Literal["speeding", "same_answer", "repeated_reasons", "low_agreement", "failed_checks"]


class Sign(TypedDict):
    kind: Kind
    flagged: bool
    value: float
    typical: float | None
    evidence: str


class RaterFlags(TypedDict):
    rater: str
    tasks: int
    flagged: bool
    checks: list[Sign]  # At most one of each kind; none where there is too little to go on.


Signs = Iterator[tuple[str, Sign]]


def flag_raters(
    judgments: pd.DataFrame, *, checks: Mapping[str, tuple[int, int]] | None = None, scales: Scales = None
) -> list[RaterFlags]:
    """Flagged raters first. `checks` has each rater's numbers of check items passed and seen."""
    asked = [question for question in questions(judgments, scales) if len(question.units)]
    signs, tasks = list(_failed_checks(checks or {})), dict.fromkeys(map(str, checks or {}), 0)
    for question in asked:
        coded = question.everything
        for name, count in zip(coded.rater_names, np.bincount(coded.rater).tolist(), strict=True):
            tasks[name] = max(tasks.get(name, 0), count)
        about = f" for {question.name}" if len(asked) > 1 else ""
        signs += [*_speeding(coded), *_repeated_reasons(coded)]
        # Every question is another chance of a false flag, so they share the allowance.
        signs += _same_answer(question, SAME_CHANCE / len(asked), about)
        signs += _low_agreement(question.units, AGREEMENT_CHANCE / len(asked), about)
    found: dict[str, dict[Kind, Sign]] = {name: {} for name in tasks}
    for name, sign in sorted(signs, key=lambda pair: not pair[1]["flagged"]):
        found[name].setdefault(sign["kind"], sign)
    table: list[RaterFlags] = [
        {
            "rater": name,
            "tasks": tasks[name],
            "flagged": any(sign["flagged"] for sign in kinds.values()),
            "checks": list(kinds.values()),
        }
        for name, kinds in found.items()
    ]
    return sorted(table, key=lambda row: (not row["flagged"], row["rater"]))


def _sign(kind: Kind, flagged: bool, value: float, typical: float | None, evidence: str) -> Sign:
    usual = None if typical is None else float(typical)
    return {
        "kind": kind,
        "flagged": bool(flagged),
        "value": float(value),
        "typical": usual,
        "evidence": evidence,
    }


def _failed_checks(checks: Mapping[str, tuple[int, int]]) -> Signs:
    for name, (passed, seen) in checks.items():
        if seen:
            unlikely = bdtrc(seen - passed - 1, seen, HONEST_SLIPS) < SLIPS_CHANCE
            evidence = f"Passed {passed} of {seen} check items."
            yield str(name), _sign("failed_checks", unlikely, passed / seen, None, evidence)


def _speeding(coded: Judgments) -> Signs:
    seconds = pd.Series(seconds_taken(coded)).groupby(coded.rater).agg(["median", "count"])
    medians = seconds["median"][seconds["count"] >= MIN_TASKS]
    if len(medians) >= MIN_RATERS:
        typical = medians.median()
        for rater, median in medians.items():
            evidence = f"Took a median of {median:.1f} s a task; a typical rater takes {typical:.1f} s."
            yield (
                coded.rater_names[rater],
                _sign("speeding", median < FAST_SHARE * typical, median, typical, evidence),
            )


def _repeated_reasons(coded: Judgments) -> Signs:
    if "reason" not in coded.frame:
        return
    typed, texts = pd.factorize(coded.frame["reason"])
    plain = [" ".join(str(text).casefold().split()).strip(".!") or None for text in texts]
    reason = pd.factorize(np.array([*plain, None], dtype=object))[0][typed]
    given = pd.Series(reason[reason >= 0]).groupby(coded.rater[reason >= 0]).agg(["size", "nunique"])
    given = given[given["size"] >= MIN_TASKS]
    typical = (1 - given["nunique"] / given["size"]).median()
    for rater, count, distinct in given.itertuples():
        share, evidence = (
            1 - distinct / count,
            f"{count - distinct} of {count} reasons repeat an earlier one.",
        )
        yield (
            coded.rater_names[rater],
            _sign("repeated_reasons", share >= REPEATED_SHARE, share, typical, evidence),
        )


def _same_answer(question: Question, chance: float, about: str) -> Signs:
    """One answer nearly always, and more often than the other raters' use of it can explain."""
    units, label, names = question.units, question.units.label, [f"“{n}”" for n in question.units.scale.names]
    if question.is_comparison:
        label, names = (
            (2 * first_shown_wins(units)).astype(int),
            ["the later output", "a tie", "the earlier output"],
        )
    totals, table = np.bincount(label), tally(units.rater, label, len(names))
    work, favourite = table.sum(axis=1).astype(int), table.argmax(axis=1)
    times = table.max(axis=1).toarray().ravel().astype(int)
    for rater in np.flatnonzero((work >= MIN_TASKS) & (len(label) - work >= MIN_TASKS)):
        count, same, answer = work[rater], times[rater], favourite[rater]
        # Laplace's rule keeps the others' share off 0 and 1.
        typical = (totals[answer] - same + 1) / (len(label) - count + 2)
        leaning = HONEST_LEANING * typical / (HONEST_LEANING * typical + 1 - typical)
        flagged = same >= SAME_SHARE * count and bdtrc(same - 1, count, leaning) < chance
        evidence = (
            f"Chose {names[answer]}{about} {same} times out of {count}; "
            f"the others choose it {typical:.0%} of the time."
        )
        yield units.rater_names[rater], _sign("same_answer", flagged, same / count, typical, evidence)


def _distances(units: Judgments) -> tuple[np.ndarray, np.ndarray]:
    """Each judgment's mean distance from the task's other judgments, and from other raters' at random."""
    others = np.maximum(len(units) - np.bincount(units.rater)[units.rater], 1)
    if units.values is None:
        own = renumber(units.rater, units.label)
        alike = np.bincount(units.label)[units.label] - np.bincount(own)[own]
        return 1 - others_agreeing(units), 1 - alike / others
    x = units.values[units.label] - units.values.mean()
    mean, square = ((v.sum() - np.bincount(units.rater, v)[units.rater]) / others for v in (x, x**2))
    return x**2 - 2 * x * others_mean(units.item, x) + others_mean(
        units.item, x**2
    ), x**2 - 2 * x * mean + square


def _low_agreement(units: Judgments, chance: float, about: str) -> Signs:
    """Nearer to guessing than to a typical rater, and further from the others than luck can explain."""
    observed, expected = _distances(units)
    rows = pd.DataFrame({"observed": observed, "expected": expected}).assign(rater=units.rater).dropna()
    raters = rows.groupby("rater").agg(
        tasks=("observed", "size"),
        observed=("observed", "mean"),
        expected=("expected", "mean"),
        spread=("observed", "var"),
    )
    raters = raters[(raters["tasks"] >= MIN_TASKS) & (raters["expected"] > 0)]
    if len(raters) < MIN_RATERS:
        return
    agreement = 1 - raters["observed"] / raters["expected"]
    typical, se = agreement.median(), np.sqrt(raters["spread"].median() / raters["tasks"])
    far = raters["observed"] - raters["observed"].median() > t_quantile(np.inf, 2 * chance) * se
    flagged = far & (agreement < AGREEMENT_SHARE * typical) & (typical >= MIN_TYPICAL_AGREEMENT)
    for rater, value, low, tasks in zip(raters.index, agreement, flagged, raters["tasks"], strict=True):
        evidence = (
            f"Agreement with the others{about} is {value:z.2f} on {tasks} tasks, where 0 is guessing; "
            f"a typical rater has {typical:z.2f}."
        )
        yield units.rater_names[rater], _sign("low_agreement", low, value, typical, evidence)
