"""A running notetrail for one round of the benchmark."""

import contextlib
import http.client
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("NOTETRAIL_BIN", ROOT / "build" / "bin")).resolve()

Argument = str | int | Path


def run(program: Argument, *arguments: Argument, output: Path | None = None) -> str:
    """Runs a program of the build, or any by its path, and returns what it printed."""
    command = [str(BIN / str(program)), *map(str, arguments)]
    with contextlib.ExitStack() as files:
        stdout = files.enter_context(open(output, "wb")).fileno() if output else subprocess.PIPE
        result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"{' '.join(command)}: {result.stderr}")
    return result.stdout or ""


class Site:
    def __init__(self, folder: Path, port: int, store: str, row_key: str, namespace: str) -> None:
        self.folder = folder
        run("notetrail", "init", folder, "--port", port, "--store", store, "--row-key", row_key,
            "--time-zone", "Asia/Shanghai")
        config = folder / "sink.conf"
        config.write_text(
            config.read_text().replace("hbase: {", f'hbase: {{ namespace = "{namespace}";'))
        self.headers = {"Authorization": "Bearer " + (folder / "client.token").read_text().strip()}
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)

    def reconnect(self) -> None:
        """The sink closes a connection that has been idle for long."""
        self.connection.close()
        self.get("/healthz")

    def get(self, path: str) -> bytes:
        return self.ask("GET", path)

    def ask(self, method: str, path: str, content: bytes | None = None) -> bytes:
        self.connection.request(method, path, content, self.headers)
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise ConnectionError(f"{path}: {response.status} {body!r}")
        return body

    def cli(self, *arguments: Argument, output: Path | None = None) -> str:
        return run("notetrail", "-c", self.folder / "client.conf", *arguments, output=output)

    def agent_config(self, number: int) -> Path:
        """The local agent again, with a spool of its own."""
        path = self.folder / f"agent{number}.conf"
        text = (self.folder / "agent.conf").read_text()
        path.write_text(text.replace("spool.db", f"spool{number}.db"))
        return path

    def _await_health(self, sink: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + 180
        while sink.poll() is None and time.monotonic() < deadline:
            try:
                self.get("/healthz")
                return
            except OSError:
                self.connection.close()
                time.sleep(0.05)
        raise RuntimeError((self.folder / "sink.log").read_text())

    @contextlib.contextmanager
    def running(self) -> Iterator["subprocess.Popen[bytes]"]:
        with open(self.folder / "sink.log", "ab") as log:
            sink = subprocess.Popen([BIN / "notetrail-sink", "-c", self.folder / "sink.conf"],
                                    stderr=log)
        try:
            self._await_health(sink)
            yield sink
        finally:
            self.connection.close()
            sink.terminate()
            sink.wait(timeout=120)
