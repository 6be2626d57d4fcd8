"""Dawid–Skene beside crowd-kit's: accuracy on files with gold labels, and speed on a million judgments.

pip install crowd-kit; python -m benchmarks.statistics.dawid_skene [--data FOLDER]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from analytics.statistics import task_labels
from analytics.statistics.agreement.dawid_skene import dawid_skene
from analytics.statistics.judgments import by_question
from benchmarks.statistics.real_judgments import entailment, weather
from benchmarks.statistics.simulated_raters import print_header, print_row

ITERATIONS = 20
THEIR_NAMES = {"item": "task", "rater": "worker"}


def accuracy(folder: Path) -> None:
    print_header("File", "Adequa", "crowd-kit")
    for read in (entailment, weather):
        frame, scale = read(folder)
        gold = frame.groupby("item")["answer"].first()
        ours = task_labels(frame, scales=scale).set_index("item")["dawid_skene"].astype(int)
        theirs = DawidSkene().fit_predict(frame.rename(columns=THEIR_NAMES))
        print_row(read.__name__, *(f"{(labels[gold.index] == gold).mean():.4f}" for labels in (ours, theirs)))


def crowd(labels: int, rng: np.random.Generator, items: int = 200_000, raters: int = 2_000) -> pd.DataFrame:
    item = np.repeat(np.arange(items), 5)
    rater = (rng.integers(raters, size=items)[item] + np.tile(np.arange(5) * 7, items)) % raters
    right = rng.random(len(item)) < rng.uniform(0.3, 0.9, raters)[rater]
    label = np.where(right, rng.integers(labels, size=items)[item], rng.integers(labels, size=len(item)))
    return pd.DataFrame({"item": item, "rater": rater, "label": label})


def speed() -> None:
    print_header("Labels", "Adequa (CPU s)", "crowd-kit (CPU s)", "Ratio")
    for labels in (2, 5):
        frame, start = crowd(labels, np.random.default_rng(0)), time.process_time()
        ((_, coded),) = by_question(frame, None)
        fit = dawid_skene(coded, max_iterations=ITERATIONS, tolerance=0)
        ours, start = time.process_time() - start, time.process_time()
        peer = DawidSkene(n_iter=ITERATIONS, tol=-np.inf).fit(frame.rename(columns=THEIR_NAMES))
        theirs = time.process_time() - start
        assert fit.iterations == len(peer.loss_history_) == ITERATIONS
        print_row(labels, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    if folder := parser.parse_args().data:
        accuracy(folder)
    speed()
