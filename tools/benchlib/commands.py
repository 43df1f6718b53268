"""The command line, the rounds and the report."""

import argparse
import collections
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from . import jobs, questions
from .site import ROOT, Site, run
from .traffic import Traffic


def run_rounds(options: argparse.Namespace, store: str, traffic: Traffic) -> jobs.Figures:
    figures: jobs.Figures = collections.defaultdict(list)
    folder = traffic.folder / "site"
    for number in range(options.rounds):
        print(f"{store}: round {number + 1} of {options.rounds}", file=sys.stderr)
        for load in (jobs.bulk_import, jobs.ingest):
            site = Site(folder, options.port, store, options.row_key, f"{load.__name__}{number}")
            with site.running():
                load(site, traffic, figures)
                if load is jobs.ingest:
                    jobs.trace(site, traffic, figures)
                    jobs.lookup(site, traffic, figures, 10_000)
                    jobs.lookup(site, traffic, figures, min(1_000_000, traffic.notes))
                    questions.ask_all(site, traffic, figures)
                    questions.watch(site, traffic, figures)
            shutil.rmtree(folder)
    return figures


def measure(options: argparse.Namespace, store: str, traffic: Traffic) -> jobs.Figures:
    if store == "embedded":
        return run_rounds(options, store, traffic)
    home = Site(traffic.folder / "cluster", options.port, store, options.row_key, "unused")
    run(ROOT / "tools" / "cluster", "start", home.folder)
    try:
        return run_rounds(options, store, traffic)
    finally:
        run(ROOT / "tools" / "cluster", "stop", home.folder)


def spell(values: list[float]) -> str:
    def number(value: float) -> str:
        return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"

    return f"{number(statistics.median(values))} ({number(min(values))} to {number(max(values))})"


def main() -> int:
    parser = argparse.ArgumentParser(description="Time ingest and each kind of question.")
    parser.add_argument("--notes", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", choices=["embedded", "hbase"], help="only this one")
    parser.add_argument("--row-key", choices=["salted", "reversed"], default="salted")
    parser.add_argument("--port", type=int, default=8570)
    options = parser.parse_args()

    subprocess.run([ROOT / "tools/lib/build.sh", "build"], check=True)
    stores = [options.store] if options.store else ["embedded", "hbase"]
    # Not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        traffic = Traffic(Path(folder), options.notes, options.seed)
        results = [measure(options, store, traffic) for store in stores]

    print(f"{options.notes:,} notes; median (range) of {options.rounds} rounds\n")
    print("| Job | " + " | ".join(stores) + " |\n|---" + "|---" * len(stores) + "|")
    for name in results[0]:
        print(f"| {name} | " + " | ".join(spell(figures[name]) for figures in results) + " |")
    return 0
