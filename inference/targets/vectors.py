"""How targets become vectors for `average` and `embedding`: by the base encoder or by word vectors."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from inference.errors import ModelError
from inference.metrics import tokens
from inference.neural.encoder import embed
from inference.targets.arguments import Argument

MAX_WORD_VECTORS = 200_000


class Vectors:
    def __init__(self, file: str | None, device: str) -> None:
        self.file, self.device = file, device

    def of_texts(self, texts: Sequence[str]) -> np.ndarray:
        if not self.file:
            return embed(texts, self.device)
        words = _read_word_vectors(Path(self.file))
        zero = np.zeros_like(next(iter(words.values())))
        return normalize(
            [sum((words.get(token, zero) for token in tokens(text)), zero) for text in texts]
        ).astype(np.float32)

    def of_premise_targets(self, argument: Argument) -> np.ndarray:
        return self.of_texts(argument.target_texts) if self.file else argument.target_vectors


@cache
def _read_word_vectors(file: Path) -> dict[str, np.ndarray]:
    """FastText's or GloVe's text format, in which the commonest words come first."""
    words: dict[str, np.ndarray] = {}
    try:
        with file.open(encoding="utf-8") as lines:
            for line in islice(lines, MAX_WORD_VECTORS):
                word, *numbers = line.rstrip().split(" ")
                if len(numbers) > 1:
                    words.setdefault(word.lower(), np.array(numbers, dtype=np.float32))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{file} cannot be read as word vectors in text form, such as a .vec file: {error}"
        ) from error
    if len({len(vector) for vector in words.values()}) != 1:
        raise ModelError(f"{file}: each line must hold a word and the same count of numbers.")
    return words
