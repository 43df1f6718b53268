"""Injects faults into a fresh installation under traffic. Then it checks that every accepted
sighting is stored exactly once, that nothing else is, that the spools drain and that new captures
flow. Exit status: 0 all is well, 1 a promise was broken, 2 error."""

import argparse
import collections
import contextlib
import itertools
import random
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from clusterlib.settings import Settings

from . import BIN, Broken
from .faults import KINDS, Faults
from .programs import cluster, run
from .rig import Rig

PAUSE_SECONDS_MAX = 0.2
FAULTS_BETWEEN_CHECKS = 50


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/faults", description=__doc__)
    parser.add_argument("--cluster", nargs="?", const=True, type=Path, metavar="DIR",
                        help="go through nginx, Flume and HBase: new ones, or those running in "
                             "DIR, whose own sink must be stopped")
    parser.add_argument("--faults", type=int, default=50, metavar="N", help="how many (50)")
    parser.add_argument("--seed", type=int, default=1, metavar="S",
                        help="decides the order of the faults, but not their timing (1)")
    parser.add_argument("--only", nargs="+", choices=KINDS, metavar="KIND",
                        help="of " + ", ".join(KINDS))
    parser.add_argument("--ignore-syncs", choices=["agent", "sink"],
                        help="make its disk ignore syncs, to see the check fail")
    parser.add_argument("--patience", type=float, default=180, metavar="SECONDS",
                        help="how long healing may take before a sighting counts as lost (180)")
    parser.add_argument("--port", type=int, default=9470, help="the first of 30 ports (9470)")
    arguments = parser.parse_args()
    arguments.weights = {name: KINDS[name].cluster if arguments.cluster else KINDS[name].embedded
                         for name in arguments.only or KINDS}
    if arguments.only and not all(arguments.weights.values()):
        parser.error("--only names a fault that does not apply to this set-up")
    if not (BIN / "libnotetrail-faults.so").exists():
        parser.error(f"{BIN} lacks the programs: run tools/lib/build.sh build")
    return arguments


def schedule(weights: dict[str, int], chance: random.Random) -> Iterator[str]:
    """Each kind once, so that a short run has them all, and then shuffled rounds."""
    names = [name for name, weight in weights.items() if weight]
    while True:
        yield from chance.sample(names, len(names))
        names = list(collections.Counter(weights).elements())


def inject(rig: Rig, arguments: argparse.Namespace) -> None:
    faults, chance = Faults(rig, arguments.seed), random.Random(arguments.seed)
    names = list(itertools.islice(schedule(arguments.weights, chance), arguments.faults))
    started = time.monotonic()
    for number, name in enumerate(names, 1):
        time.sleep(chance.uniform(0, PAUSE_SECONDS_MAX))
        print(f"{time.monotonic() - started:7.1f} s  fault {number}: {name}", file=sys.stderr)
        KINDS[name].inject(faults)
        rig.check_running()
        if number % FAULTS_BETWEEN_CHECKS == 0:
            rig.await_accepted()
    for name, count in sorted(collections.Counter(names).items()):
        print(f"{count:6} {name}")
    print(f"Power losses dropped {faults.writes_dropped} unsynced changes.")


def prove(folder: Path, arguments: argparse.Namespace) -> None:
    own_cluster = arguments.cluster is True
    home = folder if own_cluster else arguments.cluster
    port = Settings(home).sink_port if home and not own_cluster else arguments.port
    run("notetrail", "init", folder, "--port", port, "--store", "hbase" if home else "embedded",
        "--time-zone", "Asia/Shanghai")
    rig = Rig(folder, port, home, arguments.seed, arguments.patience)
    with contextlib.ExitStack() as stack:
        if home:
            stack.callback(cluster, "kill" if own_cluster else "start", home)
            cluster("start", home)
        stack.enter_context(rig.running())
        for agent in rig.agents:
            agent.disk.knobs.syncs_ignored = arguments.ignore_syncs == "agent"
        rig.sink.disk.knobs.syncs_ignored = arguments.ignore_syncs == "sink"
        with rig.traffic():
            inject(rig, arguments)
        tally = rig.final_check()
    print(f"{arguments.faults} faults, {tally.expected} sightings accepted, {tally.stored} stored: "
          f"{tally.lost} lost, {tally.doubled} doubled, {tally.never_offered} never offered")


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = parse_arguments()
    folder = Path(tempfile.mkdtemp(prefix="notetrail-faults-")).resolve()
    try:
        prove(folder, arguments)
    except Broken as broken:
        print(f"FAILED: {broken}\nThe logs and data are in {folder}")
        return 1
    except KeyboardInterrupt:
        print(f"faults: interrupted; the logs and data are in {folder}", file=sys.stderr)
        return 2
    shutil.rmtree(folder)
    return 0
