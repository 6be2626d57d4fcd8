from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import GroupKFold

from inference.errors import ModelError

FOLDS = 5


def folds_by_group(labels: Sequence[int], groups: Sequence[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The places to fit on and to score in each fold. No debate is on both sides of one."""
    if (count := len(set(groups))) < FOLDS:
        raise ModelError(
            f"Too few debates are left for {FOLDS}-fold cross-validation: {count}. "
            "Add rows from other debates or, where rows name no debate, with other claims."
        )
    folds = list(GroupKFold(FOLDS).split(labels, groups=groups))
    if any(len({labels[place] for place in fitted}) < 2 for fitted, _ in folds):
        raise ModelError(
            "Nearly all rows have the same label. Swap the two warrants, and the label, in half of them."
        )
    return folds
