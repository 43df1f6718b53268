"""Runs real nginx, Flume and HBase on loopback, for the sink set up in DIR."""

import argparse
import contextlib
import fcntl
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import ClusterError, probes, software
from .components import COMPONENTS, Component
from .process import Process
from .settings import Settings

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


def start(folder: Path, names: list[str]) -> None:
    settings = Settings(folder)
    components = [COMPONENTS[name](folder / "cluster", settings) for name in names]
    with exclusive(folder / "cluster"):
        missing = [component for component in components if not component.process.pid()]
        for component in missing:
            component.process.kill()  # whatever outlived its main process
            for port in component.ports():
                if not probes.port_is_free(port):
                    raise ClusterError(f"port {port}, which {component.name} needs, is in use")
        commands = [component.prepare() for component in missing]
        try:
            for component, command in zip(missing, commands):
                component.process.launch(command)
            wait_until_ready(components)
        except BaseException:
            for component in missing:
                component.process.kill()
            raise
    print(f"cluster: ready: {', '.join(names)}", file=sys.stderr)


def stop(folder: Path, names: list[str], kill: bool) -> None:
    def end(name: str) -> None:
        process = Process(folder / "cluster", name)
        if kill:
            process.kill()
        else:
            process.stop(COMPONENTS[name].stop_seconds)

    if not folder.is_dir():
        raise ClusterError(f"{folder} is not a folder")
    if (folder / "cluster").is_dir():
        with exclusive(folder / "cluster"), ThreadPoolExecutor(len(names)) as threads:
            list(threads.map(end, names))


def fetch() -> None:
    for name in "java", "nginx":
        software.program(name)
    for name in "flume", "hbase":
        software.jars(name)


def component_name(text: str) -> str:
    if text not in COMPONENTS:
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(COMPONENTS)}")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/cluster", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fetch", help="get the programs and jars, and start nothing")
    for name, purpose in {
        "start": "start what is not running, and wait until it is ready",
        "stop": "stop, and keep the data",
        "kill": "stop at once, as a crash would",
        "pid": "print a component's process id; exit 1 if it is not running",
    }.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument("folder", metavar="DIR", type=Path, help="the folder of sink.conf")
        command.add_argument("names", metavar="COMPONENT", type=component_name,
                             nargs=1 if name == "pid" else "*", help=", ".join(COMPONENTS))
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> int:
    if arguments.command == "fetch":
        fetch()
        return 0
    folder = arguments.folder.resolve()
    names = [name for name in COMPONENTS if name in (arguments.names or COMPONENTS)]
    if arguments.command == "pid":
        pid = Process(folder / "cluster", names[0]).pid()
        if not pid:
            return 1
        print(pid)
    elif arguments.command == "start":
        start(folder, names)
    else:
        stop(folder, names, kill=arguments.command == "kill")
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
