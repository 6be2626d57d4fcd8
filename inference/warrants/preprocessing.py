"""The preprocessing of Brassard et al. (2018), section 3.1."""

import re

from inference.words import split_words

# The stop of an initial ("U.S. Senate") or a title ends no sentence.
SENTENCE_END = re.compile(r"(?<!\b[A-Za-z])(?<!\b[MD][rs])(?<!\bMrs)(?<!\bSt)(?<!\bvs)[.!?]+\s+(?=[A-Z])")
KEEPS_CAPITAL = re.compile(r"I\b|\w+[A-Z]|[A-Z]\.")


def merge_sentences(text: str) -> str:
    """One sentence from several, joined by "and", so that the encoder gives one vector for one thought."""
    first, *others = SENTENCE_END.split(text)
    return " and ".join([first, *(_carry_on(sentence) for sentence in others)])


def own_words(warrant: str, other: str) -> str:
    """The words of a warrant that the other lacks, in their order. It is empty where there is none."""
    shared = set(split_words(other.lower()))
    return " ".join(word for word in split_words(warrant) if word[0].isalnum() and word.lower() not in shared)


def _carry_on(sentence: str) -> str:
    sentence = sentence.removeprefix("And ")
    return sentence if KEEPS_CAPITAL.match(sentence) else sentence[:1].lower() + sentence[1:]
