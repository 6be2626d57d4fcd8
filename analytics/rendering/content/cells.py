"""Figures as the cells of a table."""

from collections.abc import Iterable, Mapping
from typing import Any

from analytics.rendering.document import Cell, Number, Table

Figures = Mapping[str, Any]  # A part of the report, as `analytics.statistics.results` describes it.
ABSENT = Number("–")


def count(value: int) -> Number:
    return Number(f"{value:,}", value)


def decimal(value: float | None, style: str = "z.3f") -> Number:
    return ABSENT if value is None else Number(format(value, style), value)


def percent(value: float | None) -> Number:
    return decimal(value, "z.1%")


def estimate(figure: Figures | None, style: str = "z.3f") -> Number:
    if figure is None:
        return ABSENT
    value, low, high = figure["value"], figure.get("low"), figure.get("high")
    if value is None:
        return Number("undefined")
    interval = "" if low is None or high is None else f"[{low:{style}}, {high:{style}}]"
    return Number(format(value, style), value, interval, low, high)


def p_value(value: float | None) -> Number:
    return Number("< 0.001", value) if value is not None and value < 0.001 else decimal(value)


def table(caption: str, rows: Iterable[Mapping[str, Cell]]) -> list[Table]:
    """A table of rows that name their columns, less the empty columns. Nothing, if there are no rows."""
    rows = list(rows)
    columns = [name for name in rows[0] if any(row[name] is not ABSENT for row in rows)] if rows else []
    return [Table(caption, columns, [[row[name] for name in columns] for row in rows])] if rows else []
