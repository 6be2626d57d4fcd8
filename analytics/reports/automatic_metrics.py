"""BLEU, METEOR and overlap of a study's outputs, to be compared with the human scores."""

import random

import pandas as pd

from annotations.models import Study
from annotations.selectors.study_files import stored_sources

# METEOR is slow, and this many sources pin a correlation down well enough.
SOURCES_FOR_METRICS = 500


def automatic_metrics(study: Study, judgments: pd.DataFrame) -> pd.DataFrame | None:
    """Each output against its source's reference or, where there is none, the baseline's output."""
    if study.definition.layout in ("options", "marked"):
        return None
    keys, baseline = sorted(set(judgments["source"])), study.definition.analysis.baseline
    keys = random.Random(study.definition.seed).sample(keys, min(len(keys), SOURCES_FOR_METRICS))
    rows: list[tuple[object, ...]] = []
    for source in stored_sources(study, keys):
        outputs = source["outputs"]
        if reference := source["reference"] or outputs.pop(baseline, ""):
            rows += [(source["key"], system, *scores(text, reference)) for system, text in outputs.items()]
    return pd.DataFrame(rows, columns=["source", "system", "bleu", "meteor", "overlap"]) if rows else None


def scores(output: str, reference: str) -> list[float]:
    from inference import metrics  # NLTK is slow to load, and many studies have no reference.

    return [score(output, reference) for score in (metrics.bleu, metrics.meteor, metrics.overlap)]
