"""Runs real nginx, Flume and HBase on loopback, for the sink set up in DIR."""

import argparse
import contextlib
import fcntl
import itertools
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import ClusterError, probes, software
from .components import STANDALONE, Component, HBase, Layout
from .distributed import DISTRIBUTED, split_notes
from .process import Process
from .settings import Settings, distributed_mark

START_SECONDS = 240


@contextlib.contextmanager
def exclusive(cluster: Path) -> Iterator[None]:
    cluster.mkdir(mode=0o700, exist_ok=True)
    with open(cluster / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def wait_until_ready(components: list[Component]) -> None:
    deadline = time.monotonic() + START_SECONDS
    for awaited in components:
        while not awaited.ready():
            for process in (component.process for component in components):
                if not process.pid():
                    raise ClusterError(f"{process.name} ended while starting: "
                                       f"see {process.log} and {process.output}")
            if time.monotonic() > deadline:
                raise ClusterError(f"{awaited.name} is not ready after {START_SECONDS} s: "
                                   f"see {awaited.process.log}")
            time.sleep(0.1)


def by_name(layout: Layout) -> dict[str, tuple[type[Component], int | None]]:
    return {f"{kind.name}{number or ''}": (kind, number) for kind, number in layout}


def choose(folder: Path, names: list[str]) -> Layout:
    """The named part of the folder's cluster, or all of it, in starting order."""
    known = by_name(DISTRIBUTED if distributed_mark(folder).exists() else STANDALONE)
    for name in names:
        if name not in known:
            raise ClusterError(f"the cluster in {folder} has no '{name}': "
                               f"it has {', '.join(known)}")
    return [member for name, member in known.items() if name in (names or known)]


def make_distributed(folder: Path) -> None:
    if not Settings(folder).on_hbase:
        raise ClusterError("two sinks need HBase: `notetrail init --store hbase` sets that up")
    with exclusive(folder / "cluster"):
        # Its tables and channel would be left behind, and look lost.
        if any((folder / "cluster" / name).exists() for name in (HBase.name, "flume")):
            raise ClusterError(f"{folder} has a standalone cluster: take a new folder")
        distributed_mark(folder).touch()


def start(folder: Path, layout: Layout) -> None:
    settings = Settings(folder)
    components = [kind(folder / "cluster", settings, number) for kind, number in layout]
    with exclusive(folder / "cluster"):
        missing = [component for component in components if not component.process.pid()]
        for component in missing:
            component.process.kill()  # whatever outlived its main process
            for port in component.ports():
                if not probes.port_is_free(port):
                    raise ClusterError(f"port {port}, which {component.name} needs, is in use")
        commands = {component: component.prepare() for component in missing}
        try:
            for stage in sorted({component.stage for component in components}):
                for component in missing:
                    if component.stage == stage:
                        component.process.launch(commands[component])
                wait_until_ready([each for each in components if each.stage <= stage])
        except BaseException:
            for component in missing:
                component.process.kill()
            raise
    print(f"cluster: ready: {', '.join(by_name(layout))}", file=sys.stderr)


def stop(folder: Path, layout: Layout, kill: bool) -> None:
    kinds = {name: kind for name, (kind, _) in by_name(layout).items()}

    def end(name: str) -> None:
        process = Process(folder / "cluster", name)
        if kill:
            process.kill()
        else:
            process.stop(kinds[name].stop_seconds)

    if not folder.is_dir():
        raise ClusterError(f"{folder} is not a folder")
    if (folder / "cluster").is_dir():
        with exclusive(folder / "cluster"), ThreadPoolExecutor(len(kinds)) as threads:
            for _, names in itertools.groupby(reversed(kinds), lambda name: kinds[name].stage):
                list(threads.map(end, names))


def fetch() -> None:
    for name in "java", "nginx":
        software.program(name)
    for name in "flume", "hbase":
        software.jars(name)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/cluster", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fetch", help="get the programs and jars, and start nothing")
    for name, purpose in {
        "start": "start what is not running, and wait until it is ready",
        "stop": "stop, and keep the data",
        "kill": "stop at once, as a crash would",
        "pid": "print a component's process id; exit 1 if it is not running",
        "split": "halve some regions of a distributed cluster's notes table",
    }.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument("folder", metavar="DIR", type=Path, help="the folder of sink.conf")
        if name != "split":
            command.add_argument(
                "names", metavar="COMPONENT", nargs=1 if name == "pid" else "*",
                help="; or if distributed, ".join(
                    ", ".join(by_name(layout)) for layout in (STANDALONE, DISTRIBUTED)))
        if name == "start":
            command.add_argument(
                "--distributed", action="store_true",
                help="run two region servers, two Flumes and two sinks; the folder stays so")
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> int:
    if arguments.command == "fetch":
        fetch()
        return 0
    folder = arguments.folder.resolve()
    if arguments.command == "split":
        split_notes(folder)
        return 0
    if arguments.command == "start" and arguments.distributed:
        make_distributed(folder)
    layout = choose(folder, arguments.names)
    if arguments.command == "pid":
        pid = Process(folder / "cluster", arguments.names[0]).pid()
        if not pid:
            return 1
        print(pid)
    elif arguments.command == "start":
        start(folder, layout)
    else:
        stop(folder, layout, kill=arguments.command == "kill")
    return 0


def main() -> int:
    # A start that is cut short cleans up, whichever signal cuts it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run(parse_arguments())
    except (ClusterError, OSError) as error:
        print(f"cluster: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("cluster: interrupted", file=sys.stderr)
    return 2
