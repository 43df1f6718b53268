"""The agent's speed and thrift, and a sink under many agents with little to say."""

import argparse
import statistics
from pathlib import Path

from ..report import Figures, spell, table, verdict
from . import bulk, crowd, single

NOTES = 2_000_000
AGENTS = 2_000


def run(options: argparse.Namespace, folder: Path) -> str:
    notes = options.notes or NOTES
    agents = max(1, min(AGENTS, AGENTS * notes // NOTES))
    figures, small_work = Figures(), Figures()
    bulk.measure(options, folder / "bulk", notes, figures)
    single.measure(options, folder / "single", figures)
    crowd.measure(options, folder / "crowd", agents, small_work)

    def judge(job: str) -> list[str]:
        median = statistics.median(values(job))
        wanted, met = {
            bulk.SPOOLING: ("500,000", median >= 500_000),
            bulk.WIRE: ("under 20", median < 20),
            single.SOCKET_SYNCS: ("about 1", median < 1.5),
            single.BESIDE_SYNCS: ("about 1", median < 1.5),
            single.ALONE_SYNCS: ("about 1", median < 1.5),
        }.get(job, ("", False))
        return [wanted, verdict(met) if wanted else ""]

    def values(job: str) -> list[float]:
        (ours,) = figures.jobs[job].values()
        return ours

    rows = ([job, spell(values(job)), *judge(job)] for job in figures.jobs)
    return "\n".join([table(["Job", "notetrail", "Target", "Result"], rows),
                      bulk.method(notes), single.METHOD, small_work.table(), crowd.method(agents)])
