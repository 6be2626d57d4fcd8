"""How far the raters agree."""

from collections.abc import Iterable

from analytics.prose import listing, plural, span
from analytics.rendering.content.cells import Figures, count, decimal, estimate, percent, table
from analytics.rendering.document import Block, Cell, Highlights, Notes, Number, Paragraph, Section, Table

COEFFICIENTS = {
    "raw_agreement": "Raw agreement",
    "fleiss_kappa": "Fleiss’ kappa",
    "krippendorff_alpha.nominal": "Krippendorff’s alpha (nominal)",
    "krippendorff_alpha.ordinal": "Krippendorff’s alpha (ordinal)",
    "krippendorff_alpha.interval": "Krippendorff’s alpha (interval)",
    "krippendorff_alpha.standardised": "Krippendorff’s alpha (z-scores)",
    "gwet_ac1": "Gwet’s AC1",
    "gwet_ac2": "Gwet’s AC2 (quadratic)",
}


def coefficient(question: Figures, key: str) -> Figures | None:
    outer, _, inner = key.partition(".")
    return question[outer].get(inner) if inner else question.get(outer)


def printed(question: Figures, key: str) -> Number:
    return estimate(coefficient(question, key), "z.1%" if key == "raw_agreement" else "z.3f")


def headline(question: Figures) -> list[Block]:
    """The few coefficients that suit the scale, and what they mean."""
    counts = (
        f"{plural(question['judgments'], 'judgment')} of {plural(question['items'], 'task')} by "
        f"{plural(question['raters'], 'rater')}, {span(*question['raters_per_item'])} to a task."
    )
    if 0 < len(question["label_counts"]) <= 10 and question["scale"]["kind"] != "comparison":
        labels = (f"“{label}” ({number:,})" for label, number in question["label_counts"].items())
        counts += f" Labels given: {listing(labels)}."
    blocks: list[Block] = [
        Highlights([(COEFFICIENTS[key], printed(question, key)) for key in question["lead"]]),
        Paragraph(question["summary"]),
    ]
    return [*blocks, Notes([counts, *question["notes"]])]


def agreement_section(question: Figures) -> Section:
    figures = {key: figure for key in COEFFICIENTS if (figure := coefficient(question, key))}
    rows = [
        [COEFFICIENTS[key], _explained(printed(question, key), figure)] for key, figure in figures.items()
    ]
    blocks: list[Block] = [Table("Agreement, with 95% intervals.", ["Coefficient", "Value"], rows)]
    if systems := [system for system in question["systems"] if "fleiss_kappa" in system]:
        blocks += table(
            "Fleiss’ kappa by system and overall, with 95% intervals.",
            (
                {
                    "System": row["system"],
                    "Tasks": count(row["items"]),
                    "Kappa": estimate(row["fleiss_kappa"]),
                }
                for row in [*systems, {**question, "system": "All systems"}]
            ),
        )
    return Section("Agreement", [*blocks, Paragraph(_majorities(question["majority"]))], level=2)


def _explained(number: Number, figure: Figures) -> Number | str:
    return f"undefined: {figure.get('reason', '')}" if figure["value"] is None else number


def _majorities(majority: Figures) -> str:
    text = (
        "Tasks with a majority: {majority:,} ({unanimous:,} unanimous). "
        "Without one: {no_majority:,} ({tied:,} tied)."
    )
    text += " Unfinished, and counted apart: {unfinished:,}." if majority["unfinished"] else ""
    return text.format_map(majority)


def _dawid_skene(model: Figures) -> str:
    ending = "" if model["converged"] else f" It had not converged after {model['iterations']:,} iterations."
    return (
        "The Dawid–Skene model weighs each rater by their estimated reliability. Its confidence is "
        f"{model['mean_confidence']:.1%} on average, and under 80% for {plural(model['uncertain'], 'task')}. "
        f"It overturns the majority on {plural(model['differs_from_majority'], 'task')}.{ending}"
    )


def detail_sections(question: Figures) -> list[Section]:
    parts = {"Labels": _labels(question), "Raters": _raters(question), "Pairs of raters": _pairs(question)}
    return [Section(title, blocks, level=2, folded=True) for title, blocks in parts.items() if blocks]


def _labels(question: Figures) -> list[Block]:
    model = question["dawid_skene"]
    blocks: list[Block] = []
    blocks += table(
        "Each label’s judgments, the tasks that it wins, and Fleiss’ kappa for it against all the others.",
        (
            {
                "Label": label,
                "Judgments": count(number),
                "Tasks by majority": decimal(question["majority"]["counts"].get(label), ","),
                "Tasks by Dawid–Skene": decimal(model["counts"].get(label, 0) if model else None, ","),
                "Kappa": estimate(question["kappa_by_label"].get(label)),
            }
            for label, number in question["label_counts"].items()
        ),
    )
    if model:
        blocks.append(Paragraph(_dawid_skene(model)))
    if confusion := question["confusion"]:
        rows = zip(confusion["labels"], confusion["counts"], strict=True)
        blocks.append(
            Table(
                "How often one rater gave the row’s label and another gave the column’s to the same task.",
                ["Label", *confusion["labels"]],
                [[label, *map(count, counts)] for label, counts in rows],
            )
        )
    return blocks


def _raters(question: Figures) -> list[Block]:
    rows = (
        {
            "Rater": rater["rater"],
            "Judgments": count(rater["judgments"]),
            "Agreement": percent(rater["agreement"]),
            "Leniency": decimal(rater["leniency"], "+z.2f"),
            "Median seconds": decimal(rater["median_seconds"], ",.1f"),
        }
        for rater in question["by_rater"]
    )
    caption = "Each rater beside the other raters of the same tasks."
    if any(rater["leniency"] is not None for rater in question["by_rater"]):
        caption += " Leniency is in scale points above them."
    return [*table(caption, rows)]


def _pairs(question: Figures) -> list[Block]:
    rows: Iterable[dict[str, Cell]] = (
        {
            "Raters": " and ".join(pair["raters"]),
            "Shared tasks": count(pair["items"]),
            "Unweighted": estimate(pair["kappa"]),
            "Linear": estimate(pair.get("linear")),
            "Quadratic": estimate(pair.get("quadratic")),
        }
        for pair in question["cohen_kappa"]
    )
    return [*table("Cohen’s kappa for the pairs who share enough tasks, with 95% intervals.", rows)]
