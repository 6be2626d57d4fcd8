"""How well predicted spans match the targets that people marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.corpora.claim_stance import Claim
from inference.tagging.tagger import Tagger
from inference.words import Span


@dataclass(frozen=True)
class TaggerScores:
    token_f1: float
    span_f1: float


def score_tagger(tagger: Tagger, claims: Sequence[Claim]) -> TaggerScores:
    return score_spans([tagger.tag([claim.text])[0].target_words for claim in claims], claims)


def score_spans(predicted: Sequence[Span | None], claims: Sequence[Claim]) -> TaggerScores:
    """Micro F1 over the words inside targets, and over whole targets."""
    found = {(number, span) for number, span in enumerate(predicted) if span}
    true = {(number, span) for number, claim in enumerate(claims) if (span := claim.target_words)}
    return TaggerScores(token_f1=_f1(_words(found), _words(true)), span_f1=_f1(found, true))


def _words(spans: set[tuple[int, Span]]) -> set[tuple[int, int]]:
    return {(number, word) for number, span in spans for word in range(*span)}


def _f1(found: set, true: set) -> float:
    return 2 * len(found & true) / (len(found) + len(true) or 1)
