"""A model as judge: how it agrees with people, whom it favours, and what it adds to their judgments."""

from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from analytics.prose import plural
from analytics.statistics.agreement import coefficients
from analytics.statistics.agreement.counts import Counts, tally
from analytics.statistics.analysis import Question, questions
from analytics.statistics.intervals import ALPHA, UNBOUNDED, undefined
from analytics.statistics.judgments import Judgments, Scales
from analytics.statistics.orders import outputs_of, systems_of
from analytics.statistics.results import Difference, Estimate
from analytics.statistics.saving.prediction_powered import prediction_powered
from analytics.statistics.systems.means import Scored, credit
from analytics.statistics.systems.ranks import Standings, holm
from analytics.statistics.systems.tables import MAX_SYSTEMS, judgment_scores, raters_are_random
from annotations.errors import InputError

MODEL = "(the model as judge)"
MIN_SAMPLE_SOURCES = 10


class Agreement(TypedDict):
    raw_agreement: Estimate
    kappa: Estimate


class JudgedSystem(TypedDict):
    """Scores are mean ratings, or for preferences the share of judged pairs won."""

    system: str
    model_score: float  # Model-labelled, on every task that the model judged.
    human_score: Estimate  # People alone, on the tasks that both judged.
    favour: Estimate  # The model's score minus the people's, less the mean of that over all systems.
    favoured: Literal["more", "less"] | None  # After Holm's correction.
    prediction_powered: Estimate | None


class JudgeReport(TypedDict):
    name: str
    model_labelled: int
    shared_items: int
    model_with_people: Agreement
    people_with_people: Agreement
    systems: list[JudgedSystem]
    differences: list[Difference]  # Prediction-powered.
    notes: list[str]


def check_judge(
    judgments: pd.DataFrame,
    model_labels: pd.DataFrame,
    *,
    scales: Scales = None,
    settled: tuple[int, int] | None = None,
) -> list[JudgeReport]:
    """`model_labels` has the columns of `judgments` but `rater`, and may cover tasks that nobody judged."""
    keys = [column for column in ("item", "label", "question", "source", "system") if column in judgments]
    if absent := [column for column in keys if column not in model_labels]:
        raise InputError(f"The model's labels have no column named {' or '.join(absent)}.")
    labelled = model_labels[keys].assign(rater=MODEL, **({"place": 1} if "place" in judgments else {}))
    both = pd.concat([judgments, labelled])
    # An id read from a file is text, where the same id from a database may be a number.
    ids = {key: both[key].astype(str).where(both[key].notna()) for key in ("item", "source") if key in keys}
    return [
        _report(q) for q in questions(both.assign(**ids), scales, settled) if MODEL in q.units.rater_names
    ]


def _report(question: Question) -> JudgeReport:
    units = question.units
    by_model = units.rater == units.rater_names.index(MODEL)
    said = np.full(len(units.item_row), -1)
    said[units.item[by_model]] = units.label[by_model]
    shared = ~by_model & (said[units.item] >= 0)
    people = units.take(shared)
    counts = Counts.of(people).mirrored() if question.mirrored else Counts.of(people)
    report: JudgeReport = {
        "name": question.name,
        "model_labelled": int((question.everything.rater == units.rater_names.index(MODEL)).sum()),
        "shared_items": len(people.item_row),
        "model_with_people": _with_people(people, said[units.item[shared]], question.mirrored),
        "people_with_people": {
            "raw_agreement": coefficients.raw_agreement(counts),
            "kappa": coefficients.fleiss_kappa(counts),
        },
        "systems": [],
        "differences": [],
        "notes": ["The model's labels are model-labelled, and enter no figure that is called human."],
    }
    if not len(people):
        report["notes"].append("People and the model have no task in common, so the model cannot be checked.")
    elif question.is_comparison or units.values is not None:
        _add_systems(report, question, by_model, shared, raters_are_random(people))
    return report


def _with_people(people: Judgments, said: np.ndarray, mirrored: bool) -> Agreement:
    """Each person and the model as a pair of raters, under the same formula as the people's own kappa."""
    pair, labels = np.arange(len(people)), len(people.scale.labels)
    counts = Counts(tally(np.tile(pair, 2), np.concatenate([people.label, said]), labels), people.source)
    counts = counts.mirrored() if mirrored else counts
    return {"raw_agreement": coefficients.raw_agreement(counts), "kappa": coefficients.fleiss_kappa(counts)}


