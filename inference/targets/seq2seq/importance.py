"""Importance sampling (Wang and Ling, 2016): which five premises the generator reads."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LinearRegression

from inference.metrics import content_words
from inference.targets.arguments import Argument, Example
from inference.targets.sentiment import sentiment_counts

PREMISES_READ = 5


def fit_importance(examples: Sequence[Example]) -> list[float]:
    """Coefficients that predict the share of a premise's words that the conclusion has too."""
    shares = [
        len(words & content_words(example.conclusion)) / max(len(words), 1)
        for example in examples
        for words in _premise_words(example.argument)
    ]
    features = np.concatenate([_features(example.argument) for example in examples])
    return LinearRegression(fit_intercept=False).fit(features, shares).coef_.tolist()


def importance(argument: Argument, coefficients: Sequence[float]) -> np.ndarray:
    return (_features(argument) @ coefficients).clip(min=1e-3)


def most_important(scores: np.ndarray) -> list[int]:
    return np.argsort(-scores, kind="stable")[:PREMISES_READ].tolist()


def sample_important(scores: np.ndarray, random: np.random.Generator) -> list[int]:
    """Training draws other premises in each epoch, and gives them in order of importance."""
    drawn = random.choice(
        len(scores), min(PREMISES_READ, len(scores)), replace=False, p=scores / scores.sum()
    )
    return sorted(drawn.tolist(), key=lambda place: -scores[place])


def _premise_words(argument: Argument) -> list[frozenset[str]]:
    return [content_words(text) for text in argument.premise_texts]


def _features(argument: Argument) -> np.ndarray:
    word_sets = _premise_words(argument)
    counts = Counter(word for words in word_sets for word in words)
    features = []
    for text, words in zip(argument.premise_texts, word_sets, strict=True):
        spread = [counts[word] / len(word_sets) for word in words] or [0.0]
        capitals = sum(word.istitle() for word in text.split()[1:])
        features.append([1, len(words), np.mean(spread), max(spread), capitals, *sentiment_counts(text)])
    return np.array(features)
