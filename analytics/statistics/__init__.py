"""Agreement, aggregation and system comparison for a table of judgments. Knows no Django."""

from analytics.statistics.analysis import analyse, task_labels
from analytics.statistics.scale import Scale

__all__ = ["Scale", "analyse", "task_labels"]
