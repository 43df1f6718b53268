"""The order of the work, and the report."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..report import Figures
from ..site import ROOT
from . import journal, plots, product, reading, writing
from .designs import all_designs
from .hbase import HBase
from .sightings import Sightings

FULL_SIZE = 1_500_000
PLOTS = ROOT / "build" / "plots"

DESIGNS_METHOD = """\
{sightings:,} fully read sightings of {serials:,} serials from {devices} devices, one small cell
each. They are written in order of arrival, {call:,} to a synced call, on {links} connections; the
spread is counted against the regions that HBase reports. One region server holds all regions, so
the spread, and not the rate, shows what more servers would gain. Plain and device-first keys are
split into equal regions with hindsight, which no real table has.

Reads are of cached store files. They are timed from sending an encoded request to the last byte of
its reply, and every answer is checked against the traffic. A range lies in a run of new notes. It
is one scan for plain keys, a skip scan for device-first keys and 1,000 gets for the rest. A search
is a bounded scan where the key starts with what is known, a scan of all values for MD5 keys, and
otherwise a skip scan. Figures are the median (range) of rounds: {load_rounds} of writing and
{rounds} of reading, after one to warm up, in rotating order. A round gives the median of {traces}
traces and of {ranges} ranges, and makes each search once. The share of consecutive writes is over
all such windows."""

JOURNAL_METHOD = """\
A record is one note that an ATM loaded, paid out, took in or unloaded, and the question is all that
one ATM did in a span of time. The four tables, one for each of those events, and the single table
have a row and a cell a record, keyed by device and time. The four scans run at once, on four
connections. notetrail's journal is the table that the sink wrote from an import: a row is a chunk
of one device, hour and event, and the scan returns whole hours. An agent that sends each event at
once makes smaller chunks. The time ends with the last byte from HBase, so neither merging the four
nor unpacking chunks is in it. Median (range) of {rounds} rounds, each the median over its spans."""


def run(options: argparse.Namespace, folder: Path) -> str:
    hbase = HBase(folder, options.port)
    designs_figures = Figures()
    try:
        with ThreadPoolExecutor(1) as background:
            started = background.submit(hbase.start)
            sightings = Sightings.simulate(folder / "notes.csv", options.notes or FULL_SIZE,
                                           options.seed).fully_read()
            designs = all_designs(sightings)
            loads = [writing.Load(design, sightings) for design in designs]
            branch = journal.simulate_branch(folder / "branch.csv", options.seed)
            started.result()
        for scheme in product.SCHEMES:
            product.fill_and_check(hbase, scheme, branch)
        writing.measure(hbase, loads, options.load_rounds, designs_figures)
        reading.measure(hbase, designs, sightings, options, designs_figures)
        journal_figures, journal_rows = journal.measure(hbase, branch, options)
    finally:
        hbase.end()

    PLOTS.mkdir(parents=True, exist_ok=True)
    plots.key_designs(designs_figures, PLOTS / "key-designs.svg")
    plots.journal_scan(journal_figures, PLOTS / "journal-scan.svg")
    return "\n\n".join(part.strip() for part in [
        designs_figures.table(),
        DESIGNS_METHOD.format(sightings=len(sightings.serials), devices=len(sightings.names),
                              serials=len(set(sightings.serials)), call=writing.CALL_ROWS,
                              links=writing.CONNECTIONS, rounds=options.rounds,
                              load_rounds=options.load_rounds, traces=reading.TRACES,
                              ranges=reading.RANGES),
        journal.table(journal_figures, journal_rows),
        JOURNAL_METHOD.format(rounds=options.rounds),
        f"The plots are in `{PLOTS.relative_to(ROOT)}`."])
