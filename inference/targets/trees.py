"""LightGBM models in their text form."""

from pathlib import Path

import lightgbm

from inference.errors import ModelError
from inference.folders import write_whole

REPEATABLE = {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}


def write_trees(file: Path, trees: lightgbm.Booster) -> None:
    write_whole(file, trees.model_to_string().encode())


def read_trees(file: Path) -> lightgbm.Booster:
    try:
        # As text, since Git on Windows may change the line ends, which LightGBM's own reader cannot bear.
        text = file.read_text(encoding="utf-8")
        if "end of trees" not in text:
            # LightGBM ends the whole process on a file that was cut short.
            raise ValueError("it has no end")
        return lightgbm.Booster(model_str=text)
    except (lightgbm.basic.LightGBMError, ValueError) as error:
        raise ModelError(f"{file} is damaged, or was not written by `adequa train` ({error}).") from error
