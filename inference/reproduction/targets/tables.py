"""The paper's Tables 1 and 2 in Markdown, with its figures beside ours."""

from inference.reproduction.markdown import markdown_table
from inference.reproduction.targets.paper import TABLE_1, TABLE_2, TITLES
from inference.reproduction.targets.scores import MEASURES, Score, SystemScores

DIGITS = {"bleu": 1, "meteor": 2, "accuracy": 2}
LEGEND = (
    "Brackets hold 95% intervals from a bootstrap over debates. A star marks p < 0.05 in a paired t-test, "
    "either way, against `ranking` for `best` and against b4 in the same scenario for a1, a2 and a1&a2."
)


def table_1(dataset: str, scores: dict[str, SystemScores]) -> str:
    rows = []
    for name, system in scores.items():
        row, by_dataset = TABLE_1[name]
        printed = dict(zip(TITLES, by_dataset, strict=False)).get(dataset)
        cells = [row, f"`{name}`"]
        for place, measure in enumerate(MEASURES):
            digits = DIGITS[measure]
            cells += [
                _cell(system.measures[measure], digits),
                f"{printed[place]:.{digits}f}" if printed else "",
            ]
        rows.append(cells)
    return markdown_table(["Row", "System", "BLEU", "Paper", "METEOR", "Paper", "Accuracy", "Paper"], rows)


def table_2(dataset: str, scores: dict[str, SystemScores]) -> str:
    rows = []
    for name, by_dataset in TABLE_2.items():
        new, exact = by_dataset[list(TITLES).index(dataset)]
        shares = scores[name].new, new, scores[name].exact, exact
        rows.append([TABLE_1[name][0], f"`{name}`", *(f"{share:.0%}" for share in shares)])
    return markdown_table(["Row", "System", "New", "Paper", "Exact", "Paper"], rows)


def _cell(score: Score, digits: int) -> str:
    star = "\\*" if score.p is not None and score.p < 0.05 else ""
    return f"{score.value:.{digits}f}{star} [{score.low:.{digits}f}, {score.high:.{digits}f}]"
