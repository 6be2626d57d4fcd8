"""The whole analysis of a table of judgments."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.statistics import wording
from analytics.statistics.agreement import coefficients
from analytics.statistics.agreement.cohen import rater_pairs
from analytics.statistics.agreement.counts import Counts, tally
from analytics.statistics.agreement.dawid_skene import dawid_skene
from analytics.statistics.agreement.majority import Votes, count_votes
from analytics.statistics.agreement.raters import rater_table
from analytics.statistics.intervals import ALPHA
from analytics.statistics.judgments import Judgments, Scales, by_question
from analytics.statistics.results import Analysis, Confusion, Estimate, MetricFit, QuestionReport
from analytics.statistics.scale import MAX_LISTED_LABELS
from analytics.statistics.systems import metrics as automatic
from analytics.statistics.systems.accuracy import ModelAnswers, accuracy
from analytics.statistics.systems.pairs import Ties, as_pairs
from analytics.statistics.systems.tables import SystemTable, compared_systems, judgment_scores, rated_systems
from annotations.errors import InputError

# Past this, iterating Dawid–Skene to convergence would take longer than the rest of the report.
MAX_SUMMARISED_JUDGMENTS = 100_000


@dataclass(frozen=True, eq=False)
class Question:
    """One question's judgments, in the three forms that its figures are computed on."""

    name: str
    everything: Judgments
    votes: Votes
    # The places that every task gets, whatever the answers; for comparisons, broken into pairs.
    units: Judgments
    counts: Counts

    @property
    def is_comparison(self) -> bool:
        return self.everything.scale.kind == "comparison"

    @property
    def mirrored(self) -> bool:
        """Among many pairs, which output is "first" is an accident of naming, and must not count."""
        return self.is_comparison and len(self.units.system_cells) > 1

    def systems(self, ties: Ties = (), baseline: str | None = None) -> SystemTable:
        if not len(self.units):
            return SystemTable()
        if self.is_comparison:
            return compared_systems(self.everything, self.units, ties, baseline)
        return rated_systems(self.everything, self.votes, self.units, self.counts, baseline)


def questions(frame: pd.DataFrame, scales: Scales, settled: tuple[int, int] | None = None) -> list[Question]:
    if settled and "place" not in frame:
        raise InputError("Judgments of tasks that stop once settled need a column named place.")
    found = []
    for name, everything in by_question(frame, scales):
        counts = Counts.of(everything)
        always_asked = everything.frame["place"].to_numpy(float) <= settled[0] if settled else None
        units = everything if always_asked is None else everything.take(always_asked)
        if units.scale.kind == "comparison" and len(units):
            units = as_pairs(units)
        votes = count_votes(everything, counts, always_asked)
        found.append(
            Question(name, everything, votes, units, counts if units is everything else Counts.of(units))
        )
    return found


def analyse(
    judgments: pd.DataFrame,
    *,
    scales: Scales = None,
    baseline: str | None = None,
    ties: Ties = (),
    settled: tuple[int, int] | None = None,
    model_answers: ModelAnswers | None = None,
    metrics: pd.DataFrame | None = None,
    seed: int = 0,
) -> Analysis:
    """Agreement, majorities and system comparisons for each question of a long table.

    The columns are `item`, `rater` and `label`, and optionally `question`, `source`, `system`, `seconds`,
    `finished`, `place` and `answer`; docs/statistics.md describes them and the options. Errors name rows
    by the table's index. Nothing is resampled, so `seed` is only recorded.
    """
    reports = []
    for question in questions(judgments, scales, settled):
        report, table = _agreement_report(question), question.systems(ties, baseline)
        report["systems"], report["ranking"] = table.rows, table.ranking
        if not question.is_comparison:
            report["accuracy"] = accuracy(
                question.everything, question.votes, question.units, model_answers or {}
            )
        if metrics is not None and table.ranking:
            report["metrics"] = _metric_fits(question, ties, metrics)
        report["lead"], report["summary"] = wording.lead(report), wording.summary(report)
        report["notes"] += [*wording.data_notes(report, question.everything, settled), *table.notes]
        report["notes"] += wording.ranking_notes(report)
        reports.append(report)
    return {
        "questions": reports,
        "settings": {
            "confidence": 1 - ALPHA,
            "correction": "Holm",
            "seed": seed,
            "settled": list(settled) if settled else None,
        },
    }


