"""What shared tasks and settled majorities save, on the paper's study and on real judgment files.

python -m benchmarks.statistics.settling [--idebate FILE] [--data FOLDER] [--studies 100]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.statistics import analyse
from analytics.statistics.saving.settling import replay
from benchmarks.statistics import real_judgments as real
from benchmarks.statistics.simulated_raters import Population, print_header, print_row
from inference.corpora.idebate import read_idebate
from inference.systems import load_system

SOURCES = 100
SYSTEMS = (
    "seq2seq-targets",
    "ranking",
    "embedding",
    "embedding-optimistic",
    "hybrid",
    "hybrid-optimistic",
    "ground-truth",
)


def majority_tables(question: dict) -> dict:
    return {
        row.get("system"): row["majority"] | {"unanimous": None} for row in (question, *question["systems"])
    }


def shared_tasks(idebate: Path, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each task of the paper's study: its source, and the systems that gave its output."""
    rows = [row for row in read_idebate(idebate) if row["split"] == "test"]
    rows = [rows[number] for number in rng.permutation(len(rows))[: SOURCES * 5 // 4]]
    outputs = pd.DataFrame({name: [p.output for p in load_system(name).predict(rows)] for name in SYSTEMS})
    # An argument for which some system has no output is replaced, as in a study.
    outputs = outputs.dropna().head(SOURCES).reset_index(drop=True).rename_axis("source").reset_index()
    assert len(outputs) == SOURCES
    table = outputs.melt("source", var_name="system", value_name="output")
    tasks = table.groupby(["source", "output"], as_index=False)["system"].agg("|".join)
    return tasks.assign(slot=tasks.groupby("source").cumcount())


def settled(tasks: pd.DataFrame, studies: int, rng: np.random.Generator) -> None:
    """Draw all five answers for each task, and then replay them."""
    runs = []
    population = Population((0,) * (tasks["slot"].max() + 1), SOURCES, 35, 5, "apart")
    for _ in range(studies):
        drawn = pd.DataFrame(population.ratings(rng)).rename(columns={"system": "slot"})
        # In the order of arrival, which has nothing to do with the answers.
        full = drawn.merge(tasks[["source", "slot", "system"]]).sample(frac=1, random_state=rng)
        bought = replay(full)
        whole, stopped, naive = (
            analyse(frame, settled=rule)["questions"][0]
            for frame, rule in ((full, None), (bought, (3, 5)), (bought, None))
        )
        same = majority_tables(stopped) == majority_tables(whole)
        runs.append([len(bought), same, *(q["fleiss_kappa"]["value"] for q in (whole, stopped, naive))])
    bought_mean, same, *kappas = np.mean(runs, axis=0)
    print_header("Every output", "Shared tasks", "Settled too", "Most in a study", "Same majority table")
    print_row(
        5 * SOURCES * len(SYSTEMS),
        5 * len(tasks),
        f"{bought_mean:.0f}",
        max(run[0] for run in runs),
        f"{same:.0%}",
    )
    print_header("Kappa on all five", "On the first three", "On all that were bought")
    print_row(*(f"{kappa:.3f}" for kappa in kappas))


def settled_real(folder: Path) -> None:
    files = {
        "Paraphrase": real.formality,
        "Summary coherence": real.coherence(stray=False),
        "E2E informativeness": real.e2e("informativeness"),
        "E2E naturalness": real.e2e("naturalness"),
        "E2E quality": real.e2e("quality"),
        "Story coherence": real.stories,
        "LEOKA, suspect": real.taxonomy("Suspect"),
        "Definition fluency": real.fluency,
        "Entailment": real.entailment,
        "Weather sentiment": real.weather,
    }
    print_header("File", "Raters a task", "Judgments", "Bought", "Saved")
    for name, read in files.items():
        frame, scale = read(folder)
        (whole,), bought = analyse(frame, scales=scale)["questions"], len(replay(frame, scales=scale))
        sizes = "–".join(map(str, sorted(set(whole["raters_per_item"]))))
        print_row(name, sizes, whole["judgments"], bought, f"{1 - bought / whole['judgments']:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idebate", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--studies", type=int, default=100)
    options, generator = parser.parse_args(), np.random.default_rng(0)
    if options.idebate:
        settled(shared_tasks(options.idebate, generator), options.studies, generator)
    if options.data:
        settled_real(options.data)
