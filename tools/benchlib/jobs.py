"""The timed jobs. Each checks its answer, and records figures by name."""

import os
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from .report import Figures
from .site import Site, run
from .traffic import Traffic

Item = TypeVar("Item")


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def check(what: str, got: int, expected: int) -> None:
    if got != expected:
        raise RuntimeError(f"{what}: got {got}, expected {expected}")


def p99(values: list[float]) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[-1]


def at_once(job: Callable[[Item], object], items: Iterable[Item]) -> None:
    items = list(items)
    with ThreadPoolExecutor(len(items)) as threads:
        list(threads.map(job, items))


def fill_spools(site: Site, traffic: Traffic) -> list[Path]:
    """Gives each part to an agent with a new spool, and returns their configurations."""
    for old in site.folder.glob("spool*"):
        old.unlink()
    configs = [site.agent_config(number) for number in range(len(traffic.parts))]
    at_once(lambda each: run("notetrail-agent", "-c", each[0], "submit", each[1]),
            zip(configs, traffic.parts))
    return configs


def flush_spools(configs: list[Path]) -> None:
    at_once(lambda config: run("notetrail-agent", "-c", config, "flush"), configs)


def seconds_on_idle_disk(job: Callable[[], object]) -> float:
    """What came before may have left files to write, which would slow this job's syncs."""
    os.sync()
    return seconds_of(job)


def ingest(site: Site, traffic: Traffic, figures: Figures) -> None:
    configs = [site.agent_config(number) for number in range(len(traffic.parts))]
    spooling = seconds_of(lambda: [run("notetrail-agent", "-c", config, "submit", part)
                                   for config, part in zip(configs, traffic.parts)])
    figures.add("Spooling CSV, one agent (notes/s)", traffic.notes / spooling)
    flushing = seconds_of(lambda: flush_spools(configs))
    figures.add("Ingest from filled spools (notes/s)", traffic.notes / flushing)


def bulk_import(site: Site, traffic: Traffic, figures: Figures) -> None:
    seconds = seconds_of(lambda: site.cli("import", *traffic.parts))
    figures.add("Import of CSV (notes/s)", traffic.notes / seconds)


def trace(site: Site, traffic: Traffic, figures: Figures) -> None:
    times_ms = []
    serials = traffic.serials(1000)
    sightings = traffic.sightings_of(serials)
    for serial in serials:
        start = time.perf_counter()
        rows = site.get(f"/v1/trace?serial={serial}")
        times_ms.append((time.perf_counter() - start) * 1000)
        check(f"trace {serial}", rows.count(b'"exact"'), sightings[serial])
    figures.add("Trace over HTTP, median (ms)", statistics.median(times_ms))
    figures.add("Trace over HTTP, p99 (ms)", p99(times_ms))
    figures.add("Trace with the CLI (ms)", 1000 * statistics.median(
        seconds_of(lambda: site.cli("trace", serial)) for serial in traffic.serials(20)))


def lookup(site: Site, traffic: Traffic, figures: Figures, count: int) -> None:
    path, rows = traffic.serial_list(count)
    output = traffic.folder / "answer.csv"
    seconds = seconds_on_idle_disk(
        lambda: site.cli("lookup", path, "--format", "csv", output=output))
    check(f"lookup of {count}", output.read_bytes().count(b"\n") - 1, rows)
    output.unlink()  # Or the next lookup's time includes emptying it.
    figures.add(f"Lookup of {count:,} serials (serials/s)", count / seconds)
