"""The command line.

A suite is a module of this package with `run(options, folder)`, which returns Markdown. The folder
is empty, lies on a real disk and is deleted afterwards. `options.notes` is None for full size.
"""

import argparse
import importlib
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .report import hardware, progress
from .site import ROOT

SUITES = ["embedded", "cluster", "agent", "growth", "keys", "questions"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time notetrail and its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE",
                        help=f"{', '.join(SUITES)}; without any, all")
    parser.add_argument("--notes", type=positive, help="in place of each suite's full size")
    parser.add_argument("--rounds", type=positive, default=3, help="of each job (3)")
    parser.add_argument("--load-rounds", type=positive,
                        help="of the jobs that fill a store, where they should be fewer")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--port", type=int, default=8570, help="the first of those used (8570)")
    parser.add_argument("--peer", action="append", dest="peers",
                        choices=["postgresql", "sqlite", "duckdb", "duckdb-keyed"],
                        help="embedded: only this peer; may be repeated")
    parser.add_argument("--store", choices=["embedded", "hbase"], help="questions: only this one")
    parser.add_argument("--row-key", choices=["salted", "reversed"], default="salted")
    options = parser.parse_args(arguments)
    options.load_rounds = options.load_rounds or options.rounds
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"no suite is called {name}; there are {', '.join(SUITES)}")
    return options


def main() -> int:
    options = parse(sys.argv[1:])
    # So that servers are stopped and scratch files deleted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    subprocess.run([ROOT / "tools/lib/build.sh", "build"], check=True)
    print(f"`{shlex.join(['tools/bench', *sys.argv[1:]])}` on {hardware()}.", flush=True)
    # Not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as scratch:
        for name in options.suites or SUITES:
            suite = importlib.import_module(f"{__package__}.{name}")
            start = time.monotonic()
            with tempfile.TemporaryDirectory(prefix=f"{name}-", dir=scratch) as folder:
                markdown = suite.run(options, Path(folder))
            print(f"\n## {name.capitalize()}\n\n{markdown.strip()}", flush=True)
            progress(f"{name} took {time.monotonic() - start:.0f} s")
    return 0
