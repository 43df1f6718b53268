"""The product's programs, each on a faulty disk of its own."""

import http.client
import json
import subprocess
import threading
import time
from pathlib import Path

from . import BIN, ROOT, Broken, wait_until
from .disk import Disk

Argument = str | int | Path
Process = subprocess.Popen[bytes]

# Short waits fit more faults into a run. Nothing that bears on durability is changed.
AGENT_TIMING = ("settle_seconds = 1; stall_seconds = 1; retry_max_seconds = 1; resend_seconds = 2;"
                " heartbeat_seconds = 1;\n")
START_SECONDS = 240


def run(program: Argument, *arguments: Argument, stdin: str = "", worst_status: int = 0) -> str:
    command = [str(BIN / str(program)), *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=900)
    if not 0 <= result.returncode <= worst_status:
        raise Broken(f"{' '.join(command)} gave status {result.returncode}: {result.stderr}")
    return result.stdout


def cluster(command: str, home: Path, *components: str) -> None:
    run(ROOT / "tools" / "cluster", command, home, *components)


def end(process: Process | None) -> None:
    if process:
        process.kill()
        process.wait()


class Machine:
    """Whoever holds `power` keeps commands from starting."""

    def __init__(self, folder: Path, name: str, program: str, *service: str) -> None:
        self.name = name
        self.disk = Disk(folder / f"{name}-disk")
        self.config, self.log = folder / f"{name}.conf", folder / f"{name}.log"
        self.power = threading.RLock()
        self.service: Process | None = None
        self.commands: list[Process] = []
        self._program, self._service_arguments = program, service

    def _spawn(self, *arguments: Argument) -> Process:
        with open(self.log, "ab") as log:
            return subprocess.Popen([BIN / self._program, "-c", self.config, *map(str, arguments)],
                                    stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                    env=self.disk.environment)

    def command(self, *arguments: Argument) -> bool:
        with self.power:
            process = self._spawn(*arguments)
            self.commands = [each for each in self.commands if each.returncode is None] + [process]
        return process.wait() == 0

    def start(self) -> None:
        self.service = self._spawn(*self._service_arguments)

    def check_running(self) -> None:
        if self.service and self.service.poll() is not None:
            raise Broken(f"{self.name} ended by itself, with status {self.service.returncode}: "
                         + self.log.read_text()[-500:])

    def kill_service(self) -> None:
        self.check_running()
        end(self.service)
        self.service = None

    def kill_all(self) -> None:
        for process in self.commands:
            process.kill()
        self.kill_service()
        for process in self.commands:
            process.wait()


class Agent(Machine):
    def __init__(self, folder: Path, name: str, url: str, proxy_port: int) -> None:
        super().__init__(folder, name, "notetrail-agent", "run")
        self.inbox = folder / f"{name}-inbox"
        self.inbox.mkdir()
        self.config.write_text(
            (folder / "agent.conf").read_text()
            .replace(url, f"http://127.0.0.1:{proxy_port}")
            .replace('"spool.db"', f'"{self.disk.files}/spool.db"')
            .replace('"inbox"', f'"{self.inbox}"') + AGENT_TIMING)

    def status(self) -> dict[str, object]:
        with self.power:
            return dict(json.loads(subprocess.run(
                [BIN / "notetrail-agent", "-c", self.config, "status", "--format", "json"],
                env=self.disk.environment, stdout=subprocess.PIPE, check=True, timeout=60).stdout))


class Sink(Machine):
    def __init__(self, folder: Path, port: int, namespace: str) -> None:
        super().__init__(folder, "sink", "notetrail-sink")
        self.port = port
        self.client_config = folder / "client.conf"
        self.config.write_text(
            self.config.read_text()
            .replace('path = "store"', f'path = "{self.disk.files}/store"')
            .replace("hbase: {", f'hbase: {{ namespace = "{namespace}";'))

    def is_healthy(self) -> bool:
        self.check_running()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    def await_health(self, seconds: float = START_SECONDS) -> None:
        wait_until(self.is_healthy, seconds, "the sink could not store")

    def cli(self, *arguments: Argument, stdin: str = "", worst_status: int = 0) -> str:
        return run("notetrail", "-c", self.client_config, *arguments, stdin=stdin,
                   worst_status=worst_status)

    def lookup(self, serials: str) -> str:
        """HBase may take writes while some of its regions are still opening."""
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                return self.cli("lookup", "-", "--format", "csv", stdin=serials, worst_status=1)
            except Broken as refusal:
                if "HTTP 503" not in str(refusal) or time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def sightings(self) -> int:
        lines = self.cli("regions", "--format", "json").splitlines()
        return sum(json.loads(line)["sightings"] for line in lines)
