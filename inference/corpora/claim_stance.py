"""IBM's claim-stance corpus (Bar-Haim et al., 2017), in which people marked the target of each claim."""

import csv
from dataclasses import dataclass
from pathlib import Path

from inference.corpora.locate import locate
from inference.errors import ModelError
from inference.words import Span, word_spans

HOW_TO_GET = (
    "Download and unzip "
    "https://research.ibm.com/haifa/dept/vst/files/IBM_Debater_(R)_CS_EACL-2017.v1.zip (CC BY-SA 3.0)."
)


@dataclass(frozen=True)
class Claim:
    text: str
    start: int
    end: int
    topic: str
    split: str
    topic_target: str = ""
    sentiment: int = 0
    relation: int = 0

    @property
    def target(self) -> str:
        return self.text[self.start : self.end]

    @property
    def target_words(self) -> Span | None:
        words = enumerate(word_spans(self.text))
        inside = [number for number, (start, end) in words if start < self.end and end > self.start]
        return (inside[0], inside[-1] + 1) if inside else None


def read_claims(path: Path) -> list[Claim]:
    """The claims that have a target, from the corpus's CSV file or a folder that holds it."""
    file = locate(path, "claim_stance_dataset_v1.csv", HOW_TO_GET)
    with file.open(encoding="utf-8-sig", newline="") as lines:
        reader = csv.DictReader(lines)
        try:
            return [_claim(record) for record in reader if record["claims.claimTarget.text"]]
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise ModelError(
                f"{file}, row {reader.line_num}: this is not the claim-stance corpus ({error}). {HOW_TO_GET}"
            ) from error


def _claim(record: dict[str, str]) -> Claim:
    return Claim(
        text=record["claims.claimCorrectedText"],
        start=int(record["claims.claimTarget.span.start"]),
        end=int(record["claims.claimTarget.span.end"]),
        topic=record["topicId"],
        split=record["split"],
        topic_target=record["topicTarget"],
        sentiment=int(record["claims.claimSentiment"]),
        relation=int(record["claims.targetsRelation"]),
    )
