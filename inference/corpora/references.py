"""A fixed target for each conclusion, so that a change to the tagger cannot move a score."""

import csv
from pathlib import Path
from typing import Any

from inference.errors import ModelError


def with_references(rows: list[dict[str, Any]], file: Path) -> list[dict[str, Any]]:
    """The rows that a CSV file of `claim_id` and `target` has a target for, each with its `target`."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            targets = {record["claim_id"]: record["target"] for record in csv.DictReader(lines)}
    except (KeyError, ValueError, csv.Error) as error:
        raise ModelError(f"{file} must be a UTF-8 CSV file with the columns claim_id and target.") from error
    if found := [row | {"target": target} for row in rows if (target := targets.get(str(row["id"])))]:
        return found
    raise ModelError(f"{file}: no claim_id in it is the id of an argument in the corpus.")
