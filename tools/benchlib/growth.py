"""How ingest, traces, memory and disk change while one embedded store grows."""

import argparse
import contextlib
import datetime
import random
import re
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path

from . import jobs, sink
from .report import number, progress, table, verdict
from .site import ROOT, Site
from .traffic import Traffic
from .wire import ThinHttp, time_each

FULL_SIZE = 100_000_000
STEPS = 10
TRACES = 1000
FIRST_END = datetime.datetime(2024, 6, 30, 20)
STEP_DAYS = 31
# The fixed limits on request bodies and on cells that wait for the store: docs/guarantees.md.
BUFFERS_MIB = 256 + 128

HEADER = ["Sightings", "Ingest (notes/s)", "With compaction (notes/s)", "Trace, median (ms)",
          "Trace, p99 (ms)", "Own memory, peak (MiB)", "With mapped files (MiB)",
          "Disk (bytes a sighting)"]


@dataclass
class Step:
    sightings: int
    ingest: float
    with_compaction: float
    trace_ms: float
    trace_p99_ms: float
    memory_mib: float
    resident_mib: float
    disk: float

    def cells(self) -> list[str]:
        return [number(value) for value in vars(self).values()]


def trace(site: Site, serials: list[str]) -> list[float]:
    with contextlib.closing(ThinHttp(site)) as client:
        times_ms, answers = time_each(client.exchange, map(client.trace_request, serials))
    jobs.check("traces that found their note", sum(b",exact," in rows for rows in answers),
               len(serials))
    return times_ms


def grow(options: argparse.Namespace, folder: Path, site: Site, pid: int) -> list[Step]:
    notes = (options.notes or FULL_SIZE) // STEPS
    steps: list[Step] = []
    seen: list[str] = []
    for done in range(STEPS):
        # Each step is a later month, so all its sightings are new.
        end = FIRST_END + datetime.timedelta(days=STEP_DAYS * done)
        traffic = Traffic(folder / "traffic", notes, options.seed + done, "--end", str(end))
        seen += traffic.seen(TRACES * STEPS)
        configs = jobs.fill_spools(site, traffic)
        shutil.rmtree(traffic.folder)

        with sink.own_memory_sampled(pid) as memory:
            flushing = jobs.seconds_on_idle_disk(lambda: jobs.flush_spools(configs))
            compacting = sink.await_quiet(pid, ("rocksdb", "merge"))
        times_ms = trace(site, random.Random(options.seed + done).sample(seen, TRACES))
        total = notes * (done + 1)
        steps.append(Step(total, notes / flushing, notes / (flushing + compacting),
                          statistics.median(times_ms), jobs.p99(times_ms),
                          max(memory), sink.memory_mib(pid, "VmHWM"),
                          sink.store_bytes(site, True) / total))
        progress("; ".join(map(": ".join, zip(HEADER, steps[-1].cells()))))
    return steps


def judge(steps: list[Step], budget_mib: int) -> str:
    first, last = steps[0], steps[-1]
    # A large compaction falls on one step, so the last step alone would be a matter of luck.
    late = steps[STEPS // 2:]
    rate = statistics.harmonic_mean([step.with_compaction for step in late]) / first.with_compaction
    memory_mib = max(step.memory_mib for step in steps)
    slowing = last.trace_ms / first.trace_ms
    return table(["Job", "Measured", "Target", "Result"], [
        [f"Ingest with compaction, the last {len(late)} steps against the first",
         f"{number(rate)}x", "at least 0.5x", verdict(rate >= 0.5)],
        ["Median trace, the last step against the first", f"{number(slowing)}x", "at most 2x",
         verdict(slowing <= 2)],
        ["Own memory, peak (MiB)", number(memory_mib),
         f"at most {budget_mib}: `cache_mb` and {BUFFERS_MIB} of buffers",
         verdict(memory_mib <= budget_mib)]])


def run(options: argparse.Namespace, folder: Path) -> str:
    site = Site(folder / "site", options.port, "embedded", options.row_key, "unused")
    cache_mib = int(re.findall(r"cache_mb = (\d+)", (ROOT / "etc/sink.conf").read_text())[0])
    with site.running() as process:
        steps = grow(options, folder, site, process.pid)
    return (f"One run of one sink. In each step four agents deliver a further month from filled "
            f"spools, and compaction is awaited. Then {TRACES:,} stored serials from all months so "
            f"far are traced. Own memory is sampled every 20 ms; mapped files are the system's "
            f"file cache. Disk includes RocksDB's log.\n\n"
            + table(HEADER, (step.cells() for step in steps)) + "\n"
            + judge(steps, cache_mib + BUFFERS_MIB))
