"""Gives every system's targets one form, so that capitals and stray marks do not give a system away."""

import re

from inference.words import WORD

PAIRS = (("(", ")"), ("[", "]"), ("“", "”"), ('"', '"'))
EDGE_MARKS = " .,;:!?-–—‘’'"


def present(target: str, premises: str) -> str:
    """The target with the premises' use of capitals, no loose punctuation, and a first capital."""
    spellings = _spellings(premises)
    text = WORD.sub(lambda word: _respell(word[0], spellings), _trim(" ".join(target.split())))
    # A word such as iPhone stays as it is.
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _trim(target: str) -> str:
    text = target
    for opening, closing in PAIRS:
        if text.count(opening) != text.count(closing) or (opening == closing and text.count(opening) % 2):
            text = text.replace(opening, "").replace(closing, "")
    return " ".join(text.strip(EDGE_MARKS).split()) or target


def _spellings(premises: str) -> dict[str, list[str]]:
    """Each word's spellings inside a sentence, where a capital means something."""
    spellings: dict[str, list[str]] = {}
    for sentence in re.split(r"\n|(?<=[.!?:])\s", premises):
        for place, word in enumerate(WORD.findall(sentence)):
            if place or not word.istitle():
                spellings.setdefault(word.lower(), []).append(word)
    return spellings


def _respell(word: str, spellings: dict[str, list[str]]) -> str:
    known = spellings.get(word.lower(), [word])
    # An acronym is not the word of the same letters: US, WHO.
    return word if word in known or (word.isupper() and len(word) > 1) else known[0]
