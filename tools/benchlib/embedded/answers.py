"""Checks that all systems give the same rows."""

import os
import subprocess
from pathlib import Path

from ..report import progress

LINE_COLUMN = 20


def _digest(rows: bytes) -> tuple[int, int]:
    """Of the rows in any order. The peers spell a time with a space, and without its offset."""
    lines = rows.replace(b"+08:00,", b",").replace(b" ", b"T").splitlines()
    return len(lines), sum(map(hash, lines))


class Answers:
    """The first answer to a question is what each later one must equal."""

    def __init__(self) -> None:
        self.first: dict[str, tuple[str, tuple[int, int]]] = {}
        self.rows_compared = 0
        self.faults: list[str] = []

    def _fault(self, text: str) -> None:
        """The run goes on, because its other figures take long to get."""
        self.faults.append(text)
        progress(f"WRONG ANSWER: {text}")

    def _compare(self, question: str, system: str, digest: tuple[int, int]) -> None:
        other, expected = self.first.setdefault(question, (system, digest))
        if digest != expected:
            self._fault(f"{question}: the {digest[0]} rows of {system} differ from the "
                        f"{expected[0]} of {other}")
        self.rows_compared += digest[0] if system != other else 0

    def check(self, question: str, system: str, rows: bytes) -> None:
        """CSV, with or without its header."""
        self._compare(question, system,
                      _digest(rows.partition(b"\n")[2] if rows.startswith(b"serial,") else rows))

    def check_lookup(self, question: str, system: str, path: Path) -> None:
        """A CSV file with a header, which must also be in the list's order."""
        if subprocess.run(["sort", "--check", "-s", "-t,", f"-k{LINE_COLUMN},{LINE_COLUMN}n", path],
                          env={**os.environ, "LC_ALL": "C"}).returncode:
            self._fault(f"{question}: the rows of {system} are not in the list's order")
        count = total = 0
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20) + file.readline():
                rows, digest = _digest(chunk)
                count, total = count + rows, total + digest
        self._compare(question, system, (count - 1, total))
