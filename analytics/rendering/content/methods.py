"""The paragraph for a paper's methods section, and the signature that lets others repeat the analysis."""

from analytics.prose import listing, plural, span
from analytics.rendering.content.agreement import COEFFICIENTS, printed
from analytics.rendering.content.cells import Figures

SOURCE_RULES = {
    "apart": "No rater saw more than one task of the same source.",
    "together": "A rater who was given a source judged all of its tasks.",
}
PAIRING = {
    frozenset({True}): "paired by source",
    frozenset({True, False}): "paired by source where systems shared enough sources",
    frozenset({False}): "tested without pairing",
}
SCALES = {
    "nominal": "on a nominal scale",
    "ordinal": "on an ordinal scale",
    "interval": "on an interval scale",
    "comparison": "by comparing outputs",
}
SCORES = {
    "mean": "by their mean rating",
    "standardised mean": "by their mean rating after standardising each rater’s ratings",
    "Bradley-Terry": "with a Bradley–Terry model",
}


def methods(report: Figures) -> str:
    study, questions = report.get("study") or {}, report["questions"]
    sentences = _design(study, questions)
    for question in questions:
        sentences += _question(question, described(study, question))
    sentences += dict.fromkeys(sentence for question in questions for sentence in _comparison(question))
    if report["settings"].get("settled"):
        sentences.append(
            "A task was closed once its majority was certain, so agreement and scores use only the judgments "
            "that every task received whatever the answers."
        )
    version = f" {report['version']}" if report.get("version") else ""
    return " ".join([*sentences, f"The analysis was made with Adequa{version}."])


def described(study: Figures, question: Figures) -> Figures:
    """What the study's definition says about a question."""
    return next((entry for entry in study.get("questions", []) if entry["name"] == question["name"]), {})


def _design(study: Figures, questions: list[Figures]) -> list[str]:
    sentences = ["The judgments are simulated: no person made them."] if study.get("simulated") else []
    systems = study.get("systems") or list(
        dict.fromkeys(s["system"] for q in questions for s in q["systems"])
    )
    sources = study.get("sources") or max(question["sources"] for question in questions)
    if systems:
        names = f" ({listing(systems)})" if len(systems) <= 10 else ""
        sentences.append(
            f"We evaluated {plural(len(systems), 'system')}{names} on {plural(sources, 'source')}."
        )
    if unfinished := study.get("unfinished"):
        sentences.append(f"When this report was made, {plural(unfinished, 'task')} still lacked judgments.")
    if excluded := study.get("excluded"):
        sentences.append(f"The judgments of {plural(excluded, 'excluded rater')} are left out.")
    if systems and study.get("source_rule") in SOURCE_RULES:
        sentences.append(SOURCE_RULES[study["source_rule"]])
    if study.get("anonymous_link"):
        sentences.append(
            "Raters came by an anonymous link, so one person could have taken part more than once."
        )
    return sentences


def _question(question: Figures, about: Figures) -> list[str]:
    scale = question["scale"]
    asked = f"“{about['prompt']}”" if about.get("prompt") else f"“{question['name']}”"
    how = SCALES[scale["kind"]]
    if 0 < len(scale["labels"]) <= 10:
        how += f" ({(', ' if scale['kind'] == 'nominal' else ' < ').join(scale['labels'])})"
    opening = "A total of" if asked == "“label”" else f"For the question {asked},"
    sentences = [
        f"{opening} {plural(question['raters'], 'rater')} judged {plural(question['items'], 'task')} {how}, "
        f"giving {plural(question['judgments'], 'judgment')} ({span(*question['raters_per_item'])} per task)."
    ]
    figures = [_figure(question, key) for key in question["lead"]]
    sentence = f"{listing(figures)}."
    return [*sentences, sentence[0].upper() + sentence[1:]] if figures else sentences


def _figure(question: Figures, key: str) -> str:
    number = printed(question, key)
    interval = f" (95% CI {number.interval.strip('[]').replace(',', ' to')})" if number.interval else ""
    return f"{COEFFICIENTS[key].replace('Raw', 'raw')} was {number.text}{interval}"


def _comparison(question: Figures) -> list[str]:
    sentences = []
    if any("majority" in system for system in question["systems"]):
        sentences.append("A task’s majority label is one that more than half of its raters gave.")
    if ranking := question["ranking"]:
        raters = "and by rater" if ranking["raters"] == "random" else "and treat the raters as fixed"
        sentences.append(
            f"Systems were scored {SCORES[ranking['method']]}. "
            f"Their 95% intervals allow for clustering by source {raters}."
        )
        if paired := frozenset(pair["paired"] for pair in ranking["differences"]):
            sentences.append(f"Differences were {PAIRING[paired]}, and p-values corrected by Holm’s method.")
    return sentences


def signature(report: Figures) -> str:
    settings = report["settings"]
    scales = dict.fromkeys(
        question["scale"]["kind"] + ("-z" if question["scale"]["standardise"] else "")
        for question in report["questions"]
    )
    parts = {
        "scale": ",".join(scales),
        "confidence": settings["confidence"],
        "correction": settings["correction"],
        "settled": "/".join(map(str, settings.get("settled") or [])),
        "seed": settings["seed"],
        "version": report.get("version"),
    }
    return "|".join(
        ["adequa", *(f"{name}:{value}" for name, value in parts.items() if value not in ("", None))]
    )
