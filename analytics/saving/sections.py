from typing import Any

import pandas as pd

from annotations.models import Study


def saving_sections(study: Study, judgments: pd.DataFrame, settings: dict[str, Any]) -> list[dict[str, Any]]:
    return []
