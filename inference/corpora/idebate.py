"""The iDebate corpus (Wang and Ling, 2016): conclusions with their premises, grouped in debates."""

import json
from pathlib import Path
from typing import Any

from inference.corpora.locate import locate
from inference.corpora.treebank import restore
from inference.errors import ModelError

HOW_TO_GET = "Download and unzip https://web.eecs.umich.edu/~wangluxy/datasets/opinion_abstracts.zip."
DEBATES = 667
FIRST_VALIDATION_DEBATE, FIRST_TEST_DEBATE = 450, 517


def find_idebate(path: Path) -> Path:
    return locate(path, "idebate.json", HOW_TO_GET)


def read_idebate(path: Path) -> list[dict[str, Any]]:
    file = find_idebate(path)
    try:
        return idebate_rows(json.loads(file.read_bytes()))
    except (ValueError, TypeError, ModelError) as error:
        raise ModelError(f"{file} is not the iDebate corpus ({error}). {HOW_TO_GET}") from error


def idebate_rows(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows with id, premises, conclusion, debate and split.

    The split goes by a debate's place among all the corpus's debates, so a part of the corpus has none.
    """
    rows = [_row(record, number) for number, record in enumerate(records, 1)]
    places = {debate: place for place, debate in enumerate(sorted({row["debate"] for row in rows}))}
    if len(places) != DEBATES:
        return rows
    return [row | {"split": _split(places[row["debate"]])} for row in rows]


def _row(record: dict[str, Any], number: int) -> dict[str, Any]:
    try:
        sentences = record["_argument_sentences"]
        order = sorted(sentences, key=lambda key: int(key.rsplit("_", 1)[-1]))
        return {
            "id": str(record["_claim_id"]),
            "premises": [restore(sentences[key]) for key in order],
            "conclusion": record["_claim"].strip(),
            "debate": str(record["_debate_id"]),
        }
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError(f"record {number} is not in iDebate's form: {error!r}") from error


def _split(place: int) -> str:
    if place < FIRST_VALIDATION_DEBATE:
        return "train"
    return "validation" if place < FIRST_TEST_DEBATE else "test"
