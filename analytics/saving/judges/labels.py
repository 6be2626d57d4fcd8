"""Checking a model's answers against the study's questions, and storing them."""

from collections.abc import Mapping, Sequence

from analytics.saving.models import Judge, ModelLabel
from analytics.statistics.scale import label_key
from annotations import sql
from annotations.answers import MAX_REASON, Answer

# Raters wait for the study's lock, so it is held for this many labels at a time.
LABELS_PER_TRANSACTION = 500


def option_meant(typed: object, captions: Mapping[str, str]) -> str | None:
    """The option with this value or caption, whatever its case and spacing; `3.0` is `3`."""
    key = label_key(typed)
    by_value = (value for value in captions if label_key(value) == key)
    by_caption = (value for value, caption in captions.items() if label_key(caption) == key)
    return next(by_value, None) or next(by_caption, None)


def store_labels(judge: Judge, answers: Sequence[tuple[int, Answer]]) -> None:
    """`answers` has each one's task. A label that is already stored stays, so a repeat changes nothing."""
    for start in range(0, len(answers), LABELS_PER_TRANSACTION):
        labels = [
            ModelLabel(judge=judge, task_id=task, question=question, label=label, reason=storable(reason))
            for task, (question, label, reason) in answers[start : start + LABELS_PER_TRANSACTION]
        ]
        with sql.changing(judge.study):
            if not Judge.objects.filter(pk=judge.pk).exists():
                return
            ModelLabel.objects.bulk_create(labels, ignore_conflicts=True)


def storable(reason: str) -> str:
    """JSON can spell NUL and half a surrogate pair, which a database refuses."""
    return reason[:MAX_REASON].replace("\0", "").encode(errors="replace").decode()
