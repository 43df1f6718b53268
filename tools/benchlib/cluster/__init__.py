"""Ingest and batch lookups on HBase, against stock Flume and a Thrift client."""

import argparse
from pathlib import Path

from ..report import Target
from ..traffic import AGENTS, Traffic
from .contest import STOCK_FLUME, THRIFT_CLIENT, Contest

NOTES = 10_000_000
SMALL_STORE_PERCENT = 15
LONG_LIST_PERCENT = 1
SHORT_LIST = 2000
# A lookup takes a second or less, so it can have more rounds than a load.
LOOKUPS_A_ROUND = 3

METHOD = f"""\
Both sides use one standalone HBase, with 16 salted regions and the log synced to disk for every
write. Ingest is from {AGENTS} senders whose spools or request bodies are ready, until the last note
is stored, and includes an idle Flume's wait of up to 5 s. Loading the smaller store warms the JVMs.
Both tables are flushed before they are read, and both sides get the same lists, half of whose
serials were seen. Each client is already running, and writes its answer to a file: ours asks
`POST /v1/lookup` for CSV, and the peer leaves its cells packed. Every round's answers are compared.
"""


def run(options: argparse.Namespace, folder: Path) -> str:
    notes = options.notes or NOTES
    long_list = max(notes * LONG_LIST_PERCENT // 100, 1)
    small = Traffic.shared(folder, max(notes * SMALL_STORE_PERCENT // 100, 1), options.seed)
    large = Traffic.shared(folder, notes, options.seed)
    ingest = Target(f"Ingest of {notes:,} notes (notes/s)", 8, STOCK_FLUME)
    dense, sparse = (
        Target(f"Lookup of {count:,} serials in {traffic.notes:,} sightings (serials/s)", factor,
               THRIFT_CLIENT)
        for count, traffic, factor in ((long_list, small, 3), (SHORT_LIST, large, 1)))
    lookups = options.rounds * LOOKUPS_A_ROUND

    contest = Contest(folder, options.port, options.row_key)
    with contest.running(notes):
        with contest.loaded(small, None) as stores:
            contest.look_up(stores, dense.job, long_list, lookups, long_list)
        for number in range(options.load_rounds):
            with contest.loaded(large, ingest.job) as stores:
                if number == 0:
                    contest.look_up(stores, sparse.job, SHORT_LIST, lookups, long_list)
    return (f"{METHOD}\n{contest.figures.comparison([ingest, dense, sparse])}\n"
            f"Microseconds of processor time for each note or listed serial:\n\n"
            f"{contest.profile.table()}")
