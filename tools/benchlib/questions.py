"""Times each question that staff and auditors ask, through the CLI, on a filled store."""

import csv
import datetime
import time
from collections.abc import Callable

from .jobs import Figures, check, seconds_of
from .site import Argument, Site
from .traffic import Traffic


def first_payout(traffic: Traffic) -> dict[str, str]:
    with open(traffic.parts[0], newline="", encoding="utf-8") as rows:
        return next(row for row in csv.DictReader(rows)
                    if row["event"] == "withdrawal" and row["device"].startswith("ATM")
                    and "?" not in row["serial"] and not row["outcome"])


def timer(site: Site, figures: Figures) -> Callable[..., None]:
    def ask(name: str, expected: str, *arguments: Argument) -> None:
        start = time.perf_counter()
        answer = site.cli(*arguments, "--format", "csv")
        figures[f"{name} (ms)"].append((time.perf_counter() - start) * 1000)
        check(f"{name}: finding {expected}", expected in answer, True)

    return ask


def ask_all(site: Site, traffic: Traffic, figures: Figures) -> None:
    ask = timer(site, figures)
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
    figures["Dispute check, opening a case (ms)"].append(1000 * seconds_of(lambda: site.cli(
        "dispute", serial, "--device", device, "--from", payout["time"], "--to", payout["time"],
        "--card", payout["account"][-4:])))


def watch(site: Site, traffic: Traffic, figures: Figures) -> None:
    """From adding a list until the check of history has raised an alert."""
    path, _ = traffic.serial_list(10_000)
    start = time.perf_counter()
    site.cli("watchlists", "add", "bench", "--file", path)
    figures["Adding a watchlist of 10,000 (ms)"].append((time.perf_counter() - start) * 1000)
    while not site.get("/v1/alerts?limit=1"):
        check("an alert within a minute", time.perf_counter() - start < 60, True)
        time.sleep(0.02)
    figures["Until its first alert from history (ms)"].append((time.perf_counter() - start) * 1000)
