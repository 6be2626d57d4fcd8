"""The kinds of question."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from annotations.questions.choice import Choice
from annotations.questions.comparisons import BestWorst, Preference, Ranking
from annotations.questions.slider import Slider


def choice_by_default(question: Any) -> Any:
    return {"kind": "choice", **question} if isinstance(question, dict) else question


AnyQuestion = Annotated[
    Choice | Slider | Preference | Ranking | BestWorst,
    Field(discriminator="kind"),
    BeforeValidator(choice_by_default),
]

__all__ = ["AnyQuestion", "BestWorst", "Choice", "Preference", "Ranking", "Slider"]
