"""Puts one system through every job. All systems get the same questions."""

import argparse
import os
import statistics
from pathlib import Path

from ..jobs import p99, seconds_of
from ..report import Figures, progress
from ..traffic import Traffic
from .answers import Answers
from .ours import Ours
from .system import System

TRACES = 500
PATTERNS = 10

INGEST = "Ingest from agents (notes/s)"
IMPORT = "Import of history (notes/s)"
TRACE_SEEN = "Trace of a stored serial (ms)"
TRACE_UNSEEN = "Trace of an unseen serial (ms)"
TRACE_P99 = "Trace, p99 (ms)"
TRACE_LOADED = "Trace during ingest and a batch job, p99 (ms)"
SHORT_LIST = "Lookup of the short list, CLI (serials/s)"
SHORT_LIST_HTTP = "Lookup of the short list, HTTP (serials/s)"
LONG_LIST = "Lookup of the long list, CLI (serials/s)"
PATTERN = "Pattern, peers at their best (ms)"
PATTERN_LIKE = "Pattern, peers with LIKE (ms)"
PATTERN_CLI = "Pattern, CLI (ms)"
DISK = "Disk (bytes a sighting)"


def pattern_from(serial: str, turn: int, traffic: Traffic) -> str:
    """One `?` takes each place in turn, since the place decides what an index is worth."""
    unknown = [turn % len(serial), (turn + traffic.random.randrange(1, len(serial))) % len(serial)]
    return "".join("?" if place in unknown else each for place, each in enumerate(serial))


class Rounds:
    def __init__(self, options: argparse.Namespace, folder: Path, traffic: Traffic) -> None:
        self.options = options
        self.folder = folder
        self.traffic = traffic
        self.figures = Figures()
        self.answers = Answers()
        self.output = folder / "answer.csv"

        # Each round asks something new, so that it does not find the last one's rows in a cache.
        rounds = range(options.rounds)
        self.short = min(10_000, max(1, traffic.notes // 100))
        self.long = min(1_000_000, max(1, traffic.notes // 10))
        self.short_lists = [self._new_list(f"short{each}", self.short) for each in rounds]
        self.http_lists = [self._new_list(f"http{each}", self.short) for each in rounds]
        self.long_list = self._new_list("long", self.long)
        self.traced = [traffic.serials(TRACES * 2) for _ in rounds]
        self.patterns = [[pattern_from(serial, turn, traffic)
                          for turn, serial in enumerate(traffic.seen(PATTERNS))] for _ in rounds]

    def _new_list(self, name: str, count: int) -> Path:
        return self.traffic.write_list(self.traffic.serials(count)).rename(self.folder / name)

    def _load(self, system: System) -> None:
        notes = self.traffic.notes
        for _ in range(self.options.rounds if isinstance(system, Ours)
                       else self.options.load_rounds):
            self.figures.add(IMPORT, notes / system.import_history(), system.name)
            self.figures.add(INGEST, notes / system.ingest(), system.name)
        self.figures.add(DISK, system.settle() / notes, system.name)
        os.sync()

    def _trace(self, system: System, serials: list[str]) -> None:
        if not system.trace:
            return
        times_ms, answers = system.trace(serials)
        by_job: dict[str, list[float]] = {}
        for serial, ms, rows in zip(serials, times_ms, answers):
            self.answers.check(f"trace {serial}", system.name, rows)
            by_job.setdefault(TRACE_SEEN if b",exact," in rows else TRACE_UNSEEN, []).append(ms)
        for job, times in by_job.items():
            self.figures.add(job, statistics.median(times), system.name)
        self.figures.add(TRACE_P99, p99(times_ms), system.name)

    def _search(self, system: System, patterns: list[str]) -> None:
        means = []
        for plainly in [False] if isinstance(system, Ours) else [False, True]:
            found = [system.search(pattern, plainly) for pattern in patterns]
            for pattern, (_, rows) in zip(patterns, found):
                self.answers.check(f"search {pattern}", system.name, rows)
            means.append(1000 * statistics.mean(seconds for seconds, _ in found))
        self.figures.add(PATTERN, min(means), system.name)
        self.figures.add(PATTERN_LIKE, means[-1], system.name)

    def _look_up(self, system: System, job: str, serials: Path, compare: bool = True) -> None:
        if isinstance(system, Ours) and job == SHORT_LIST_HTTP:
            seconds = system.lookup_over_http(serials, self.output)
        else:
            seconds = system.lookup(serials, self.output)
        self.figures.add(job, (self.long if job == LONG_LIST else self.short) / seconds,
                         system.name)
        if compare:
            self.answers.check_lookup(f"lookup {serials.name}", system.name, self.output)
        self.output.unlink()

    def _ours_alone(self, ours: Ours) -> None:
        for patterns in self.patterns:
            self.figures.add(PATTERN_CLI, 1000 * statistics.mean(
                seconds_of(lambda: ours.site.cli("search", pattern, "--format", "csv"))
                for pattern in patterns))
        for number, serials in enumerate(self.traced, 1):
            more = Traffic(ours.folder / f"more{number}", max(1000, self.traffic.notes // 5),
                           self.options.seed + number)
            times_ms = ours.trace_under_load(serials, more, self.long_list)
            progress(f"{len(times_ms)} traces under load")
            self.figures.add(TRACE_LOADED, p99(times_ms))

    def measure(self, system: System) -> None:
        self._load(system)
        for number in range(self.options.rounds):
            self._trace(system, self.traced[number])
            self._search(system, self.patterns[number])
            self._look_up(system, SHORT_LIST, self.short_lists[number])
            self._look_up(system, SHORT_LIST_HTTP, self.http_lists[number])
        for number in range(self.options.rounds):
            self._look_up(system, LONG_LIST, self.long_list, compare=number == 0)
        if isinstance(system, Ours):
            self._ours_alone(system)
