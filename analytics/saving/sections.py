"""The report's sections on the plan, the looks, the savings and models as judges. This imports pandas."""

from typing import Any

import pandas as pd

from analytics.prose import VERDICTS
from analytics.saving import looks
from analytics.saving.judges.checking import judge_sections
from analytics.saving.plans.history import history
from analytics.saving.plans.services import obstacle
from analytics.saving.savings import measure_savings
from analytics.statistics.saving.sequential import SPENDING
from annotations.errors import InputError
from annotations.models import Study

Extra = dict[str, Any]


def saving_sections(study: Study, judgments: pd.DataFrame, settings: dict[str, Any]) -> list[Extra]:
    return [
        *look_section(study, judgments, settings),
        *savings_section(study),
        *judge_sections(study, judgments, settings),
        *plan_section(study),
    ]


def look_section(study: Study, judgments: pd.DataFrame, settings: dict[str, Any]) -> list[Extra]:
    if not (taken := list(study.looks.all())):
        return []
    last, tables = taken[-1], []
    paragraphs = [look_summary(study, len(taken))]
    try:
        if problem := obstacle(study):
            raise InputError(problem)
        # Computed again, so that a rater who has since been excluded or has withdrawn is left out.
        tables.append(comparison_table(study, looks.compare(taken, judgments, settings), last.sources))
    except InputError as error:
        paragraphs.append(f"The last look cannot be repeated on the present judgments. {error}")
    if study.source_count > last.planned_sources:
        paragraphs.append(
            f"The looks cover the {last.planned_sources:,} sources that there were at the first."
        )
    rows = [
        [look.waves, look.sources, f"{look.result['threshold']:.2g}", look.result["message"]]
        for look in taken
    ]
    columns = ["Waves", "Sources", "Level", "Result"]
    tables.append({"caption": "Each look, as it was taken.", "columns": columns, "rows": rows})
    title = "Early stop" if looks.stopped_early(study) else "Planned comparisons"
    return [{"title": title, "paragraphs": paragraphs, "tables": tables}]


def look_summary(study: Study, count: int) -> str:
    method = (
        f"Alpha (5%) is split evenly among the comparisons, and spent as t^{SPENDING:g}, where t is the share "
        "of sources that is finished (Lan and DeMets 1983; Kim and DeMets 1987)."
    )
    if looks.stopped_early(study):
        return (
            f"The study stopped early, after look {count}. Report the intervals below, which allow for the looks. "
            "The report’s ordinary intervals and p-values ignore the looks, and a difference that stops a study "
            f"tends to be overstated. {method}"
        )
    if study.definition.waves == 1:
        return (
            "These comparisons were chosen in the analysis plan. Alpha (5%) is split evenly among them alone."
        )
    return f"The intervals below allow for the looks. The report’s ordinary ones ignore them. {method}"


def comparison_table(study: Study, result: dict[str, Any], sources: int) -> Extra:
    return {
        "caption": f"Differences in '{study.definition.questions[0].name}' on the {sources:,} sources of the "
        f"last look, in {looks.unit(study)}. The intervals hold at 95% over all looks and comparisons together.",
        "columns": ["Comparison", "Difference", "Verdict"],
        "rows": [
            [f"{row['first']} − {row['second']}", row["difference"], VERDICTS[row["verdict"]]]
            for row in result["comparisons"]
        ],
    }


def savings_section(study: Study) -> list[Extra]:
    if not (savings := measure_savings(study)):
        return []
    saved, width = savings["saved"], 3 if savings["money"] else 2
    summary = (
        f"The study took {savings['bought']:,} judgments and saved {saved:,}"
        + (f", worth {savings['money']}" if savings["money"] else "")
        + f". That is {saved / (saved + savings['bought']):.0%} of what it takes to have each system’s output "
        f"judged by all {study.definition.raters_per_task} raters."
    )
    table = {
        "caption": "Each saving is counted after those above it.",
        "columns": ["Saved by", "Judgments", "Money"][:width],
        "rows": [[row["cause"], row["judgments"], row["money"]][:width] for row in savings["causes"]],
    }
    return [{"title": "Savings", "paragraphs": [summary], "tables": [table]}]


def plan_section(study: Study) -> list[Extra]:
    if not (recorded := history(study)):
        return []
    rows = [[key, value] for key, value in recorded.plan.items() if value != "not set"]
    tables = [{"caption": "The plan at the opening.", "columns": ["Setting", "Value"], "rows": rows}]
    if changes := [[change["at"], change["change"]] for change in recorded.changes]:
        tables.insert(0, {"caption": "Every later change.", "columns": ["When", "Change"], "rows": changes})
    since = "It has changed since." if changes else "It has not changed since."
    summary = f"Recorded when the study opened, at {recorded.opened_at}. {since}"
    return [{"title": "Analysis plan", "paragraphs": [summary], "tables": tables, "folded": not changes}]
