"""Counts, lists and verdicts in words. It loads no library, so pages and the statistics can both use it."""

from collections.abc import Iterable

VERDICTS = {
    "decided": "decided",
    "too_small": "too small to matter",
    "continue": "open",
    "undecided": "undecided",
}


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,}–{high:,}"


def listing(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
