"""People's accuracy where a task has a right answer, beside the models'."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analytics.statistics.agreement.majority import Votes
from analytics.statistics.intervals import clustered, proportion
from analytics.statistics.judgments import Judgments
from analytics.statistics.results import Accuracy, ModelAccuracy
from analytics.statistics.scale import label_key
from analytics.statistics.systems.tables import mean_of

ModelAnswers = Mapping[str, Mapping[Any, Any]]


def right_labels(judgments: Judgments) -> tuple[np.ndarray, np.ndarray]:
    """For each judgment, whether its task has an answer, and that answer's label (-1 if nobody gave it)."""
    codes, answers = pd.factorize(judgments.frame["answer"])
    known = np.array([*(bool(str(answer).strip()) for answer in answers), False])
    return known[codes], np.append(judgments.scale.positions(list(answers)), -1)[codes]


def accuracy(
    everything: Judgments, votes: Votes, judgments: Judgments, models: ModelAnswers
) -> Accuracy | None:
    """Models are scored on the finished tasks, as the majority is."""
    if "answer" not in everything.frame:
        return None
    known, right = (column[everything.item_row] for column in right_labels(everything))
    tasks = np.flatnonzero(known & votes.finished)
    if not len(tasks):
        return None
    hits = (votes.label[tasks] == right[tasks]) & (right[tasks] >= 0)
    rows = everything.item_row[tasks]
    sources, answers = everything.source[rows], [label_key(a) for a in everything.frame["answer"].iloc[rows]]
    scored: list[ModelAccuracy] = []
    for system, given in models.items():
        said = dict(zip(everything.source_codes(list(given)).tolist(), given.values(), strict=True))
        asked = np.isin(sources, list(said))
        if asked.any():
            correct = np.array([label_key(said.get(s)) == a for s, a in zip(sources, answers, strict=True)])
            scored.append(_model(system, correct[asked], hits[asked], sources[asked]))
    known, right = right_labels(judgments)
    return {
        "items": len(tasks),
        "single": mean_of(judgments.take(known), (judgments.label == right)[known].astype(float)),
        "majority": proportion(hits),
        "models": scored,
    }


def _model(system: str, correct: np.ndarray, people: np.ndarray, sources: np.ndarray) -> ModelAccuracy:
    lead = correct.astype(float) - people
    return {
        "system": system,
        "items": len(correct),
        "accuracy": proportion(correct),
        "minus_majority": clustered(lead.mean(), lead - lead.mean(), sources, (-1, 1)),
    }
