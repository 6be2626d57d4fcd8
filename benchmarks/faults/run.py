"""What the scenarios share. Each is a function of a Run that prints what it saw and yields what went wrong."""

from dataclasses import dataclass, field
from typing import Any

from benchmarks.faults.cluster import Cluster
from benchmarks.faults.raters import Rater
from benchmarks.harness.study import data_file


@dataclass
class Run:
    cluster: Cluster
    is_short: bool
    seed: int = 1
    raters: list[Rater] = field(default_factory=list)

    def size(self, full: int, short: int) -> int:
        return short if self.is_short else full

    def new_study(self, tasks: int, **definition: object) -> dict[str, Any]:
        return self.cluster.api().create(data_file(tasks), **definition)

    def new_raters(self, study: dict[str, Any], count: int) -> list[Rater]:
        """They have yet to join."""
        for rater in self.raters:
            rater.leave()
        names = (f"panelist-{len(self.raters) + number}-of-{self.seed}" for number in range(count))
        raters = [Rater(self.cluster.ports, study["rater_path"], name) for name in names]
        self.raters += raters
        return raters

    def working_raters(self, study: dict[str, Any], count: int) -> list[Rater]:
        return [rater.join() for rater in self.new_raters(study, count)]
