"""Many simulated raters at once, who answer as fast as the server lets them."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import psutil

from benchmarks.harness.processes import cpu_seconds

RATERS = 16
# A rater sees an argument once, and the smallest study has 100.
TASKS_EACH = 90


class Rater(Protocol):
    def judge(self) -> bool:
        """Submits one judgment and gets the next task. False if there was no task."""


class Tool(Protocol):
    @property
    def processes(self) -> list[psutil.Process]: ...

    def rater(self, name: str) -> Rater: ...


@dataclass(frozen=True)
class Load:
    latencies: list[float]
    seconds: float
    server_cpu: float
    client_cpu: float

    @property
    def judgments(self) -> int:
        return len(self.latencies)

    @property
    def rate(self) -> float:
        return self.judgments / self.seconds

    @property
    def cost(self) -> float:
        """Milliseconds of server CPU for one judgment."""
        return 1000 * self.server_cpu / self.judgments

    def __str__(self) -> str:
        wait = statistics.quantiles(self.latencies, n=20, method="inclusive")
        return (
            f"{self.rate:.1f} judgments/s over {self.judgments}; CPU a judgment: server {self.cost:.2f} ms, "
            f"client {1000 * self.client_cpu / self.judgments:.2f} ms; "
            f"wait: median {1000 * wait[9]:.0f} ms, 95% {1000 * wait[18]:.0f} ms"
        )


def apply_load(tool: Tool, seconds: float = 20, *, group: str = "rater") -> Load:
    """Raters sign in and warm the server with one judgment each. Then the clock starts."""

    def work(rater: Rater) -> list[float]:
        latencies: list[float] = []
        while len(latencies) < TASKS_EACH and (before := time.perf_counter()) < start + seconds:
            if not rater.judge():
                break
            latencies.append(time.perf_counter() - before)
        return latencies

    raters = [tool.rater(f"{group}{number}") for number in range(RATERS)]
    with ThreadPoolExecutor(RATERS) as pool:
        list(pool.map(lambda rater: rater.judge(), raters))
        server, client, start = (
            sum(map(cpu_seconds, tool.processes)),
            time.process_time(),
            time.perf_counter(),
        )
        latencies = [latency for own in pool.map(work, raters) for latency in own]
    elapsed, client = time.perf_counter() - start, time.process_time() - client
    return Load(latencies, elapsed, sum(map(cpu_seconds, tool.processes)) - server, client)
