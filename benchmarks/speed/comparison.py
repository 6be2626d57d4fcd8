"""Adequa, Label Studio and Potato on the same study, one after another."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.processes import megabytes
from benchmarks.speed.load import Load, apply_load
from benchmarks.speed.tools.adequa import Adequa
from benchmarks.speed.tools.label_studio import LabelStudio
from benchmarks.speed.tools.potato import Potato

SMALL, LARGE = 700, 70_000
Tool = Adequa | Potato | LabelStudio


@dataclass(frozen=True)
class Figures:
    small: Load
    large: Load
    import_seconds: float
    export_seconds: float
    megabytes: float


# Each measure as a cost, so that a ratio above 1 is in Adequa's favour.
COSTS: dict[str, Callable[[Figures], float]] = {
    f"Judgments a second, {SMALL:,} tasks": lambda figures: 1 / figures.small.rate,
    f"Judgments a second, {LARGE:,} tasks": lambda figures: 1 / figures.large.rate,
    f"Server CPU a judgment, {SMALL:,} tasks": lambda figures: figures.small.cost,
    f"Server CPU a judgment, {LARGE:,} tasks": lambda figures: figures.large.cost,
    "Import": lambda figures: figures.import_seconds,
    "Export": lambda figures: figures.export_seconds,
    "Web server memory": lambda figures: figures.megabytes,
}


def peers(folder: Path) -> None:
    """Judgments a second, import, export and memory, beside Label Studio and Potato."""
    figures = {}
    for kind in (Adequa, Potato, LabelStudio):
        print(kind.name)
        with kind(folder / kind.__name__) as tool:
            figures[kind.name] = measure(tool)
    ours = figures.pop(Adequa.name)
    for name, cost in COSTS.items():
        ratios = [f"{cost(theirs) / cost(ours):.1f}× better than {peer}" for peer, theirs in figures.items()]
        print(f"{name}: {', '.join(ratios)}")


def measure(tool: Tool) -> Figures:
    loads = []
    for tasks in (SMALL, LARGE):
        tool.prepare(tasks)
        import_seconds = tool.import_study()
        loads.append(apply_load(tool))
        memory = megabytes(tool.web)
        print(f"  {tasks:,} tasks: import {import_seconds:.2f} s; web server {memory:.0f} MB; {loads[-1]}")
    if isinstance(tool, Adequa):
        print("  Workers:", " and ".join(f"{megabytes(each):.0f} MB" for each in tool.children("worker")))
    return Figures(loads[0], loads[1], import_seconds, time_export(tool), memory)


def time_export(tool: Tool) -> float:
    tool.judge_every_task()
    start = time.perf_counter()
    count = tool.export()
    seconds = time.perf_counter() - start
    if count < LARGE:
        raise RuntimeError(f"The export of {tool.name} holds only {count:,} judgments")
    print(f"  Export of {count:,} judgments: {seconds:.2f} s")
    return seconds