def task_labels(judgments: pd.DataFrame, *, scales: Scales = None) -> pd.DataFrame:
    """A row for each task and question, with its majority label and its Dawid–Skene label and confidence.

    Comparisons and scales of more than 30 labels get the majority alone.
    """
    tables = []
    for question in questions(judgments, scales):
        coded = question.everything
        names = np.array([*coded.scale.names, None], dtype=object)
        label, confidence = np.full(len(coded.item_row), -1), np.full(len(coded.item_row), np.nan)
        if _fits_dawid_skene(question):
            probabilities = dawid_skene(coded).probabilities
            label, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        table = {
            "question": question.name,
            "item": coded.frame["item"].iloc[coded.item_row].to_numpy(),
            "system": np.array(coded.system_cells, dtype=object)[coded.system[coded.item_row]],
            "judgments": np.bincount(coded.item),
            "majority": pd.Series(names[question.votes.label], dtype=object),
            "dawid_skene": pd.Series(names[label], dtype=object),
            "confidence": confidence,
        }
        tables.append(pd.DataFrame(table))
    columns = ["question", "item", "system", "judgments", "majority", "dawid_skene", "confidence"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _fits_dawid_skene(question: Question) -> bool:
    labels = len(question.units.scale.labels)
    return len(question.units) > 0 and not question.is_comparison and labels <= MAX_LISTED_LABELS


def _agreement_report(question: Question) -> QuestionReport:
    everything, units, scale = question.everything, question.units, question.everything.scale
    counts = question.counts.mirrored() if question.mirrored else question.counts
    listed = question.votes.names
    agreed_on = [] if question.mirrored or len(units.scale.labels) > MAX_LISTED_LABELS else units.scale.names
    sizes = np.bincount(everything.item)
    totals = np.bincount(everything.label, minlength=len(listed)).tolist()
    report: QuestionReport = {
        "name": question.name,
        "scale": {
            "kind": scale.kind,
            "labels": [] if question.is_comparison else listed,
            "standardise": scale.standardise,
        },
        "judgments": len(everything),
        "items": len(sizes),
        "sources": int(np.count_nonzero(np.bincount(everything.source))),
        "raters": everything.rater_count,
        "missing": everything.missing,
        "repeats": everything.repeats,
        "raters_per_item": [int(sizes.min()), int(sizes.max())] if len(sizes) else [0, 0],
        "label_counts": dict(zip(listed, totals, strict=False)),
        "lead": [],
        "summary": "",
        "raw_agreement": coefficients.raw_agreement(counts),
        "fleiss_kappa": coefficients.fleiss_kappa(counts),
        "kappa_by_label": {name: _label_kappa(counts, label) for label, name in enumerate(agreed_on)},
        "krippendorff_alpha": _alphas(units, counts),
        "gwet_ac1": coefficients.gwet_ac(counts),
        "cohen_kappa": rater_pairs(units, mirror=question.mirrored),
        "confusion": _confusion(counts, agreed_on) if agreed_on else None,
        "majority": question.votes.table(),
        "dawid_skene": None,
        "by_rater": rater_table(everything, units),
        "systems": [],
        "ranking": None,
        "accuracy": None,
        "metrics": [],
        "notes": [],
    }
    if units.values is not None:
        report["gwet_ac2"] = coefficients.gwet_ac(counts, units.values)
    if _fits_dawid_skene(question) and len(everything) <= MAX_SUMMARISED_JUDGMENTS and sizes.max() > 1:
        # A likelihood is not biased by a stopping rule that depends only on the answers seen.
        report["dawid_skene"] = dawid_skene(everything).summary(listed, question.votes.label)
    if question.mirrored:
        report["notes"].append(
            "Agreement is counted on pairs of outputs, with either output as likely to win by chance."
        )
    return report


def _label_kappa(counts: Counts, label: int) -> Estimate:
    if not counts.totals[label]:
        return {"value": None, "reason": "nobody used this label"}
    return coefficients.fleiss_kappa(counts.against_rest(label))


def _alphas(units: Judgments, counts: Counts) -> dict[str, Estimate]:
    alphas = {"nominal": coefficients.krippendorff_alpha(counts)}
    if units.values is None:
        return alphas
    alphas["ordinal"] = coefficients.ordinal_alpha(counts)
    alphas["interval"] = coefficients.krippendorff_alpha(counts, units.values)
    if units.scale.standardise and len(units):
        label, values = pd.factorize(judgment_scores(units)[0])
        table = tally(units.item, label, len(values))
        alphas["standardised"] = coefficients.krippendorff_alpha(replace(counts, table=table), values)
    return alphas


def _confusion(counts: Counts, labels: list[str]) -> Confusion:
    pairs = (counts.table.T @ counts.table).toarray() - np.diag(counts.totals)
    return {"labels": labels, "counts": pairs.astype(int).tolist()}


def _metric_fits(question: Question, ties: Ties, metrics: pd.DataFrame) -> list[MetricFit]:
    units = question.units
    outputs = (
        automatic.compared_outputs(units, ties) if question.is_comparison else automatic.rated_outputs(units)
    )
    return automatic.metric_fits(units, outputs, metrics)


def one_question(found: list[Question], name: str | None) -> Question:
    """The question of that name, or the first."""
    for question in found:
        if name in (None, question.name) and len(question.units):
            return question
    raise InputError(f"There are no judgments{f' for the question {name!r}' if name else ''}.")
