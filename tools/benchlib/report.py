"""Figures, and the Markdown tables that show them."""

import os
import platform
import re
import statistics
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

OURS = "notetrail"


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def number(value: float) -> str:
    """Three significant digits."""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def spell(values: Sequence[float]) -> str:
    """The median, and the range where there are several."""
    if len(values) < 2:
        return number(values[0]) if values else ""
    return f"{number(statistics.median(values))} ({number(min(values))} to {number(max(values))})"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |\n" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|\n")
    return "".join(lines)


@dataclass(frozen=True)
class Target:
    """Ours must be `factor` times as good as `peer`, or as the best peer where none is named."""

    job: str
    factor: float
    peer: str | None = None
    lower_is_better: bool = False


class Figures:
    """What each system measured in each job, a value a round. A job's name ends with its unit."""

    def __init__(self) -> None:
        self.jobs: dict[str, dict[str, list[float]]] = {}

    def add(self, job: str, value: float, system: str = OURS) -> None:
        self.jobs.setdefault(job, {}).setdefault(system, []).append(value)
        progress(f"{job}: {system}: {number(value)}")

    def median(self, job: str, system: str = OURS) -> float:
        return statistics.median(self.jobs[job][system])

    def _systems(self, jobs: Iterable[str]) -> list[str]:
        names = dict.fromkeys(system for job in jobs for system in self.jobs[job])
        return sorted(names, key=lambda name: name != OURS)

    def _cells(self, job: str, systems: list[str]) -> list[str]:
        return [job, *(spell(self.jobs[job].get(system, [])) for system in systems)]

    def _judge(self, target: Target) -> list[str]:
        ours = self.median(target.job)
        medians = {peer: self.median(target.job, peer) for peer in self.jobs[target.job]
                   if peer != OURS and target.peer in (None, peer)}
        wanted = f"{target.factor:g}x {target.peer or 'the best peer'}"
        if not medians:
            return ["", wanted, "not measured"]
        ratio, peer = min((theirs / ours if target.lower_is_better else ours / theirs, peer)
                          for peer, theirs in medians.items())
        return [f"{number(ratio)}x {peer}", wanted, verdict(ratio >= target.factor)]

    def table(self, jobs: Iterable[str] | None = None) -> str:
        """These jobs, or all, with a column a system."""
        names = list(self.jobs if jobs is None else jobs)
        systems = self._systems(names)
        return table(["Job", *systems], (self._cells(job, systems) for job in names))

    def comparison(self, targets: Sequence[Target]) -> str:
        """A row a target, with the ratio of the medians. Above 1, ours is the better."""
        systems = self._systems(target.job for target in targets)
        return table(["Job", *systems, "Ratio", "Target", "Result"],
                     (self._cells(each.job, systems) + self._judge(each) for each in targets))


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()},"
            f" {memory:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}")
