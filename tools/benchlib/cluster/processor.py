"""Where the processor's time goes during a job."""

import collections
import contextlib
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from ..report import table

CLIENTS = "Agents or client"
PROGRAMS = [CLIENTS, "nginx", "Flume", "Sink", "Gateway", "HBase"]
CALM_SHARE_OF_A_CORE = 0.15
CALM_PATIENCE_SECONDS = 20


def seconds_used(pid: int) -> float:
    """By the process, the children that it has reaped, and those that still run."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return (sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
            + sum(seconds_used(int(child)) for child in children))


def await_calm(servers: dict[str, int]) -> None:
    """Gives compilers, compactions and recounts a while to end."""
    for _ in range(2 * CALM_PATIENCE_SECONDS):
        before = sum(map(seconds_used, servers.values()))
        time.sleep(0.5)
        if sum(map(seconds_used, servers.values())) - before < CALM_SHARE_OF_A_CORE / 2:
            return


class Profile:
    def __init__(self) -> None:
        self._rounds: dict[tuple[str, str], list[dict[str, float]]] = collections.defaultdict(list)

    @contextlib.contextmanager
    def measuring(self, job: str, system: str, items: int,
                  servers: dict[str, int]) -> Iterator[None]:
        def sample() -> dict[str, float]:
            return {CLIENTS: sum(os.times()[:4]),
                    **{name: seconds_used(pid) for name, pid in servers.items()}}

        before = sample()
        yield
        self._rounds[job, system].append(
            {name: (used - before[name]) * 1e6 / items for name, used in sample().items()})

    def table(self) -> str:
        """Mean microseconds an item. The kernel's ticks are too coarse for a short job's median."""
        def cells(rounds: list[dict[str, float]]) -> list[str]:
            means = {name: statistics.mean(each[name] for each in rounds) for name in rounds[0]}
            return [*(f"{means[name]:.2f}" if name in means else "" for name in PROGRAMS),
                    f"{sum(means.values()):.2f}"]

        return table(["Job", "System", *PROGRAMS, "All"],
                     ([*key, *cells(rounds)] for key, rounds in self._rounds.items()))
