"""Tables that the real sink wrote: its keys are the ones compared, and its journal is scanned."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from .. import gateway
from ..gateway import Row
from .designs import Design, Reversed, Salted
from .hbase import FAMILY, SCAN_ROWS, HBase, require_same
from .sightings import Sightings

SCHEMES = [Salted(), Reversed()]
JOURNAL_TABLE = f"{SCHEMES[0].name}:journal"
JOURNAL_FAMILY = b"e"
JOURNAL_DEVICE_BYTES = 5
HOUR_MS = 3600 * 1000


def fill_and_check(hbase: HBase, scheme: Design, branch: Sightings) -> None:
    """Imports the traffic under one of the sink's schemes, into a namespace of that name."""
    site = hbase.site(scheme.name, scheme.name)
    with site.running():
        site.cli("import", branch.path)
    table = f"{scheme.name}:notes"
    keys = sorted(set(map(scheme.key, branch.fully_read().serials)))
    with hbase.connect() as link:
        rows = link.call(gateway.scan(table, limit=len(keys) + 1, family=FAMILY))
        require_same(f"the sink's {scheme.name} keys", [row.key for row in rows], keys)
        require_same(f"the sink's {scheme.name} splits", link.splits_of(table), scheme.splits(keys))


class Record(NamedTuple):
    device: bytes
    time_ms: int
    serial: bytes


def _varint(stream: Iterator[int]) -> int:
    number = shift = 0
    while (byte := next(stream)) > 127:
        number |= (byte & 127) << shift
        shift += 7
    return number | byte << shift


def _take(stream: Iterator[int], count: int) -> bytes:
    return bytes(itertools.islice(stream, count))


def _sized(stream: Iterator[int]) -> bytes:
    return _take(stream, _varint(stream))


def _unpack(packed: bytes) -> Iterator[Record]:
    """Reads packed records with no images, as docs/architecture.md lays them out."""
    whole = iter(packed)
    count = _varint(whole)
    changes, times, serials, texts = (iter(_sized(whole)) for _ in range(4))
    device, time_ms, serial = b"", 0, b""
    for _ in range(count):
        mask = _varint(changes)
        if mask & 1 << 0:
            zigzag = _varint(times)
            time_ms += zigzag >> 1 ^ -(zigzag & 1)
        if mask & 1 << 1:
            _take(changes, 5)
        if mask & 1 << 2:
            _varint(changes)
        if mask & 1 << 3:
            _sized(texts)
        if mask & 1 << 5:
            _take(changes, 2)
        if mask & 1 << 6:
            device = _sized(texts)
        for _ in range((mask >> 7).bit_count()):
            _sized(texts)
        shared, fresh = divmod(next(serials), 16)
        serial = serial[:shared] + _take(serials, fresh)
        yield Record(device, time_ms, serial)


def records_in(chunk: Row) -> Iterator[Record]:
    for cell in chunk.cells:
        if cell.value:  # the empty ones are arrivals
            yield from _unpack(cell.value)


def journal_prefixes(link: gateway.Gateway) -> dict[bytes, bytes]:
    """How the rows of each device start."""
    chunks = link.call(gateway.scan(JOURNAL_TABLE, limit=SCAN_ROWS, family=JOURNAL_FAMILY))
    return {next(records_in(chunk)).device: chunk.key[:JOURNAL_DEVICE_BYTES] for chunk in chunks}


def journal_scan(prefix: bytes, first_ms: int, last_ms: int) -> bytes:
    def place(hour: int) -> bytes:
        return prefix + (2**31 - 1 - hour).to_bytes(4, "big")

    return gateway.scan(JOURNAL_TABLE, place(last_ms // HOUR_MS), place(first_ms // HOUR_MS - 1),
                        limit=SCAN_ROWS, family=JOURNAL_FAMILY)
