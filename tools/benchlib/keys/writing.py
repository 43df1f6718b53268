"""How fast each design is written, and how evenly."""

import bisect
import collections
import itertools
import queue
import time
from concurrent.futures import ThreadPoolExecutor

from .. import gateway
from ..report import Figures
from .designs import Design
from .hbase import FAMILY, HBase, require_same, rotated
from .sightings import Sightings

CALL_ROWS = 5000
CONNECTIONS = 4
WINDOW = 1000

REGIONS = "Regions"
SHARE = "Busiest region's share of all writes (%)"
WINDOW_SHARE = f"Busiest region's share of {WINDOW:,} consecutive writes (%)"
RATE = "Writing (sightings/s)"


def calls_of(table: str, puts: list[bytes]) -> list[bytes]:
    return [gateway.put_multiple(table, puts[at:at + CALL_ROWS])
            for at in range(0, len(puts), CALL_ROWS)]


def _busiest_share(regions: bytes) -> float:
    return 100 * max(collections.Counter(regions).values()) / len(regions)


class Load:
    """All that one design writes, encoded beforehand."""

    def __init__(self, design: Design, sightings: Sightings) -> None:
        self.design = design
        keys = list(map(design.key, sightings.serials, sightings.devices))
        values = sightings.serials if design.stores_serial else itertools.repeat(b"")
        self.calls = calls_of(design.table, list(
            map(gateway.put, keys, itertools.repeat(FAMILY), sightings.qualifiers, values)))
        self.splits = design.splits(keys)
        self.regions = bytes(map(bisect.bisect_right, itertools.repeat(self.splits), keys))

    def add_spread(self, figures: Figures) -> None:
        name = self.design.name
        figures.add(REGIONS, len(self.splits) + 1, name)
        figures.add(SHARE, _busiest_share(self.regions), name)
        figures.jobs.setdefault(WINDOW_SHARE, {})[name] = [
            _busiest_share(self.regions[at:at + WINDOW])
            for at in range(0, max(1, len(self.regions) - WINDOW + 1), WINDOW)]

    def write(self, hbase: HBase, keep: bool) -> float:
        """Fills a new table, and returns the rate. It leaves nothing in memory for the next."""
        table = self.design.table
        with hbase.connect() as admin:
            admin.create_table(table, FAMILY, self.splits)
            require_same(f"splits of {table}", admin.splits_of(table), self.splits)
        seconds = _send_in_order(hbase, self.calls)
        with hbase.connect() as admin:
            (admin.flush_table if keep else admin.drop_table)(table)
        return len(self.regions) / seconds


def _send_in_order(hbase: HBase, calls: list[bytes]) -> float:
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    for call in [*calls, *[b""] * CONNECTIONS]:
        waiting.put(call)

    def send(_: int) -> None:
        with hbase.connect() as link:
            while call := waiting.get():
                link.call(call)

    start = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        list(threads.map(send, range(CONNECTIONS)))
    return time.perf_counter() - start


def measure(hbase: HBase, loads: list[Load], rounds: int, figures: Figures) -> None:
    """Leaves each design's table filled."""
    for load in loads:
        load.add_spread(figures)
    # The JVMs need a million rows or so to reach their speed.
    loads[len(loads) // 2].write(hbase, keep=False)
    for turn in range(rounds):
        for load in rotated(loads, 2 * turn):
            figures.add(RATE, load.write(hbase, keep=turn == rounds - 1), load.design.name)
