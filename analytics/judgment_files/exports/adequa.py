"""Adequa's own export."""

import numpy as np
import pandas as pd

from analytics.judgment_files.cells import is_true, leave_out, matching, numbers
from analytics.judgment_files.columns import Plan, found
from analytics.statistics import Scale
from annotations.tables import Table


def plan(table: Table) -> Plan:
    if status := table.find("status"):
        known = matching(table.cells[status], "counted", "excluded", "surplus")
        if not known.all():
            raise table.error(
                table.numbers[known.argmin()], "the status must be counted, excluded or surplus."
            )
        for word in ("excluded", "surplus"):
            leave_out(table, matching(table.cells[status], word), word)
    parts = found(table, rater="rater", question="question", source="source", system="systems", gold="answer")
    return Plan("Adequa", item=[table.find("task") or ""], labels=[table.find("label") or ""], parts=parts)


def add_progress(frame: pd.DataFrame, table: Table) -> None:
    """Which tasks are finished, and which place each judgment took: the rules on stopping early need both."""
    if len(frame) != len(table):
        return
    if column := table.find("finished"):
        frame["finished"] = is_true(table.cells[column])
    if column := table.find("place"):
        frame["place"] = numbers(table.cells[column])


def comparison_scales(frame: pd.DataFrame) -> dict[str, Scale]:
    if "system" not in frame:
        return {}
    compares = frame["system"].isin([name for name in frame["system"].cat.categories if " vs " in name])
    return {str(question): Scale("comparison") for question in frame["question"][compares].unique()}


def is_simulated(table: Table) -> bool:
    return bool((column := table.find("simulated")) and np.any(is_true(table.cells[column])))
