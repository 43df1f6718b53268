"""What the SQL peers share: a kept shell, and the queries."""

import abc
import string
import subprocess
from pathlib import Path

from ..jobs import check, seconds_of
from ..site import Argument
from .batches import Batches
from .system import System

DONE = "--done--"
ALPHABET = string.digits + string.ascii_uppercase + "*?"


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
    def to_csv(self, query: str, output: Path) -> list[str]:
        """The statements that write the query's rows, with a header."""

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
