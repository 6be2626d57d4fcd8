from collections.abc import Mapping, Sequence
from typing import Literal

from annotations.questions.base import Line, Order, Question

POINTS = [str(point) for point in range(101)]


class Slider(Question):
    """A whole number from 0 to 100."""

    kind: Literal["slider"] = "slider"
    low: Line = "Worst"
    high: Line = "Best"
    standardise: bool = True

    problem = "give_number"

    def read(self, form: Mapping[str, str], order: Order) -> str | None:
        typed = form.get(self.name, "").strip()
        point = typed.lstrip("0") or typed[:1]
        return point if point in POINTS else None

    def possible_answers(self, outputs: int) -> Sequence[str]:
        return POINTS

    def accepts(self, label: str, accepted: Sequence[str]) -> bool:
        return min(map(int, accepted)) <= int(label) <= max(map(int, accepted))

    def score(self, label: str) -> float:
        return float(label)
