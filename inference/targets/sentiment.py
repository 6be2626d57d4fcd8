from collections import Counter
from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from inference.metrics import tokens


def sentiment_counts(text: str) -> tuple[int, int, int]:
    """The numbers of positive, negative and neutral words, by VADER's lexicon (Hutto and Gilbert, 2014)."""
    valences = [_lexicon().get(token, 0.0) for token in tokens(text)]
    signs = Counter((valence > 0) - (valence < 0) for valence in valences)
    return signs[1], signs[-1], signs[0]


@cache
def _lexicon() -> dict[str, float]:
    return SentimentIntensityAnalyzer().lexicon
