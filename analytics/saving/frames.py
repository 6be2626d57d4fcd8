"""A study's judgments as the statistics take them. This imports pandas."""

import pandas as pd

from annotations.models import Study

RENAMED = {"task": "item", "systems": "system"}


def counted_frame(judgments: pd.DataFrame) -> pd.DataFrame:
    """From the export's columns."""
    counted = judgments[judgments["status"] == "counted"]
    columns = ["task", "source", "systems", "rater", "question", "label", "place", "finished"]
    return counted[columns].rename(columns=RENAMED).astype({"place": int, "finished": bool})


def keys_of_waves(study: Study, waves: int) -> set[str]:
    return set(study.sources.filter(wave__lt=waves).values_list("key", flat=True))
