"""The order in which a report says things."""

from dataclasses import replace
from typing import Any

from analytics.rendering.content.agreement import agreement_section, detail_sections, headline
from analytics.rendering.content.cells import ABSENT, Figures, count, decimal, estimate
from analytics.rendering.content.methods import described, methods, signature
from analytics.rendering.content.systems import overview_section, pair_sections, system_sections
from analytics.rendering.document import (
    Block,
    Cell,
    Chart,
    Document,
    Notes,
    Paragraph,
    Quotation,
    Section,
    Table,
)

SIMULATED = "These judgments are simulated. No person made them, and they say nothing about the systems."


def outline(report: Figures) -> Document:
    study, questions = report.get("study") or {}, report["questions"]
    sections = [
        Section(title, [Notes(sentences)])
        for title, sentences in [
            ("How the file was read", report.get("reading")),
            ("Notes", study.get("notes")),
        ]
        if sentences
    ]
    sections += overview_section(questions)
    for question in questions:
        sections += _question(question, described(study, question), alone=len(questions) == 1)
    if not questions:
        sections.append(Section("Results", [Paragraph("There are no counted judgments yet.")]))
    sections += map(extra_section, study.get("extras") or [])
    if any(question["judgments"] for question in questions):
        sections.append(Section("Methods", [Paragraph(methods(report))]))
    shown = {
        "About the automatic metrics": study.get("metrics_note"),
        "Instructions to raters": study.get("instructions"),
        "Consent form": study.get("consent"),
    }
    sections += [Section(title, [Quotation(text)], folded=True) for title, text in shown.items() if text]
    if study.get("simulated"):
        # Tables and charts get pasted elsewhere, so each carries the mark.
        sections = [_captioned(section, "Simulated judgments.") for section in sections]
    title = study.get("title") or "Agreement report"
    return Document(title, SIMULATED if study.get("simulated") else "", signature(report), sections)


def _question(question: Figures, about: Figures, *, alone: bool) -> list[Section]:
    title = "Results" if alone and question["name"] == "label" else f"Question: {question['name']}"
    prompt = [Paragraph(f"“{about['prompt']}”")] if about.get("prompt") else []
    if not question["judgments"]:
        return [Section(title, [*prompt, Paragraph("There are no counted judgments yet.")])]
    sections = [
        Section(title, [*prompt, *headline(question)]),
        *system_sections(question),
        agreement_section(question),
        *pair_sections(question),
        *detail_sections(question),
    ]
    return sections if alone else [_captioned(section, f"{title}.") for section in sections]


def _captioned(section: Section, suffix: str) -> Section:
    blocks = [
        replace(block, caption=f"{block.caption} {suffix}") if isinstance(block, Table | Chart) else block
        for block in section.blocks
    ]
    return replace(section, blocks=blocks)


def extra_section(extra: Figures) -> Section:
    blocks: list[Block] = [Paragraph(text) for text in extra.get("paragraphs", [])]
    for table in extra.get("tables", []):
        rows = [list(map(_cell, row)) for row in table["rows"]]
        blocks.append(Table(table["caption"], list(map(str, table["columns"])), rows))
    return Section(extra["title"], blocks, folded=extra.get("folded", False))


def _cell(value: Any) -> Cell:
    match value:
        case None:
            return ABSENT
        case bool():
            return "yes" if value else "no"
        case int():
            return count(value)
        case float():
            return decimal(value)
        case {"value": _}:
            return estimate(value)
    return str(value)
