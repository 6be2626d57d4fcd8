"""Keeps text in a CSV export from running as a spreadsheet formula, in a way that can be undone."""

import re
from collections.abc import Sequence

from annotations.tables.table import Table

# Text that already starts with apostrophes gets one more, or taking one off would be ambiguous.
_FORMULA = re.compile(r"(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\Z)'*(?:[\t\r]|\s*[=+\-@])", re.ASCII)
FORMULA_STARTS = frozenset("'=+-@ \t\r\n\f\v")
_EXPORT_COLUMNS = ("task", "source", "systems", "rater", "question", "label")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cells: Sequence[str]) -> Sequence[str]:
    originals = {text: text[1:] for text in set(cells) if text[:1] == "'" and _FORMULA.match(text, 1)}
    return list(map(originals.get, cells, cells)) if originals else cells


def is_own_export(table: Table) -> bool:
    return all(map(table.find, _EXPORT_COLUMNS))
