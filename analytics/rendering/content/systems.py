"""Which system is better."""

from dataclasses import replace
from string import ascii_lowercase

from analytics.prose import listing, plural, span
from analytics.rendering import drawing
from analytics.rendering.content.cells import (
    ABSENT,
    Figures,
    count,
    decimal,
    estimate,
    p_value,
    percent,
    table,
)
from analytics.rendering.document import Block, Cell, Chart, Number, Paragraph, Section, Table, one_line

MAX_CHARTED = 40


def system_sections(question: Figures) -> list[Section]:
    ranking = question["ranking"]
    blocks = _majority_labels(question)
    if ranking:
        blocks = [*_verdict(question), *blocks, *_scores(question)]
        against = f"Each system against {ranking['baseline']}."
        blocks += _differences(against, ranking["against_baseline"])
    parts = {
        "Systems": blocks,
        "Accuracy": _accuracy(question["accuracy"]) if question["accuracy"] else [],
        "Automatic metrics": _metrics(question["metrics"]),
    }
    return [Section(title, blocks, level=2) for title, blocks in parts.items() if blocks]


def overview_section(questions: list[Figures]) -> list[Section]:
    """With several questions, the one table that a paper needs."""
    scored = {q["name"]: {row["system"]: row for row in q["systems"]} for q in questions if q["ranking"]}
    if len(scored) < 2:
        return []
    systems = dict.fromkeys(system for rows in scored.values() for system in rows)
    rows = [[system, *(_score_and_group(by.get(system, {})) for by in scored.values())] for system in systems]
    caption = (
        "Each system’s score on each question, with its 95% interval. "
        "Within a column, systems that share a letter cannot be told apart."
    )
    return [Section("Scores at a glance", [Table(caption, ["System", *scored], rows)])]


def _score_and_group(row: Figures) -> Cell:
    score = estimate(row.get("score"), "z.2f")
    groups = "".join(map(_letter, row.get("groups", [])))
    return replace(score, interval=f"{score.interval} {groups}".strip())


def pair_sections(question: Figures) -> list[Section]:
    blocks = _differences("Every pair of systems.", (question["ranking"] or {}).get("differences", []))
    return [Section("Pairs of systems", blocks, level=2, folded=True)] if blocks else []


def _verdict(question: Figures) -> list[Block]:
    differences = question["ranking"]["differences"]
    if not any(pair["p"] is not None for pair in differences):
        return []
    best = question["systems"][0]["system"]
    rivals = [pair["second"] for pair in differences if pair["first"] == best and not pair["significant"]]
    clear = sum(pair["significant"] for pair in differences)
    if not clear:
        return [
            Paragraph("No system can be told apart from another at the 5% level, after Holm’s correction.")
        ]
    named = listing(rivals) if 0 < len(rivals) <= 5 else f"{len(rivals)} others"
    standing = f"cannot be told apart from {named}" if rivals else "is ahead of every other system"
    return [
        Paragraph(
            f"The highest-scoring system, {best}, {standing}. At the 5% level, after Holm’s correction, "
            f"the difference is significant for {clear:,} of {plural(len(differences), 'pair')} of systems."
        )
    ]


def _majority_labels(question: Figures) -> list[Block]:
    ordered = question["scale"]["kind"] != "nominal"
    labels = question["scale"]["labels"][:: -1 if ordered else 1]
    majorities = {row["system"]: row["majority"] for row in question["systems"] if "majority" in row}
    if not majorities or not 0 < len(labels) <= 12:
        return []
    rows = [
        [
            system,
            *(percent(majority["shares"].get(label)) for label in labels),
            count(majority["majority"]),
            count(majority["majority"] + majority["no_majority"]),
        ]
        for system, majority in majorities.items()
    ]
    caption = "Each system’s outputs by majority label, as shares of the tasks that have a majority."
    blocks: list[Block] = [Table(caption, ["System", *labels, "With a majority", "Finished tasks"], rows)]
    shares = {
        one_line(system): [majority["shares"].get(label) or 0 for label in labels]
        for system, majority in majorities.items()
        if majority["majority"]
    }
    if 0 < len(shares) <= MAX_CHARTED and len(labels) <= drawing.MAX_LABELS:
        bars = drawing.stacked_bars(shares, list(map(one_line, labels)), ordered=ordered)
        blocks.append(Chart("Majority labels by system.", bars))
    return blocks


