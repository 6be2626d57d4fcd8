"""Trains the stance step on the claim-stance corpus's training topics, and scores it on the test topics."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mode

import numpy as np

from inference.conclusions.stance import CHECKPOINT, HEAD_FILE, load_stance, readings
from inference.corpora.claim_stance import HOW_TO_GET, Claim, read_claims
from inference.entailment.head import Readings, differences, train_head
from inference.errors import ModelError
from inference.files import write_whole
from inference.reproduction.markdown import accuracy_cell, markdown_table

# A task gives a claim's target, and its true stance towards that target as -1 or 1.
Task = Callable[[Claim], tuple[str, int]]

TASKS: dict[str, Task] = {
    "The claim's own target": lambda claim: (claim.target, claim.sentiment),
    "The debate topic's target": lambda claim: (claim.topic_target, claim.sentiment * claim.relation),
}
HEADER = ("Stance towards", "Test claims", "Majority class", "Stance step")
NOTE = (
    "Accuracy, with a 95% bootstrap interval over topics. The majority class is that of the training topics."
)


def reproduce(corpus: Path, out: Path, *, device: str) -> Path:
    """Returns the table's file. A second run into the same folder reuses the entailment model's work."""
    claims = read_claims(corpus)
    training, test = ([claim for claim in claims if claim.split == split] for split in ("train", "test"))
    if not training or not test:
        raise ModelError(f"{corpus} needs claims in both its train and its test split. {HOW_TO_GET}")
    models = out / "models"
    both, labels = _examples(training, list(TASKS.values()))
    topics = [claim.topic for claim in training] * len(TASKS)
    train_head(differences(CHECKPOINT, both, device, models), labels, topics, models / HEAD_FILE)
    rows = [[name, *_score(task, training, test, models, device)] for name, task in TASKS.items()]
    table = out / "stance.md"
    write_whole(table, f"{markdown_table(HEADER, rows)}\n\n{NOTE}\n".encode())
    return table


def _examples(claims: Sequence[Claim], tasks: Sequence[Task]) -> tuple[Readings, list[int]]:
    asked = [(claim.text, *task(claim)) for task in tasks for claim in claims]
    return readings([(text, target) for text, target, _ in asked]), [int(stance > 0) for *_, stance in asked]


def _score(
    task: Task, training: Sequence[Claim], test: Sequence[Claim], models: Path, device: str
) -> list[str]:
    both, labels = _examples(test, [task])
    majority = mode(_examples(training, [task])[1])
    in_favour = load_stance(models, device).margins(both, cache=models) > 0
    topics = [claim.topic for claim in test]
    return [
        f"{len(test):,}",
        *(accuracy_cell(np.equal(guess, labels), topics) for guess in (majority, in_favour)),
    ]
