"""What one ATM did in a span of time: from one table, or from a table for each kind of event."""

import argparse
import collections
import contextlib
import itertools
import random
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import gateway, report
from ..gateway import Gateway, Row
from ..report import Figures
from . import product
from .hbase import FAMILY, SCAN_ROWS, HBase, require_same, rotated, timed
from .product import Record
from .sightings import TIME_CEILING, Sightings, newest_first
from .writing import calls_of

# One branch, whose ATMs each see over twice the largest size.
BRANCH_DEVICES = 7
BRANCH_NOTES = 200_000
# How many spans of each size a round asks for.
SPANS = {100: 200, 1000: 30, 10_000: 5}

EVENT_TABLES = ["load", "withdrawal", "deposit", "unload"]
SINGLE_TABLE = "events"

FOUR_TABLES = "four tables"
ONE_TABLE = "one table"
CHUNKS = "notetrail's journal"
LAYOUTS = [FOUR_TABLES, ONE_TABLE, CHUNKS]


def job_of(size: int) -> str:
    return f"{size:,} records (ms)"


def simulate_branch(path: Path, seed: int) -> Sightings:
    return Sightings.simulate(path, BRANCH_NOTES, seed, BRANCH_DEVICES)


@dataclass(frozen=True)
class Span:
    device: bytes
    first_ms: int
    last_ms: int

    def holds(self, record: Record) -> bool:
        return record.device == self.device and self.first_ms <= record.time_ms <= self.last_ms


class Layouts:
    """Fills the tables that have a row a record, and knows how to ask each layout."""

    def __init__(self, link: Gateway, branch: Sightings) -> None:
        self._names = branch.names
        self.records: list[Record] = []
        puts = collections.defaultdict(list)
        for number, line in enumerate(branch.path.read_bytes().splitlines()[1:]):
            serial, _time, event, verdict, outcome, device, rest = line.split(b",", 6)
            if device.startswith(b"ATM"):
                self.records.append(Record(device, branch.times_ms[number], serial))
                key = self._place(device, branch.times_ms[number]) + number.to_bytes(4, "big")
                cell = b",".join([serial, event, verdict, outcome, rest])
                for table in SINGLE_TABLE, event.decode():
                    puts[table].append(gateway.put(key, FAMILY, b"", cell))
        for table in SINGLE_TABLE, *EVENT_TABLES:
            link.create_table(table, FAMILY)
            for call in calls_of(table, puts[table]):
                link.call(call)
        for table in SINGLE_TABLE, *EVENT_TABLES, product.JOURNAL_TABLE:
            link.flush_table(table)
        self._prefixes = product.journal_prefixes(link)

    def _place(self, device: bytes, time_ms: int) -> bytes:
        return self._names.index(device).to_bytes(2, "big") + newest_first(time_ms)

    def requests(self, layout: str, span: Span) -> list[bytes]:
        if layout == CHUNKS:
            return [product.journal_scan(self._prefixes[span.device], span.first_ms, span.last_ms)]
        return [gateway.scan(table, self._place(span.device, span.last_ms),
                             self._place(span.device, span.first_ms - 1), limit=SCAN_ROWS)
                for table in (EVENT_TABLES if layout == FOUR_TABLES else [SINGLE_TABLE])]

    def answer(self, layout: str, span: Span, rows: list[Row]) -> list[Record]:
        if layout == CHUNKS:
            return sorted(record for row in rows for record in product.records_in(row)
                          if span.holds(record))
        return sorted(Record(self._names[int.from_bytes(row.key[:2], "big")],
                             TIME_CEILING - int.from_bytes(row.key[2:8], "big"),
                             row.cells[0].value.partition(b",")[0]) for row in rows)


def _spans_of_exactly(size: int, records: list[Record]) -> Iterator[tuple[Span, list[Record]]]:
    """`records` are sorted. A span starts and ends between events."""
    starts = [0, *itertools.accumulate(
        len(list(event)) for _, event in itertools.groupby(records, lambda each: each[:2]))]
    for start in sorted(set(starts) & {end - size for end in starts}):
        first, last = records[start], records[start + size - 1]
        if first.device == last.device:
            yield Span(first.device, first.time_ms, last.time_ms), records[start:start + size]


def measure(hbase: HBase, branch: Sightings,
            options: argparse.Namespace) -> tuple[Figures, Figures]:
    """Returns the times, and how many rows were read for them."""
    figures, row_counts = Figures(), Figures()
    chance = random.Random(options.seed)
    with hbase.connect() as link:
        layouts = Layouts(link, branch)
    records = sorted(layouts.records)
    spans = {size: list(_spans_of_exactly(size, records)) for size in SPANS}
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(hbase.connect()) for _ in EVENT_TABLES]
        # The first turn warms up.
        for turn, (size, count) in itertools.product(range(options.rounds + 1), SPANS.items()):
            samples = collections.defaultdict(list)
            for number, (span, expected) in enumerate(chance.choices(spans[size], k=count)):
                for layout in rotated(LAYOUTS, number):
                    elapsed_ms, rows = timed(links, layouts.requests(layout, span))
                    require_same(f"{layout}, {span}", layouts.answer(layout, span, rows), expected)
                    samples[layout].append((elapsed_ms, len(rows)))
            for layout in LAYOUTS if turn else []:
                times_ms, counts = zip(*samples[layout])
                figures.add(job_of(size), statistics.median(times_ms), layout)
                row_counts.jobs.setdefault(job_of(size), {}).setdefault(layout, []).extend(counts)
    return figures, row_counts


def table(figures: Figures, row_counts: Figures) -> str:
    return report.table(
        ["Records", *(f"{layout} (ms)" for layout in LAYOUTS), "Chunks read, median"],
        ([f"{size:,}", *(report.spell(figures.jobs[job_of(size)][layout]) for layout in LAYOUTS),
          report.number(row_counts.median(job_of(size), CHUNKS))] for size in SPANS))
