"""The eight rows of Table 1 in Brassard, Kuculo, Boltužić and Šnajder (SemEval 2018)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """In `features`, W is a warrant, W' its words that the other lacks, R the reason and C the claim."""

    classifier: str
    features: tuple[str, ...]
    paper_validation: float
    paper_test: float

    @property
    def summary(self) -> str:
        return f"{self.classifier} on {', '.join(self.features)}"


VARIANTS = {
    "warrant-adaboost": Variant("AdaBoost", ("W'0", "W'1", "R", "C"), 0.614, 0.520),
    "warrant-forest": Variant("Random forest", ("W'0", "W'1", "R", "C"), 0.623, 0.498),
    "warrant-gaussian-process": Variant("Gaussian process", ("W'0", "W'1", "R", "C"), 0.642, 0.547),
    "warrant-svm-whole": Variant("SVM", ("W0", "W1", "R", "C"), 0.630, 0.538),
    "warrant-svm-words": Variant("SVM", ("W'0", "W'1", "R", "C"), 0.642, 0.536),
    "warrant-svm-whole-difference": Variant("SVM", ("W0 - W1", "R"), 0.661, 0.570),
    "warrant-svm-claim": Variant("SVM", ("W'0 - W'1", "R", "C"), 0.665, 0.561),
    "warrant-svm": Variant("SVM", ("W'0 - W'1", "R"), 0.687, 0.552),
}
