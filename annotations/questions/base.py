"""What every kind of question provides."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]*$")]
Line = Annotated[Text, StringConstraints(min_length=1, max_length=300)]
# The positions of a task's outputs, in the order in which one rater sees them.
Order = Sequence[int]


class RadioGroup(NamedTuple):
    field: str
    legend: str
    captions: Mapping[str, str]


class Section(BaseModel):
    """A part of a study file. A misspelt key is an error, never silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Question(Section):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")
    prompt: Text = ""
    reason: Literal["required", "optional", "none"] = "none"

    compares: ClassVar[bool] = False
    problem: ClassVar[str] = "choose_one"  # The phrase that a rater reads when `read` finds no answer.

    def read(self, form: Mapping[str, str], order: Order) -> str | None:
        """The label to store, or None if the form holds no valid answer."""
        raise NotImplementedError

    def groups(self, names: Mapping[str, str], words: Mapping[str, str]) -> list[RadioGroup]:
        """Its radio buttons. `names` maps each output's letter to its heading."""
        return []

    def fill(self, label: str, order: Order) -> dict[str, str]:
        """The form that gives `label`: the inverse of `read`."""
        return {self.name: label}

    def possible_answers(self, outputs: int) -> Sequence[str]:
        """What a practice or check task may list under `accept`."""
        raise NotImplementedError

    def accepts(self, label: str, accepted: Sequence[str]) -> bool:
        return label in accepted

    def score(self, label: str) -> float | None:
        """The label as a number, higher being better, where the scale has an order."""
        return None
