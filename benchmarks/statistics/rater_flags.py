"""How often the flags catch simulated spammers and honest raters, and what they do on real files.

python -m benchmarks.statistics.rater_flags [--studies 100] [--data FOLDER]
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.statistics import Scale, analyse
from analytics.statistics.rater_flags import flag_raters
from benchmarks.statistics.real_judgments import entailment, weather
from benchmarks.statistics.simulated_raters import THREE_POINTS, print_header, print_row

RATERS, BATCH, PER_TASK = 175, 20, 5
SPAMMERS = ["random, hasty", "constant, hasty", "random, disguised", "constant, disguised"]
# The second scale gives its top label 85% of the answers.
CUTS = {"even": THREE_POINTS, "skewed": (-1.65, -1.04)}
SCALE = Scale("ordinal", (1, 2, 3))


def crowd(
    cuts: tuple[float, ...], seen: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, dict, np.ndarray]:
    """Judgments, check results and each rater's kind. One rater in five is a spammer."""
    kind = rng.choice(["honest", *SPAMMERS], RATERS, p=[0.8, 0.05, 0.05, 0.05, 0.05])
    rater = np.concatenate([rng.permutation(RATERS) for _ in range(BATCH)])
    item = np.arange(len(rater)) // PER_TASK
    noise, leniency = rng.lognormal(np.log(0.445), 0.3, RATERS), rng.normal(0, 0.25, RATERS)
    latent = rng.normal(0, 0.82, item[-1] + 1)[item] + leniency[rater] + rng.normal(0, noise[rater])
    random, constant, hasty = (np.char.find(kind, word) >= 0 for word in ("random", "constant", "hasty"))
    label = np.where(random[rater], rng.integers(3, size=len(rater)), np.searchsorted(cuts, latent))
    label = np.where(constant[rater], rng.integers(3, size=RATERS)[rater], label)
    pace = np.where(hasty, rng.lognormal(np.log(4), 0.4, RATERS), rng.lognormal(np.log(25), 0.4, RATERS))
    # Honest people too fall back on a stock phrase for each label, some of them half of the time.
    stock = rng.random(len(rater)) < np.where(hasty, 0.95, rng.uniform(0, 0.5, RATERS))[rater]
    frame = pd.DataFrame({"item": item, "rater": rater, "label": label + 1})
    frame["seconds"] = pace[rater] * rng.lognormal(0, 0.5, len(rater))
    frame["reason"] = np.where(stock, -1 - label, frame.index).astype(str)
    passed = rng.binomial(seen, np.where(kind == "honest", rng.beta(19, 1, RATERS), 1 / 3))
    return frame, {str(number): (int(count), seen) for number, count in enumerate(passed)}, kind


def simulate(cuts: tuple[float, ...], seen: int, studies: int, rng: np.random.Generator) -> pd.Series:
    """The share of each kind of rater that is flagged, and the honest raters' kappa."""
    flagged, kinds, kappas = [], [], []
    for _ in range(studies):
        frame, checks, kind = crowd(cuts, seen, rng)
        rows = flag_raters(frame, checks=checks, scales=SCALE)
        flagged += [row["flagged"] for row in rows]
        kinds += [kind[int(row["rater"])] for row in rows]
        honest = frame[kind[frame["rater"]] == "honest"]
        kappas.append(analyse(honest, scales=SCALE)["questions"][0]["fleiss_kappa"]["value"])
    shares = pd.Series(flagged).groupby(kinds).mean()
    return pd.concat([shares, pd.Series({"spammers": shares[SPAMMERS].mean(), "kappa": np.mean(kappas)})])


def real_files(folder: Path) -> None:
    """The gold labels are never shown to the flags; they only say afterwards who was accurate."""
    print_header("File", "Gold accuracy of the rater", "Raters", "Flagged", "Their judgments flagged")
    for name, read in (("Entailment", entailment), ("Weather sentiment", weather)):
        frame, scale = read(folder)
        flags = {row["rater"]: row["flagged"] for row in flag_raters(frame, scales=scale)}
        raters = (frame["label"] == frame["answer"]).groupby(frame["rater"].astype(str)).agg(["mean", "size"])
        raters = raters[raters["size"] >= 10].assign(flagged=pd.Series(flags))
        bands = pd.cut(
            raters["mean"],
            [0, 0.4, 0.6, 0.75, 1.01],
            right=False,
            labels=["under 40%", "40–60%", "60–75%", "75% or more"],
        )
        for band, group in raters.groupby(bands, observed=True):
            work = group["size"][group["flagged"]].sum() / group["size"].sum()
            print_row(name, band, len(group), group["flagged"].sum(), f"{work:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    rng, columns = np.random.default_rng(options.seed), ["honest", "spammers", *SPAMMERS]
    print_header("Scale", "Check items", "Honest kappa", *map(str.capitalize, columns))
    for scale, seen in product(CUTS, (0, 2, 4)):
        shares = simulate(CUTS[scale], seen, options.studies, rng)
        print_row(
            scale, seen, f"{shares['kappa']:.2f}", *(f"{100 * shares[column]:.1f}" for column in columns)
        )
    if options.data:
        real_files(options.data)


if __name__ == "__main__":
    main()
