"""What a question's figures mean, in plain sentences."""

from collections.abc import Iterator

from analytics.prose import plural
from analytics.statistics.judgments import Judgments
from analytics.statistics.results import Estimate, QuestionReport
from analytics.statistics.scale import Scale, label_key
from analytics.statistics.systems.covariance import MIN_RANDOM_RATERS

DOMINANT_SHARE = 0.75
FEW_SOURCES = 20
# Landis and Koch (1977). The cuts are conventions, so the sentence names whose they are.
BANDS = ((0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair"), (0.0, "slight"))


def _dominant(report: QuestionReport) -> tuple[str, float] | None:
    counts = report["label_counts"]
    if not counts or not report["judgments"]:
        return None
    label = max(counts, key=counts.__getitem__)
    share = counts[label] / report["judgments"]
    return (label, share) if DOMINANT_SHARE <= share < 1 else None


def lead(report: QuestionReport) -> list[str]:
    kind = report["scale"]["kind"]
    if kind == "interval":
        return [
            f"krippendorff_alpha.{k}"
            for k in ("interval", "standardised")
            if k in report["krippendorff_alpha"]
        ]
    keys = ["fleiss_kappa", f"krippendorff_alpha.{'ordinal' if kind == 'ordinal' else 'nominal'}"]
    if kind == "ordinal" and len(report["scale"]["labels"]) > 3:
        keys.reverse()  # On a longer scale most misses are near ones, for which kappa gives no credit.
    return [*keys, "raw_agreement", *(["gwet_ac1"] if _dominant(report) else [])]


def summary(report: QuestionReport) -> str:
    raw, kappa, alpha = report["raw_agreement"], report["fleiss_kappa"], report["krippendorff_alpha"]
    if raw["value"] is None:
        return f"Agreement is undefined: {raw['reason']}."
    if report["scale"]["kind"] == "interval" and alpha["interval"]["value"] is not None:
        return f"Krippendorff's interval alpha is {_figure(alpha['interval'])}: 0 is chance, 1 is perfect."
    opening = f"Two raters give the same label {raw['value']:.1%} of the time."
    if kappa["value"] is None:
        return f"{opening} Kappa and alpha are undefined: {kappa['reason']}."
    band = next((f"{name} agreement" for cut, name in BANDS if kappa["value"] > cut), None)
    verdict = f"{band} on Landis and Koch's scale" if band else "no better than chance"
    sentence = f"{opening} Beyond chance, Fleiss' kappa is {_figure(kappa)}: {verdict}."
    if "ordinal" in alpha and alpha["ordinal"]["value"] is not None and len(report["scale"]["labels"]) > 2:
        sentence += f" Ordinal alpha, which gives credit for near misses, is {_figure(alpha['ordinal'])}."
    return sentence


def _figure(estimate: Estimate) -> str:
    interval = (
        f" (95% interval {estimate['low']:z.2f} to {estimate['high']:z.2f})" if "low" in estimate else ""
    )
    return f"{estimate['value']:z.2f}{interval}"


def data_notes(
    report: QuestionReport, judgments: Judgments, settled: tuple[int, int] | None
) -> Iterator[str]:
    fewest, most = report["raters_per_item"]
    if report["missing"]:
        yield f"Left out as missing: {plural(report['missing'], 'empty label')}."
    if report["repeats"]:
        yield (
            f"Set aside: {plural(report['repeats'], 'repeated answer')} by a rater to the same task. "
            "The first answer was kept."
        )
    if unfinished := report["majority"]["unfinished"]:
        yield f"Left out of the majority table: {plural(unfinished, 'unfinished task')}."
    if settled:
        yield (
            f"Tasks stopped once their majority was certain. Majorities are those that all {settled[1]} "
            f"raters would have given. Agreement, scores and unanimity use each task's first {settled[0]} "
            "judgments, so they are unbiased and their intervals are wider."
        )
    elif fewest != most:
        yield (
            f"The numbers of raters differ, from {fewest} to {most} a task. Fleiss' kappa is in Gwet's "
            "generalisation, which drops no task; alpha uses the tasks with two judgments or more."
        )
    if dominant := _dominant(report):
        yield (
            f"One dominant label, “{dominant[0]}”, has {dominant[1]:.0%} of the judgments. Chance agreement "
            "is then so high that kappa and alpha are uninformative: read raw agreement and Gwet's AC1 "
            "beside them."
        )
    yield from _words_among_numbers(judgments.scale)


def _words_among_numbers(scale: Scale) -> Iterator[str]:
    if scale.kind == "nominal":
        words = [name for name in scale.names if isinstance(label_key(name), str)]
        if words and len(words) <= 3 and 2 * len(words) < len(scale.labels):
            yield f"The labels are read as unordered, because of “{'”, “'.join(words)}” among the numbers."


def ranking_notes(report: QuestionReport) -> Iterator[str]:
    ranking = report["ranking"]
    if ranking is None:
        return
    if ranking["raters"] == "fixed":
        yield (
            f"With {plural(report['raters'], 'rater')}, fewer than {MIN_RANDOM_RATERS}, the systems' "
            "intervals and tests treat the raters as fixed: they hold for these people on new sources, not "
            "for other people."
        )
    if report["sources"] < FEW_SOURCES:
        yield f"With only {plural(report['sources'], 'source')}, intervals and tests are approximate."
    if not all(difference["paired"] for difference in ranking["differences"]):
        yield "Some systems share too few sources to be paired, so they are compared on their own sources."
    position = ranking.get("first_shown_wins")
    if position and "low" in position and not position["low"] <= 0.5 <= position["high"]:
        yield f"Position seems to matter: the output shown earlier won {position['value']:.0%} of the time."
