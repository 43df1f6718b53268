"""Drives the real programs. A Site is one folder made by `notetrail init`."""

import csv
import io
import json
import os
import pathlib
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request

ROOT = pathlib.Path(__file__).resolve().parents[2]
BIN = pathlib.Path(os.environ.get("NOTETRAIL_BIN", ROOT / "build" / "bin"))
SAMPLES = ROOT.parent / "shared" / "samples"
PORTS_PER_SITE = 30

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_port_claims = []


def wait_until(condition, seconds=30, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} did not come within {seconds} s"
        time.sleep(0.02)
    return result


def free_ports():
    """The first of a site's ports, below the ephemeral range. A UDP socket keeps other runs off."""
    for port in range(10000, 20000, PORTS_PER_SITE):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            for offset in range(PORTS_PER_SITE):
                socket.create_server(("127.0.0.1", port + offset)).close()
        except OSError:
            claim.close()
            continue
        _port_claims.append(claim)
        return port
    raise AssertionError("no free ports")


def run(program, *arguments, status=0, stdin=None, timeout=300):
    """Runs a program of the build, or any by its path. `status=None` accepts every status."""
    result = subprocess.run(
        [BIN / program, *map(str, arguments)],
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
    return result


def simulate(path, notes, *options):
    run("notetrail-simulate", "--notes", notes, "--output", path, *options)
    return path


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_captures(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def stop(process):
    if process.poll() is None:
        process.send_signal(signal.SIGTERM)
    try:
        return process.wait(timeout=60)
    finally:
        process.kill()


def memory_mb(process, field="VmRSS"):
    for line in pathlib.Path(f"/proc/{process.pid}/status").read_text().splitlines():
        if line.startswith(field + ":"):
            return int(line.split()[1]) / 1024
    raise AssertionError(f"no {field}")


class Site:
    def __init__(self, folder, store="embedded", row_key="salted", port=None):
        self.dir = pathlib.Path(folder)
        self.port = port or free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        self.inbox = self.dir / "inbox"
        self.sink = None
        self.processes = []
        run("notetrail", "init", self.dir, "--port", self.port, "--store", store,
            "--row-key", row_key, "--time-zone", "Asia/Shanghai")
        self.token = (self.dir / "client.token").read_text().strip()

    def edit(self, name, old, new):
        path = self.dir / name
        text = path.read_text()
        assert old in text, f"{name} lacks {old}"
        path.write_text(text.replace(old, new, 1))

    def spawn(self, program, *arguments, **options):
        with open(self.dir / f"{program}.log", "ab") as log:
            process = subprocess.Popen([BIN / program, *map(str, arguments)],
                                       stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        self.processes.append(process)
        return process

    def log(self, program="notetrail-sink"):
        return (self.dir / f"{program}.log").read_text()

    def start_sink(self, **options):
        self.sink = self.spawn("notetrail-sink", "-c", self.dir / "sink.conf", **options)
        wait_until(self._sink_is_ready, 120, "a healthy sink")
        return self

    def _sink_is_ready(self):
        assert self.sink.poll() is None, self.log()
        try:
            return self.http("/healthz")[0] == 200
        except OSError:
            return False

    def stop_sink(self):
        assert stop(self.sink) == 0, self.log()

    def start_agent(self, config="agent.conf", **options):
        return self.spawn("notetrail-agent", "-c", self.dir / config, "run", **options)

    def close(self):
        """Stops what still runs. Under the sanitizers, a leak shows here as a status."""
        running = [process for process in reversed(self.processes) if process.poll() is None]
        statuses = [stop(process) for process in running]
        logs = "".join(path.read_text()[-3000:] for path in self.dir.glob("*.log"))
        assert not any(statuses), logs

    def http(self, path, body=None, token="own", url=None, headers=None):
        """Returns the status, the body and the headers."""
        request = urllib.request.Request((url or self.url) + path, body, headers or {})
        if body is not None and not request.has_header("Content-type"):
            request.add_header("Content-Type", "application/octet-stream")
        if token:
            request.add_header("Authorization", f"Bearer {self.token if token == 'own' else token}")
        try:
            with _opener.open(request, timeout=120) as response:
                return response.status, response.read(), response.headers
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read(), refusal.headers

    def cli(self, *arguments, config="client.conf", **options):
        return run("notetrail", "-c", self.dir / config, *arguments, **options)

    def agent(self, *arguments, config="agent.conf", **options):
        return run("notetrail-agent", "-c", self.dir / config, *arguments, **options)

    def deliver(self, *files, config="agent.conf"):
        self.agent("submit", *files, config=config)
        self.agent("flush", config=config)

    def rows(self, *arguments, **options):
        """The rows of a command that lists, which may find nothing."""
        result = self.cli(*arguments, "--format", "json", status=None, **options)
        assert result.returncode in (0, 1), result.stderr
        return json_lines(result.stdout)

    def lookup(self, serials):
        return self.rows("lookup", "-", stdin="".join(serial + "\n" for serial in serials))

    def sightings(self):
        return sum(region["sightings"] for region in self.rows("regions"))

    def remove_spool(self):
        for path in self.dir.glob("spool.db*"):
            path.unlink()
