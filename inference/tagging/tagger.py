"""Tags texts with the weights that flair trained, without flair's cost for each word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from inference.neural.base import base_weights, word_pieces
from inference.neural.encoder import Encoder
from inference.neural.weights import read_weights
from inference.words import Span, word_spans

FLAIR_PREFIX = "embeddings.model."


@dataclass(frozen=True)
class Tagged:
    """A text's words, with each one's chance of being in the target."""

    text: str
    words: list[Span]
    inside: np.ndarray

    @property
    def word_texts(self) -> list[str]:
        return [self.text[start:end] for start, end in self.words]

    @property
    def target_words(self) -> Span | None:
        """The run of words that is most likely the target, if any word is more likely inside than outside."""
        return self.likeliest_words if self._chances.max(initial=0) > 0.5 else None

    @cached_property
    def _chances(self) -> np.ndarray:
        """A mark may lie within a target, but never starts or ends one, and is not one by itself."""
        chances = self.inside.astype(float).clip(1e-6, 1 - 1e-6)
        is_word = np.array([word[0].isalnum() for word in self.word_texts], dtype=bool)
        ceiling = 0.999 * min(chances[is_word].max(initial=1e-6), 0.5)
        return np.where(is_word, chances, np.minimum(chances, ceiling))

    @property
    def likeliest_words(self) -> Span:
        totals = np.concatenate([[0.0], np.log(self._chances / (1 - self._chances)).cumsum()])
        end = int((totals[1:] - np.minimum.accumulate(totals[:-1])).argmax()) + 1
        return int(totals[:end].argmin()), end

    @property
    def target(self) -> str | None:
        words = self.target_words
        return self.phrase(*words) if words else None

    def phrase(self, first: int, end: int) -> str:
        return self.text[self.words[first][0] : self.words[end - 1][1]]


class Tagger:
    def __init__(self, file: Path, device: str = "cpu") -> None:
        weights, settings = read_weights(file)
        trained = {name.removeprefix(FLAIR_PREFIX): weight for name, weight in weights.items()}
        self.encoder = Encoder(base_weights() | trained, device)
        self.inside = _linear_head(weights) if settings["architecture"] == "transformer" else _crf_head(file)

    def tag(self, texts: Sequence[str]) -> list[Tagged]:
        """Give it one row's texts at a time: see `Encoder`."""
        spans = [word_spans(text) for text in texts]
        pieces = [
            word_pieces([text[start:end] for start, end in words])
            for text, words in zip(texts, spans, strict=True)
        ]
        states = self.encoder.states([ids for ids, _ in pieces])
        by_word = [text[firsts] for text, (_, firsts) in zip(states, pieces, strict=True)]
        return [
            Tagged(text, words, self.inside(states).numpy())
            for text, words, states in zip(texts, spans, by_word, strict=True)
        ]

    def target(self, text: str) -> str | None:
        return self.tag([text])[0].target


def _linear_head(weights: dict[str, torch.Tensor]) -> Callable[[torch.Tensor], torch.Tensor]:
    # The first tag is O.
    return lambda states: (
        1 - functional.linear(states, weights["linear.weight"], weights["linear.bias"]).softmax(1)[:, 0]
    )


def _crf_head(file: Path) -> Callable[[torch.Tensor], torch.Tensor]:
    from flair.data import Sentence

    from inference.tagging.flair_model import load_flair_tagger

    model = load_flair_tagger(file)

    @torch.no_grad()
    def inside(states: torch.Tensor) -> torch.Tensor:
        if not len(states):
            return torch.zeros(0)
        scores = model.forward(states[None], torch.tensor([len(states)]))
        [tags], _ = model.viterbi_decoder.decode(scores, False, [Sentence(["word"] * len(states))])
        return torch.tensor([(1 - score) / 2 if tag == "O" else (1 + score) / 2 for tag, score in tags])

    return inside