def _credited_rows(question: Question) -> tuple[list[str], pd.DataFrame, tuple[float, float]]:
    """A row for each judgment and each system that it scores, and the ends of the scale."""
    units = question.units
    rows = pd.DataFrame({"row": np.arange(len(units)), "cell": units.system})
    if question.is_comparison:
        sides = [
            (cell, name, side)
            for cell, text in enumerate(units.system_cells)
            for side, output in enumerate(outputs_of(text))
            for name in systems_of(output)
        ]
        rows = rows.merge(pd.DataFrame(sides, columns=["cell", "name", "side"]))
        system, names = pd.factorize(rows["name"], sort=True)
        won = units.label[rows["row"]] / 2
        return list(names), rows.assign(system=system, score=np.where(rows["side"], 1 - won, won)), (0, 1)
    (names, credited), (scores, ends) = credit(units), judgment_scores(units)
    table = credited[units.item].tocoo()
    return names, pd.DataFrame({"row": table.row, "system": table.col, "score": scores[table.row]}), ends


def _add_systems(
    report: JudgeReport, question: Question, by_model: np.ndarray, shared: np.ndarray, new_raters: bool
) -> None:
    units, (names, rows, ends) = question.units, _credited_rows(question)
    row = rows["row"].to_numpy()
    rows = rows.assign(item=units.item[row], source=units.source[row], rater=units.rater[row])
    # A system that no person judged has nothing to correct the model's score with.
    checked = np.unique(rows["system"][shared[row]])
    if not 0 < len(checked) <= MAX_SYSTEMS:
        return
    names, rows["system"] = (
        [names[system] for system in checked],
        pd.Index(checked).get_indexer(rows["system"]),
    )
    model = rows[by_model[row] & (rows["system"] >= 0)].assign(weight=1.0)
    people = rows[shared[row]].merge(model[["item", "system", "score"]].rename(columns={"score": "model"}))
    people["weight"] = 1 / people.groupby(["item", "system"])["score"].transform("size")
    system, source, rater, weight, score = (
        people[name].to_numpy() for name in ("system", "source", "rater", "weight", "score")
    )
    human = Scored(system, source, rater, weight, score, len(names), ends[1] - ends[0])
    identity, bounds = np.eye(len(names)), UNBOUNDED if units.scale.standardise else ends
    scores = human.contrasts(identity, new_raters=new_raters)
    errors = replace(human, score=people["model"].to_numpy() - score)
    favours = errors.contrasts(identity - 1 / len(names), new_raters=new_raters)
    for name, mean, human_score, favour, p in zip(
        names,
        model.groupby("system")["score"].mean(),
        scores,
        favours,
        holm([f.p for f in favours]),
        strict=True,
    ):
        direction: Literal["more", "less"] = "more" if favour.value > 0 else "less"
        report["systems"].append(
            {
                "system": name,
                "model_score": float(mean),
                "human_score": human_score.estimate(bounds),
                "favour": favour.estimate() if len(names) > 1 else undefined("there is only one system"),
                "favoured": direction if p is not None and p < ALPHA else None,
                "prediction_powered": None,
            }
        )
    if model["item"].nunique() > people["item"].nunique():
        _add_prediction_powered(report, people, model, human.reach, bounds, new_raters)


def _add_prediction_powered(
    report: JudgeReport,
    people: pd.DataFrame,
    model: pd.DataFrame,
    reach: float,
    bounds: tuple[float, float],
    new_raters: bool,
) -> None:
    sources = int(people.groupby("system")["source"].nunique().min())
    if sources < MIN_SAMPLE_SOURCES:
        report["notes"].append(
            f"People judged a system on only {plural(sources, 'source')}. Prediction-powered intervals "
            f"need {MIN_SAMPLE_SOURCES}."
        )
        return
    names = [row["system"] for row in report["systems"]]
    comparison = prediction_powered(people, model, len(names), reach, new_raters=new_raters)
    for row, score in zip(report["systems"], comparison.scores, strict=True):
        row["prediction_powered"] = score.estimate(bounds)
    report["differences"] = Standings(names, comparison).differences()
    report["notes"].append(
        "Prediction-powered intervals hold only if people judged a random sample of the sources."
    )
