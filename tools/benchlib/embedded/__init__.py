"""The embedded store against PostgreSQL, SQLite and DuckDB, one at a time."""

import argparse
import contextlib
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

from ..report import OURS, Target, progress, spell, table, verdict
from ..site import ROOT
from ..traffic import Traffic
from . import duck, rounds
from .batches import BLOCK_NOTES, BLOCKS_IN_FLIGHT, Batches
from .ours import TRACES_A_SECOND, Ours
from .peer import Peer
from .postgres import Postgres
from .sqlite import Sqlite
from .system import System

FULL_SIZE = 10_000_000
LOADED_P99_MS = 10

PEERS: dict[str, type[Peer]] = {"postgresql": Postgres, "sqlite": Sqlite, "duckdb": duck.Duck,
                                "duckdb-keyed": duck.KeyedDuck}

TARGETS = [
    Target(rounds.INGEST, 3),
    Target(rounds.IMPORT, 6),
    Target(rounds.TRACE_SEEN, 2, Postgres.name, lower_is_better=True),
    Target(rounds.TRACE_UNSEEN, 2, Postgres.name, lower_is_better=True),
    Target(rounds.SHORT_LIST_HTTP, 2),
    Target(rounds.SHORT_LIST, 2),
    Target(rounds.LONG_LIST, 4, Postgres.name),
    Target(rounds.LONG_LIST, 1, duck.Duck.name),
    Target(rounds.PATTERN, 20, lower_is_better=True),
    Target(rounds.PATTERN_LIKE, 20, lower_is_better=True),
    Target(rounds.DISK, 2, lower_is_better=True),
]


def install(peers: list[str]) -> None:
    if peers != ["sqlite"] or not shutil.which("sqlite3"):  # The tests install nothing.
        subprocess.run([ROOT / "tools/lib/install.sh", "bench"], check=True)
    if any(issubclass(PEERS[name], duck.Duck) for name in peers):
        duck.install()


def method(done: rounds.Rounds) -> str:
    text = f"""\
{done.traffic.notes:,} sightings; median (range) of {done.options.rounds} rounds, and of
{done.options.load_rounds} for the peers' ingest and import. The lists hold {done.short:,} and
{done.long:,} serials, half of them stored. A pattern has two `?` at random places, and a round
gives the mean of {rounds.PATTERNS}. Under load, {TRACES_A_SECOND} traces arrive a second.
{done.answers.rows_compared:,} rows of the peers' answers equalled ours in every column.

Each peer has one table with all the fields, and syncs every commit. It gets its CSV with times as
numbers, accounts masked and repeats numbered, which is not timed. In ingest it may commit together
all that the agents have in flight, {BLOCKS_IN_FLIGHT} batches of {BLOCK_NOTES:,} each. The plain
DuckDB has no index, and rejects duplicates with a join. Peers are always asked in a warm process,
and PostgreSQL and SQLite share a list out among one connection a core. SQLite's table is
clustered by serial after the ingest, which is not timed.
At its best a peer answers a pattern by looking up each serial that it can be, if that beats LIKE.
"""
    return "\n\n".join(textwrap.fill(part, 100) for part in text.split("\n\n")) + "\n"


def report(done: rounds.Rounds) -> str:
    figures = done.figures
    loaded = [rounds.TRACE_LOADED, spell(figures.jobs[rounds.TRACE_LOADED][OURS]),
              f"under {LOADED_P99_MS}",
              verdict(figures.median(rounds.TRACE_LOADED) < LOADED_P99_MS)]
    return "\n".join([method(done), figures.comparison(TARGETS),
                      table(["Job", OURS, "Target", "Result"], [loaded]),
                      figures.table([rounds.TRACE_P99, rounds.PATTERN_CLI])])


def run(options: argparse.Namespace, folder: Path) -> str:
    peers = list(dict.fromkeys(options.peers or PEERS))
    install(peers)
    traffic = Traffic.shared(folder, options.notes or FULL_SIZE, options.seed)
    done = rounds.Rounds(options, folder, traffic)

    def measure(system: System) -> None:
        start = time.monotonic()
        with contextlib.closing(system):
            done.measure(system)
        shutil.rmtree(system.folder)
        progress(f"{system.name} took {time.monotonic() - start:.0f} s")

    measure(Ours(folder / OURS, traffic, options))
    batches = Batches(traffic, folder / "batches")
    for name in peers:
        measure(PEERS[name](folder / name, batches))
    if done.answers.faults:
        progress(done.figures.comparison(TARGETS))
        raise RuntimeError("\n".join(["the answers were not the same:", *done.answers.faults]))
    return report(done)
