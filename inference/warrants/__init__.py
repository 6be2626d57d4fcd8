"""Systems that choose which of two warrants lets a reason support a claim."""

from pathlib import Path

from inference.prediction import System
from inference.warrants.variants import VARIANTS

BEST = "warrant-best"
NAMES = {
    BEST: "The warrant with which an entailment model finds that the reason supports the claim",
    **{name: f"The warrant chosen by: {variant.summary}" for name, variant in VARIANTS.items()},
}


def load(name: str, *, folder: Path | None, device: str) -> System:
    if name == BEST:
        from inference.warrants.best import EntailmentChooser

        return EntailmentChooser.load(folder, device)
    from inference.warrants.paper import VectorChooser

    return VectorChooser.load(name, folder, device)
