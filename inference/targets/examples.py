"""Turns a corpus's rows into tagged examples, split for training."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tqdm import tqdm

from inference.corpora import SPLITS
from inference.errors import ModelError
from inference.prediction import Row
from inference.tagging.tagger import Tagger
from inference.targets.arguments import Example, premises_of, read_argument, target_of, text_of

MIN_EXAMPLES = 10


@dataclass(frozen=True)
class Examples:
    train: list[Example]
    validation: list[Example]
    test: list[Example]
    dropped: Counter[str]


def make_examples(rows: Sequence[Row], tagger: Tagger) -> Examples:
    """A row's target is its `target`, else the one tagged in its conclusion. Unusable rows are counted.

    Without validation rows, a fifth of the training debates is held out.
    """
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    dropped: Counter[str] = Counter()
    if odd := next((row for row in rows if (row.get("split") or "train") not in SPLITS), None):
        raise ModelError(
            f"The row with id {odd['id']} is in the split {odd['split']!r}. Use {', '.join(SPLITS)}."
        )
    for row in tqdm(rows, desc="Tagging", unit=" arguments", disable=None):
        try:
            splits[row.get("split") or "train"].append(_example(row, tagger))
        except ModelError as cause:
            dropped[str(cause)] += 1
    if len(splits["train"]) < MIN_EXAMPLES:
        causes = "".join(f" {count} dropped: {cause}" for cause, count in dropped.items())
        raise ModelError(
            f"Training needs {MIN_EXAMPLES} usable arguments, and has {len(splits['train'])}.{causes}"
        )
    if not splits["validation"]:
        splits["train"], splits["validation"] = _hold_out(splits["train"])
    return Examples(**splits, dropped=dropped)


def _example(row: Row, tagger: Tagger) -> Example:
    target = text_of(row, "target") if row.get("target") else target_of(row, "conclusion", tagger)
    conclusion = text_of(row, "conclusion") if row.get("conclusion") else target
    argument = read_argument(premises_of(row), tagger)
    return Example(str(row["id"]), argument, conclusion, target, str(row.get("debate") or row["id"]))


def _hold_out(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    debates = sorted({example.debate for example in examples})
    if len(debates) == 1:
        return examples[len(examples) // 5 :], examples[: len(examples) // 5]
    held = set(random.Random(0).sample(debates, max(len(debates) // 5, 1)))
    return [e for e in examples if e.debate not in held], [e for e in examples if e.debate in held]
