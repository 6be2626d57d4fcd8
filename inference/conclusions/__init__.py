"""Whole conclusions: a target, the premises' stance towards it, and a sentence that states both."""

from pathlib import Path

from inference.prediction import System

NAMES = {"conclusion": "A whole conclusion, from the target that best infers and the premises' stance on it"}


def load(name: str, *, folder: Path | None, device: str) -> System:
    from inference.conclusions.system import ConclusionWriter

    return ConclusionWriter.load(folder, device)
