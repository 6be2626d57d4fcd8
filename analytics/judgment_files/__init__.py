"""From judgments collected anywhere, as a file or a DataFrame, to a report. No database is involved."""

from analytics.judgment_files.bundle import write_bundle
from analytics.judgment_files.options import Judgments, ReadOptions
from analytics.judgment_files.reading import read_judgments
from analytics.judgment_files.reports import build_report, counted_frame, report_on_file, report_on_frame
from analytics.judgment_files.task_table import task_table, task_table_of_file

__all__ = [
    "Judgments",
    "ReadOptions",
    "build_report",
    "counted_frame",
    "read_judgments",
    "report_on_file",
    "report_on_frame",
    "task_table",
    "task_table_of_file",
    "write_bundle",
]
