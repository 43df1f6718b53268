"""Times each question that staff and auditors ask, through the CLI, on a filled store."""

import argparse
import csv
import datetime
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from . import jobs, site as programs
from .jobs import check, seconds_of
from .report import OURS, Figures, spell, table
from .site import ROOT, Argument, Site
from .traffic import Traffic

FULL_SIZE = 1_000_000


def first_payout(traffic: Traffic) -> dict[str, str]:
    with open(traffic.parts[0], newline="", encoding="utf-8") as rows:
        return next(row for row in csv.DictReader(rows)
                    if row["event"] == "withdrawal" and row["device"].startswith("ATM")
                    and "?" not in row["serial"] and not row["outcome"])


def timer(site: Site, figures: Figures) -> Callable[..., None]:
    def ask(name: str, expected: str, *arguments: Argument) -> None:
        start = time.perf_counter()
        answer = site.cli(*arguments, "--format", "csv")
        figures.add(f"{name} (ms)", (time.perf_counter() - start) * 1000)
        check(f"{name}: finding {expected}", expected in answer, True)

    return ask


def ask_all(site: Site, traffic: Traffic, figures: Figures) -> None:
    ask = timer(site, figures)
    os.sync()  # Or the first audit entry waits for the last lookup's output to reach the disk.
    payout = first_payout(traffic)
    serial, device = payout["serial"], payout["device"]
    day = datetime.date.fromisoformat(payout["time"][:10])
    that_day = ("--from", str(day), "--to", str(day))

    ask("Trace with near matches", serial, "trace", serial, "--near")
    ask("Search, two ?", serial, "search", f"{serial[:2]}?{serial[3:7]}?{serial[8:]}")
    ask("Search, four ?", serial, "search", f"??{serial[2:8]}??")
    ask("Search, prefix of 7", serial, "search", "--prefix", serial[:7])
    ask("Search, suffix of 5", serial, "search", "--suffix", serial[5:])
    ask("Search, range of 1,000", serial, "search", "--range", f"{serial[:7]}000..{serial[:7]}999")
    ask("Journal of a device's day", serial, "journal", device, *that_day)
    ask("Notes of a transaction", serial, "transaction", payout["transaction"])
    ask("Events of the bank's day", payout["transaction"], "events", *that_day)
    ask("Coverage of 30 days", device, "coverage", "--from", str(day), "--to",
        str(day + datetime.timedelta(days=29)))
    ask("Statistics by device and day", device, "statistics", "--by", "device")
    ask("Clones in all history", "serial", "clones")
    figures.add("Dispute check, opening a case (ms)", 1000 * seconds_of(lambda: site.cli(
        "dispute", serial, "--device", device, "--from", payout["time"], "--to", payout["time"],
        "--card", payout["account"][-4:])))


def watch(site: Site, traffic: Traffic, figures: Figures) -> None:
    """From adding a list until the check of history has raised an alert."""
    path, _ = traffic.serial_list(10_000)
    start = time.perf_counter()
    site.cli("watchlists", "add", "bench", "--file", path)
    figures.add("Adding a watchlist of 10,000 (ms)", (time.perf_counter() - start) * 1000)
    while not site.get("/v1/alerts?limit=1"):
        check("an alert within a minute", time.perf_counter() - start < 60, True)
        time.sleep(0.02)
    figures.add("Until its first alert from history (ms)", (time.perf_counter() - start) * 1000)


def run_rounds(options: argparse.Namespace, folder: Path, store: str, traffic: Traffic) -> Figures:
    figures = Figures()
    for number in range(options.rounds):
        for load in (jobs.bulk_import, jobs.ingest):
            site = Site(folder / "site", options.port, store, options.row_key,
                        f"{load.__name__}{number}")
            with site.running():
                load(site, traffic, figures)
                if load is jobs.ingest:
                    jobs.trace(site, traffic, figures)
                    jobs.lookup(site, traffic, figures, 10_000)
                    jobs.lookup(site, traffic, figures, min(1_000_000, traffic.notes))
                    ask_all(site, traffic, figures)
                    watch(site, traffic, figures)
            shutil.rmtree(site.folder)
    return figures


def measure(options: argparse.Namespace, folder: Path, store: str, traffic: Traffic) -> Figures:
    if store == "embedded":
        return run_rounds(options, folder, store, traffic)
    home = Site(folder / "cluster", options.port, store, options.row_key, "unused")
    programs.run(ROOT / "tools" / "cluster", "start", home.folder)
    try:
        return run_rounds(options, folder, store, traffic)
    finally:
        programs.run(ROOT / "tools" / "cluster", "stop", home.folder)


def run(options: argparse.Namespace, folder: Path) -> str:
    traffic = Traffic.shared(folder, options.notes or FULL_SIZE, options.seed)
    stores = [options.store] if options.store else ["embedded", "hbase"]
    results = [measure(options, folder, store, traffic).jobs for store in stores]
    rows = ([job, *(spell(jobs_of[job][OURS]) for jobs_of in results)] for job in results[0])
    return (f"{traffic.notes:,} notes; median (range) of {options.rounds} rounds.\n\n"
            + table(["Job", *stores], rows))
