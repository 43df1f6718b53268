"""The timed jobs. Each checks its answer, and records figures by name."""

import collections
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .site import Site, run
from .traffic import Traffic

Figures = collections.defaultdict[str, list[float]]


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def check(what: str, got: int, expected: int) -> None:
    if got != expected:
        raise RuntimeError(f"{what}: got {got}, expected {expected}")


def ingest(site: Site, traffic: Traffic, figures: Figures) -> None:
    configs = [site.agent_config(number) for number in range(len(traffic.parts))]
    spooling = seconds_of(lambda: [run("notetrail-agent", "-c", config, "submit", part)
                                   for config, part in zip(configs, traffic.parts)])
    figures["Spooling CSV, one agent (notes/s)"].append(traffic.notes / spooling)
    with ThreadPoolExecutor(len(configs)) as agents:
        flushing = seconds_of(lambda: list(
            agents.map(lambda config: run("notetrail-agent", "-c", config, "flush"), configs)))
    figures["Ingest from filled spools (notes/s)"].append(traffic.notes / flushing)


def bulk_import(site: Site, traffic: Traffic, figures: Figures) -> None:
    seconds = seconds_of(lambda: site.cli("import", *traffic.parts))
    figures["Import of CSV (notes/s)"].append(traffic.notes / seconds)


def trace(site: Site, traffic: Traffic, figures: Figures) -> None:
    times_ms = []
    for serial in traffic.serials(1000):
        start = time.perf_counter()
        rows = site.get(f"/v1/trace?serial={serial}")
        times_ms.append((time.perf_counter() - start) * 1000)
        check(f"trace {serial}", rows.count(b'"exact"'), traffic.sightings[serial])
    figures["Trace over HTTP, median (ms)"].append(statistics.median(times_ms))
    figures["Trace over HTTP, p99 (ms)"].append(statistics.quantiles(times_ms, n=100)[-1])
    figures["Trace with the CLI (ms)"].append(1000 * statistics.median(
        seconds_of(lambda: site.cli("trace", serial)) for serial in traffic.serials(20)))


def lookup(site: Site, traffic: Traffic, figures: Figures, count: int) -> None:
    path, rows = traffic.serial_list(count)
    output = traffic.folder / "answer.csv"
    seconds = seconds_of(lambda: site.cli("lookup", path, "--format", "csv", output=output))
    check(f"lookup of {count}", output.read_bytes().count(b"\n") - 1, rows)
    figures[f"Lookup of {count:,} serials (serials/s)"].append(count / seconds)
