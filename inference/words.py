"""The one way in which text is cut into words for the models."""

import re
from itertools import islice

# A word keeps its inner hyphens and apostrophes, so that no target starts or ends inside one.
WORD = re.compile(r"\w+(?:(?:[-'’]|(?<=\d)[.,](?=\d))\w+)*|\S")
MAX_WORDS = 200

Span = tuple[int, int]


def word_spans(text: str) -> list[Span]:
    """The character offsets of a text's first MAX_WORDS words and marks."""
    return [match.span() for match in islice(WORD.finditer(text), MAX_WORDS)]


def split_words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]
