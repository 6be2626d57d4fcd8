"""Words a target and a stance as one sentence.

Every frame has a modal verb, so none has to know whether the target is singular or plural.
"""

import re
from collections.abc import Sequence

MODALS = "can|cannot|could|might|must|shall|should|would"
FINITE_VERB = re.compile(rf"\b(?:is|are|was|were|has|have|does|did|{MODALS})(?:n['’]t)?\b")
INFINITIVE = re.compile(r"[Tt]o (?!(?:the|an?|this|these|their|its|some|all) )[a-z]")
RELATIVE = re.compile(r"\b(?:that|which|who|whose|where|when|to)\b")
# A target that was cut out of a sentence may begin or end in the middle of a phrase.
LOOSE_START = re.compile(r"^(?:(?:and|or|but|of|that|because|however|thus|therefore),? )+", re.IGNORECASE)
LOOSE_END = re.compile(r"(?:,? (?:the|a|an|and|or|but|of|to|for|from|with|by|at|as|that|which|who|is|are))+$")


def phrase_conclusion(target: str, premises: Sequence[str], *, in_favour: bool) -> str:
    words = LOOSE_END.sub("", LOOSE_START.sub("", " ".join(target.split())))
    if INFINITIVE.match(words) or _is_action(words, premises):
        action = (words[0].lower() + words[1:]).removeprefix("to ")
        return f"We should {'' if in_favour else 'not '}{action}."
    # A word such as iPhone stays as it is.
    subject = words[0].upper() + words[1:] if words.split()[0].islower() else words
    if _is_statement(words):
        return f"The view “{subject}” should be {'accepted' if in_favour else 'rejected'}."
    return f"{subject} should be {'supported' if in_favour else 'opposed'}."


def _is_action(target: str, premises: Sequence[str]) -> bool:
    """What follows a modal verb starts with a verb, except in a question."""
    after_modal = re.compile(rf"\b(?:{MODALS})(?: not)? (?i:{re.escape(target)})\b")
    return any(after_modal.search(premise) for premise in premises if "?" not in premise)


def _is_statement(target: str) -> bool:
    """A verb after "that" or "to" is part of a noun phrase: "the right to have children"."""
    return bool(FINITE_VERB.search(RELATIVE.split(target)[0]))
