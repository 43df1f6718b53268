"""What the SQL peers share: a kept shell, and the queries."""

import abc
import os
import shutil
import string
import subprocess
from pathlib import Path

from ..jobs import at_once, check, seconds_of
from ..site import Argument
from .batches import Batches
from .system import System

DONE = "--done--"
ALPHABET = string.digits + string.ascii_uppercase + "*?"
READERS = min(4, len(os.sched_getaffinity(0)))


class Shell:
    """A client that stays open, so that no job pays for a start or a cold cache."""

    def __init__(self, echo: str, *command: Argument) -> None:
        self.echo = echo
        self.process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)

    def run(self, *statements: str) -> str:
        assert self.process.stdin and self.process.stdout
        lines = (" ".join(statement.split("\n")) for statement in statements)
        self.process.stdin.write("\n".join([*lines, f"{self.echo} {DONE}\n"]))
        self.process.stdin.flush()
        printed: list[str] = []
        for line in self.process.stdout:
            if line.strip() == DONE:
                return "".join(printed)
            printed.append(line)
        raise RuntimeError(f"{self.process.args!r} ended, in: {statements[0]}")

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()


class Peer(System):
    shell: Shell
    # The expression that shows `s.time`.
    shown_time: str

    def __init__(self, folder: Path, batches: Batches) -> None:
        super().__init__(folder)
        self.batches = batches

    def open_shell(self, echo: str, *command: Argument) -> Shell:
        shell = Shell(echo, *command)
        self.running.callback(shell.close)
        return shell

    def check_count(self) -> None:
        check(f"rows in {self.name}", int(self.shell.run("SELECT count(*) FROM sightings;")),
              self.batches.notes)

    def columns(self, match: str) -> str:
        """Those of notetrail's answers, from the sightings `s`."""
        return f"""s.serial AS serial, {self.shown_time} AS time, device, event, currency, value,
            edition, verdict, NULL AS id, "transaction", branch, operator, container, account,
            outcome, amount, status, {match} AS "match", NULL AS remark"""

    def lookup_query(self, joined: str, order: str) -> str:
        columns = self.columns("CASE WHEN s.serial IS NULL THEN 'none' ELSE 'exact' END")
        return (f"SELECT {columns.replace('s.serial AS', 'listed AS')}, line, listed "
                f"FROM {joined} ORDER BY {order}")

    def like(self, pattern: str) -> str:
        return f"LIKE '{pattern.replace('?', '_')}'"

    def among(self, query: str) -> str:
        return f"IN ({query})"

    @staticmethod
    def alphabet() -> list[str]:
        rows = ", ".join(f"('{character}')" for character in ALPHABET)
        return ["CREATE TABLE alphabet (c text);", f"INSERT INTO alphabet VALUES {rows};"]

    @abc.abstractmethod
    def to_csv(self, query: str, output: Path, header: bool = True) -> list[str]:
        """The statements that write the query's rows."""

    def search(self, pattern: str, plainly: bool) -> tuple[float, bytes]:
        first, middle, last = pattern.split("?")
        test = self.like(pattern) if plainly else self.among(
            f"SELECT '{first}' || a.c || '{middle}' || b.c || '{last}' FROM alphabet a, alphabet b")
        columns = self.columns("CASE WHEN s.serial LIKE '%?%' THEN 'possible' ELSE 'exact' END")
        output = self.folder / "found.csv"
        output.unlink(missing_ok=True)
        statements = self.to_csv(f"SELECT {columns} FROM sightings s WHERE s.serial {test} "
                                 "ORDER BY s.serial, s.time DESC", output)
        return seconds_of(lambda: self.shell.run(*statements)), output.read_bytes()


class RowStore(Peer):
    """One query uses one core, so a list is shared out among several connections."""

    readers: list[Shell]

    @abc.abstractmethod
    def joining(self, serials: Path, lines_before: int) -> tuple[list[str], str]:
        """Statements that fill the temporary table `list`, and the query that answers it."""

    def lookup(self, serials: Path, output: Path) -> float:
        parts = [output, *(self.folder / f"rows{number}" for number in range(1, READERS))]

        def answer(number: int, lines: list[bytes]) -> None:
            start, end = (len(lines) * each // READERS for each in (number, number + 1))
            share = self.folder / f"list{number}"
            share.write_bytes(b"".join(lines[start:end]))
            filling, query = self.joining(share, start)
            self.readers[number].run(*filling, *self.to_csv(query, parts[number], number == 0))

        def answer_all(lines: list[bytes]) -> None:
            at_once(lambda number: answer(number, lines), range(READERS))
            with open(output, "ab") as whole:
                for part in parts[1:]:
                    with open(part, "rb") as rows:
                        shutil.copyfileobj(rows, whole, 1 << 20)

        seconds = seconds_of(lambda: answer_all(serials.read_bytes().splitlines(keepends=True)))
        for reader in self.readers[:READERS]:
            reader.run("DROP TABLE list;")
        for part in parts[1:]:
            part.unlink()
        return seconds
