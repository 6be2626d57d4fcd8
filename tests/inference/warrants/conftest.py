import pytest


@pytest.fixture
def tiny_best(monkeypatch, tiny_checkpoint):
    monkeypatch.setattr("inference.warrants.best.CHECKPOINT", tiny_checkpoint)


@pytest.fixture
def easy_rows():
    """The right warrant always says "helps", and the wrong one "harms"."""
    topics = ["Tea", "Rain", "Music", "Sport", "Travel", "Sleep", "Art"]
    return [
        {
            "claim": f"{topic} is good",
            "reason": f"{topic} changes us.",
            f"warrant{label}": "change helps",
            f"warrant{1 - label}": "change harms",
            "label": label,
            "debate": topic,
        }
        for topic in topics
        for label in (0, 1)
    ]
