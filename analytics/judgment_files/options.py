"""What goes into reading judgments, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from analytics.statistics import Scale

Layout = Literal["long", "rater-columns", "rater-rows"]


@dataclass(frozen=True)
class ReadOptions:
    """The options of `adequa agreement`. Whatever is left out is found in the file."""

    item: Sequence[str] = ()
    rater: str | None = None
    label: Sequence[str] = ()
    system: str | None = None
    question: str | None = None
    gold: str | None = None
    order: Sequence[str] = ()
    missing: Sequence[str] = ()
    scale: Literal["nominal", "ordinal", "interval"] | None = None
    layout: Layout | None = None
    header: bool = True
    baseline: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("item", "label", "order", "missing"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, value.split(",") if name == "order" else [value])


@dataclass(frozen=True)
class Judgments:
    frame: pd.DataFrame  # As `analyse` takes it, indexed by the file's row numbers.
    scales: dict[str, Scale]
    notes: list[str]  # How the file was read.
    simulated: bool = False
    settled: tuple[int, int] | None = None
