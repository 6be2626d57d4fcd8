"""A small network that scores each phrase from its words, its neighbours and the rest of the argument."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from inference.metrics import content_words, jaccard, tokens
from inference.targets.best.phrases import PHRASE_FEATURES, WORD_FEATURES, WORD_STATES, Phrases, stem

HIDDEN, MEANING = 48, 48
EPOCHS, BATCH, LEARNING_RATE = 3, 8, 3e-3
SHARPNESS = 8
# There are far more states than features, so each state starts with less say.
STATE_SIZE = 0.3


class Lesson(NamedTuple):
    """How like the true target each phrase is, and which words it has."""

    phrases: Phrases
    likeness: torch.Tensor
    in_target: torch.Tensor


class Standardise(nn.Module):
    """Its two vectors are parameters only so that they are stored with the others."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre, self.spread = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.ones(width))

    def fit(self, arrays: Sequence[np.ndarray]) -> None:
        rows = torch.from_numpy(np.concatenate(arrays)).float()
        self.centre.data, self.spread.data = rows.mean(0), rows.std(0, correction=0).clamp(min=0.05)

    def forward(self, rows: np.ndarray) -> torch.Tensor:
        return (torch.from_numpy(rows) - self.centre.detach()).div_(self.spread.detach())


class Scorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features, self.states = Standardise(WORD_FEATURES), Standardise(WORD_STATES)
        self.meaning = nn.Sequential(nn.Linear(WORD_STATES, MEANING), nn.Dropout(0.5))
        self.word = nn.Linear(WORD_FEATURES + MEANING, HIDDEN)
        self.with_other_uses = nn.Linear(2 * HIDDEN, HIDDEN)
        self.roles = nn.Linear(HIDDEN, 5 * HIDDEN)
        self.phrase = nn.Linear(PHRASE_FEATURES, HIDDEN)
        self.phrase_score, self.word_score = nn.Linear(HIDDEN, 1), nn.Linear(HIDDEN, 1)

    def forward(self, phrases: Phrases) -> tuple[torch.Tensor, torch.Tensor]:
        """Each phrase's log chance of being the target, and each word's log odds of being in it."""
        words = self._words(phrases)
        as_first, as_last, as_before, as_after, as_inner = self.roles(words).chunk(5, dim=1)
        first, end = torch.from_numpy(phrases.spans).T
        openings = (as_first + functional.pad(as_before, (0, 0, 1, -1))).index_select(0, first)
        closings = (as_last + functional.pad(as_after, (0, 0, -1, 1))).index_select(0, end - 1)
        totals = functional.pad(as_inner.cumsum(0), (0, 0, 1, 0))
        inner = (totals.index_select(0, end) - totals.index_select(0, first)) / (end - first)[:, None]
        hidden = (openings + closings + inner + self.phrase(torch.from_numpy(phrases.features))).relu()
        return self.phrase_score(hidden)[:, 0].log_softmax(0), self.word_score(words)[:, 0]

    def _words(self, phrases: Phrases) -> torch.Tensor:
        features = self.features(phrases.word_features)
        meaning = self.meaning(self.states(phrases.word_states).mul_(STATE_SIZE))
        words = functional.gelu(self.word(torch.cat([features, meaning], dim=1)))
        firsts: dict[str | int, int] = {}
        groups = torch.tensor(
            [firsts.setdefault(word or place, place) for place, word in enumerate(phrases.stems)]
        )
        uses = (
            torch.zeros_like(words).index_add(0, groups, words).index_select(0, groups)
            / groups.bincount()[groups, None]
        )
        return words + functional.gelu(self.with_other_uses(torch.cat([words, uses], dim=1)))

    def fit(self, lessons: Sequence[Lesson]) -> None:
        self.features.fit([lesson.phrases.word_features for lesson in lessons])
        self.states.fit([lesson.phrases.word_states[::10] for lesson in lessons])
        batches = [
            batch.tolist() for _ in range(EPOCHS) for batch in torch.randperm(len(lessons)).split(BATCH)
        ]
        optimizer = torch.optim.AdamW(self.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
        self.train()
        for batch in batches:
            optimizer.zero_grad()
            torch.stack([self._loss(lessons[place]) for place in batch]).sum().backward()
            optimizer.step()
            schedule.step()
        self.eval()

    def _loss(self, lesson: Lesson) -> torch.Tensor:
        """Most targets are no phrase of the premises, so a phrase counts by how like the target it is."""
        phrases, words = self(lesson.phrases)
        credit = (SHARPNESS * lesson.likeness).masked_fill(lesson.likeness == 0, -1e4)
        all_good, any_good = -(credit.softmax(0) * phrases).sum(), -(credit + phrases).logsumexp(0)
        word_loss = functional.binary_cross_entropy_with_logits(words, lesson.in_target)
        return lesson.likeness.max() * (all_good + any_good) / 2 + 10 * word_loss


def make_lesson(phrases: Phrases, target: str) -> Lesson:
    content, grams = content_words(target), word_grams(target)
    likeness = [
        (overlap + jaccard(word_grams(text), grams)) / 2
        if (overlap := jaccard(content_words(text), content))
        else 0.0
        for text in phrases.texts
    ]
    stems = {stem(word) for word in content}
    in_target = [float(not stems.isdisjoint(word.split())) for word in phrases.stems]
    return Lesson(phrases, torch.tensor(likeness), torch.tensor(in_target))


def word_grams(text: str) -> frozenset[str]:
    """What BLEU matches: words and pairs of words."""
    words = tokens(text)
    return frozenset([*words, *map(" ".join, pairwise(words))])
