"""What was offered and accepted, and the checker that compares it with the store."""

import collections
import csv
import io
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

COLUMNS = ("serial", "time", "device", "verdict", "transaction")
SERIALS_PER_LOOKUP = 100_000

Row = tuple[str, ...]


@dataclass(eq=False)
class Capture:
    """A file that may grow. Each count is of rows from its start."""

    number: int
    imported: bool
    offered: int = 0
    accepted: int = 0
    confirmed: int = 0  # by the sink, to `flush` or `import`
    seen: int = 0  # in the store

    def rows(self, count: int) -> Iterator[Row]:
        number = self.number
        time = f"2024-05-{1 + number % 28:02}T{number % 24:02}:{number % 60:02}:00+08:00"
        # The divisor makes new devices, and so new name codes, appear all through a run.
        device = f"ATM-{number // 16}"
        for row in range(count):
            note = row - (row % 5 == 4)  # every fifth record is identical to the one before
            verdict = "suspect" if (note + number) % 97 == 0 else "genuine"
            yield f"F{number:06}N{note:05}", time, device, verdict, f"T{number}"

    def write(self, path: Path, count: int, start: int = 0) -> None:
        self.offered = max(self.offered, count)
        lines = [",".join(row) + "\n" for row in (COLUMNS, *self.rows(count))]
        with open(path, "a" if start else "w") as file:
            file.write("".join(lines[start + 1 if start else 0:]))


@dataclass
class Tally:
    expected: int = 0
    stored: int = 0
    lost: int = 0
    doubled: int = 0
    never_offered: int = 0
    example: str = ""


class Book:
    def __init__(self, lookup: Callable[[str], str]) -> None:
        self.captures: list[Capture] = []
        self._lookup = lookup
        self._lock = threading.Lock()

    def new_capture(self, imported: bool) -> Capture:
        with self._lock:
            self.captures.append(Capture(len(self.captures), imported))
            return self.captures[-1]

    def check(self, expected: dict[Capture, int]) -> Tally:
        """Each of the expected rows must be stored once. Other offered rows may be."""
        tally = Tally()
        group: dict[Capture, int] = {}
        size = 0
        for capture, count in expected.items():
            group[capture] = count
            size += capture.offered
            if size >= SERIALS_PER_LOOKUP:
                self._check_group(group, tally)
                group, size = {}, 0
        self._check_group(group, tally)
        return tally

    def _stored(self, captures: Iterable[Capture]) -> collections.Counter[Row]:
        serials = {row[0] for capture in captures for row in capture.rows(capture.offered)}
        answer = self._lookup("\n".join(serials) + "\n") if serials else ""
        return collections.Counter(tuple(row[column] for column in COLUMNS)
                                   for row in csv.DictReader(io.StringIO(answer))
                                   if row["match"] != "none")

    def _check_group(self, expected: dict[Capture, int], tally: Tally) -> None:
        stored = self._stored(expected)
        tally.stored += stored.total()
        for capture, count in expected.items():
            offered = collections.Counter(capture.rows(capture.offered))
            found = collections.Counter({row: stored.pop(row, 0) for row in offered})
            lost, doubled = collections.Counter(capture.rows(count)) - found, found - offered
            tally.expected += count
            tally.lost += lost.total()
            tally.doubled += doubled.total()
            if lost or doubled:
                tally.example = ",".join(next(iter(lost or doubled)))
            else:
                capture.seen = max(capture.seen, count)
        tally.never_offered += stored.total()
