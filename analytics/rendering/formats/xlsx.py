"""The report as a workbook: its sentences on the first sheet, and each table, unrounded, on its own."""

from collections.abc import Sequence

from analytics.rendering.document import (
    Cell,
    Document,
    Highlights,
    Notes,
    Number,
    Paragraph,
    Quotation,
    Table,
)
from annotations.tables.workbooks import write_workbook


def render(document: Document) -> bytes:
    summary: list[Sequence[object]] = [
        [document.title],
        [document.warning],
        ["Signature", document.signature],
    ]
    sheets = {"Summary": summary}
    for section in document.sections:
        summary += [[], [section.title]]
        for block in section.blocks:
            match block:
                case Paragraph(text) | Quotation(text):
                    summary += [["", line] for line in text.splitlines()]
                case Notes(sentences):
                    summary += [["", sentence] for sentence in sentences]
                case Highlights(figures):
                    summary += [["", f"{name}: {number}"] for name, number in figures]
                case Table():
                    name = f"Table {len(sheets)}"
                    summary.append(["", f"{name}: {block.caption}"])
                    sheets[name] = [*_unrounded(block), [], [block.caption]]
    return b"".join(write_workbook(sheets))


def _unrounded(table: Table) -> list[Sequence[object]]:
    """An interval's ends get columns of their own."""
    columns: list[list[object]] = []
    for position, name in enumerate(table.columns):
        cells = [row[position] for row in table.rows]
        columns.append([name, *map(_value, cells)])
        if any(isinstance(cell, Number) and cell.interval for cell in cells):
            columns += [
                [f"{name}, {end}", *(getattr(cell, end, None) for cell in cells)] for end in ("low", "high")
            ]
    return list(zip(*columns, strict=True))


def _value(cell: Cell) -> object:
    return cell.value if isinstance(cell, Number) and cell.value is not None else str(cell)
