"""The five row keys, each with its splits and its best request for each question.

Simulated yuan serials all have one length and end in a digit, and the searches rely on that."""

import hashlib
from abc import ABC, abstractmethod

import xxhash

from .. import gateway
from .hbase import SCAN_ROWS
from .sightings import Sightings

REGIONS = 16
SERIAL_BYTES = 15
ANY = b"?"
NOT_DIGITS = bytes(code for code in range(256) if code not in b"0123456789")


def padded(serial: bytes) -> bytes:
    return serial.ljust(SERIAL_BYTES, b"\0")


def equal_regions(keys: list[bytes]) -> list[bytes]:
    """The best splits for these very keys, from an ample sample of them."""
    sample = sorted(keys[::1 + len(keys) // 200_000])
    return sorted({sample[len(sample) * region // REGIONS] for region in range(1, REGIONS)})


class Design(ABC):
    name: str
    stores_serial = False  # as the cell's value

    @property
    def table(self) -> str:
        return self.name

    @abstractmethod
    def key(self, serial: bytes, device: int = 0) -> bytes:
        ...

    def splits(self, keys: list[bytes]) -> list[bytes]:
        return [bytes([256 * region // REGIONS]) for region in range(1, REGIONS)]

    def trace(self, serial: bytes) -> bytes:
        return gateway.get_multiple(self.table, [self.key(serial)])

    def run_of_notes(self, pattern: bytes) -> bytes:
        """The serials that have digits where `pattern` ends in question marks."""
        stem, digits = pattern.rstrip(ANY), pattern.count(ANY)
        return gateway.get_multiple(self.table, [self.key(b"%b%0*d" % (stem, digits, number))
                                                 for number in range(10**digits)])

    @abstractmethod
    def search(self, pattern: bytes) -> bytes:
        """`pattern` has question marks at its start or at its end."""

    def _scan_matching(self, row: bytes) -> bytes:
        """`row` is laid out as a key. Its fixed start bounds the scan, and a filter skips on."""
        start = row[:row.index(ANY)]
        needs_filter = row[len(start):].strip(ANY + b"\0") != b""
        skipping = gateway.fuzzy_filter(row, [byte in ANY for byte in row])
        return gateway.scan(self.table, start, start and start + b"\xff", limit=SCAN_ROWS,
                            row_filter=skipping if needs_filter else b"")


class Plain(Design):
    name = "plain"

    def key(self, serial: bytes, device: int = 0) -> bytes:
        return padded(serial)

    def splits(self, keys: list[bytes]) -> list[bytes]:
        return equal_regions(keys)

    def run_of_notes(self, pattern: bytes) -> bytes:
        return self.search(pattern)

    def search(self, pattern: bytes) -> bytes:
        return self._scan_matching(padded(pattern))


class Md5(Design):
    name = "MD5"
    stores_serial = True

    def key(self, serial: bytes, device: int = 0) -> bytes:
        return hashlib.md5(serial).digest()

    def search(self, pattern: bytes) -> bytes:
        known = pattern.strip(ANY)
        test = b"regexstring:%b$" if pattern.startswith(ANY) else b"binaryprefix:%b"
        return gateway.scan(self.table, limit=SCAN_ROWS,
                            filter_text=b"ValueFilter(=, '%b')" % (test % known))


class Salted(Design):
    name = "salted"

    def key(self, serial: bytes, device: int = 0) -> bytes:
        return bytes(xxhash.xxh3_64_digest(serial)[:1]) + padded(serial)

    def search(self, pattern: bytes) -> bytes:
        return self._scan_matching(ANY + padded(pattern))


class Reversed(Design):
    name = "reversed"

    def key(self, serial: bytes, device: int = 0) -> bytes:
        head = serial.rstrip(NOT_DIGITS)
        tail = serial[len(head):]
        return b"%b%c" % (padded(head[::-1] + tail), len(tail))

    def splits(self, keys: list[bytes]) -> list[bytes]:
        return [b"%02d" % pair for pair in range(5, 100, 5)]

    def search(self, pattern: bytes) -> bytes:
        return self._scan_matching(padded(pattern[::-1]) + b"\0")


class DeviceFirst(Design):
    name = "device-first"

    def __init__(self, devices: int) -> None:
        self._devices = devices

    def key(self, serial: bytes, device: int = 0) -> bytes:
        return device.to_bytes(2, "big") + padded(serial)

    def splits(self, keys: list[bytes]) -> list[bytes]:
        return equal_regions(keys)

    def trace(self, serial: bytes) -> bytes:
        return gateway.get_multiple(self.table,
                                    [self.key(serial, device) for device in range(self._devices)])

    def run_of_notes(self, pattern: bytes) -> bytes:
        return self.search(pattern)

    def search(self, pattern: bytes) -> bytes:
        return self._scan_matching(2 * ANY + padded(pattern))


def all_designs(sightings: Sightings) -> list[Design]:
    return [Plain(), Md5(), Salted(), Reversed(), DeviceFirst(len(sightings.names))]
