"""Trains and tests every warrant system on the ARCT corpus, and writes the paper's table beside ours."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inference.corpora import plain_rows
from inference.corpora.locate import locate
from inference.errors import ModelError
from inference.files import write_whole
from inference.reproduction.markdown import accuracy_cell, markdown_table
from inference.warrants.best import train_best
from inference.warrants.choices import Corpus, read_corpus
from inference.warrants.paper import train_variants
from inference.warrants.training import mark_systems
from inference.warrants.variants import VARIANTS

HOW_TO_GET = (
    "Put these in one folder: train.tsv, dev.tsv and test.tsv, which are the labelled splits from "
    "https://github.com/UKPLab/argument-reasoning-comprehension-task, and train-adv-negated.csv and "
    "test-adv-negated.csv from https://github.com/IKMLab/arct2."
)
FILES = ("train.tsv", "train-adv-negated.csv", "dev.tsv", "test.tsv", "test-adv-negated.csv")
HEADER = ("System", "Method", "Paper, dev", "Dev", "Paper, test", "Test", "Adversarial test")
NOTE = (
    "Accuracy, with a 95% bootstrap interval over debates. W is a warrant, W' its words that the other "
    "lacks, R the reason and C the claim. all-MiniLM-L6-v2 stands in for skip-thought vectors. "
    "The dev split picks each SVM's kernel, so the SVMs' dev figures are optimistic."
)


def reproduce(corpus: Path, out: Path, *, device: str) -> Path:
    """Returns the table's file. A second run into the same folder reuses the entailment model's work."""
    if not corpus.is_dir():
        raise ModelError(f"{corpus} is not a folder. {HOW_TO_GET}")
    training, with_negated, *scored = (read_split(locate(corpus, name, HOW_TO_GET)) for name in FILES)
    models = out / "models"
    train_best(with_negated, models, device, from_shipped=False)
    train_variants(training, scored[0], models, device)
    rows = [_row(name, marks, scored) for name, marks in mark_systems(scored, models, device).items()]
    table = out / "warrants.md"
    write_whole(table, f"{markdown_table(HEADER, rows)}\n\n{NOTE}\n".encode())
    return table


def read_split(file: Path) -> Corpus:
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            records = list(csv.DictReader(lines, delimiter="\t"))
    except (UnicodeDecodeError, csv.Error) as error:
        raise ModelError(f"{file} is not a tab-separated UTF-8 file ({error}). {HOW_TO_GET}") from error
    if not records:
        raise ModelError(f"{file} has no rows. {HOW_TO_GET}")
    return read_corpus(plain_rows(records), str(file))


def _row(name: str, marks: Sequence[np.ndarray], corpora: Sequence[Corpus]) -> list[str]:
    dev, *tests = (accuracy_cell(right, corpus.debates) for right, corpus in zip(marks, corpora, strict=True))
    if variant := VARIANTS.get(name):
        paper_dev, paper_test = f"{variant.paper_validation:.3f}", f"{variant.paper_test:.3f}"
        return [f"`{name}`", variant.summary, paper_dev, dev, paper_test, *tests]
    return [f"`{name}`", "Linear head on an entailment model", "", dev, "", *tests]