def _scores(question: Figures) -> list[Block]:
    ranking, systems = question["ranking"], question["systems"]
    whose = " for these raters" if ranking["raters"] == "fixed" else ""
    caption = f"{ranking['score_meaning'].rstrip('.')}; 95% intervals{whose}."
    blocks: list[Block] = []
    blocks += table(
        f"{caption} Systems that share a letter cannot be told apart.",
        (
            {
                "System": row["system"],
                "Score": estimate(row.get("score")),
                "For new raters": estimate(row.get("score_new_raters")),
                "Raw mean": decimal(row.get("raw_score"), "z.2f"),
                "Wins": percent(row.get("win_rate")),
                "Rank": Number(span(*row["rank"])) if "rank" in row else ABSENT,
                "Group": " ".join(map(_letter, row["groups"])) if "groups" in row else ABSENT,
                "Judgments": count(row["judgments"]),
            }
            for row in systems
        ),
    )
    points = {
        one_line(row["system"]): tuple(score.get(key, score["value"]) for key in ("value", "low", "high"))
        for row in systems
        if (score := row.get("score", {})).get("value") is not None
    }
    if 0 < len(points) <= MAX_CHARTED:
        blocks.append(Chart(caption, drawing.intervals(points)))
    if (position := ranking.get("first_shown_wins", {})).get("value") is not None:
        share = estimate(position, ".1%")
        blocks.append(
            Paragraph(f"The output shown first won {share} of the time; 50% means no position bias.")
        )
    return blocks


def _letter(group: int) -> str:
    laps, position = divmod(group - 1, len(ascii_lowercase))
    return ascii_lowercase[position] + (str(laps + 1) if laps else "")


def _differences(subject: str, differences: list[Figures]) -> list[Block]:
    rows = (
        {
            "Systems": f"{pair['first']} – {pair['second']}",
            "Difference": estimate(pair["difference"], "+z.3f"),
            "Shared sources": count(pair["sources"]) if pair["paired"] else Number("unpaired"),
            "p": p_value(pair["p"]),
            "p (Holm)": p_value(pair["p_holm"]),
            "Differ": "yes" if pair["significant"] else "no",
        }
        for pair in differences
    )
    return [*table(f"{subject} Each 95% interval holds for its pair alone; “Differ” follows Holm’s p.", rows)]


def _accuracy(accuracy: Figures) -> list[Block]:
    people = {"One rater": accuracy["single"], "Majority of raters": accuracy["majority"]}
    rows = [{"system": who, "items": accuracy["items"], "accuracy": figure} for who, figure in people.items()]
    caption = (
        "Accuracy against the right answers, with 95% intervals. A task without a majority counts as wrong."
    )
    cells = (
        {
            "Answers of": row["system"],
            "Tasks": count(row["items"]),
            "Accuracy": estimate(row["accuracy"], "z.1%"),
            "Minus the majority’s": estimate(row.get("minus_majority"), "+z.1%"),
        }
        for row in [*rows, *accuracy["models"]]
    )
    return [*table(caption, cells)]


def _metrics(fits: list[Figures]) -> list[Block]:
    rows = (
        {
            "Metric": fit["metric"],
            "Outputs": count(fit["outputs"]),
            "Pearson": estimate(fit["pearson"]),
            "Spearman": estimate(fit["spearman"]),
            "Pearson over systems": estimate(fit["system_pearson"]),
        }
        for fit in fits
    )
    return [*table("Correlation of each metric with the human scores, with 95% intervals.", rows)]
