"""The peer for ingest: Flume's HTTP source, file channel and HBase sink, one event a note."""

import contextlib
import http.client
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clusterlib import probes, software, templates
from clusterlib.components import HBASE_JAVA_OPTIONS, JAVA_OPTIONS, THROUGHPUT_OPTIONS
from clusterlib.process import Process
from clusterlib.settings import Settings

from .. import gateway
from ..traffic import AGENTS
from .cells import EVENTS_A_REQUEST, SALTS, Requests

TABLE = "stock"
FAMILY = "s"
SINKS = 3
# Each has its own log and lock, which the transactions would otherwise all wait for.
DATA_FOLDERS = ",".join(f"channel/data{number}" for number in range(8))
PATIENCE_SECONDS = 1800

SOURCE_AND_CHANNEL = """\
sources = devices
channels = disk
sinks = {sinks}
sources.devices.type = http
sources.devices.bind = 127.0.0.1
sources.devices.port = {port}
sources.devices.channels = disk
channels.disk.type = file
channels.disk.dataDirs = {data}
channels.disk.checkpointDir = channel/checkpoint
channels.disk.fsyncPerTransaction = true
channels.disk.capacity = {capacity}
channels.disk.transactionCapacity = {batch}
"""

# The log is synced to disk for each write, by hbase.wal.hsync in hbase-site.xml.
SINK = f"""\
type = hbase2
channel = disk
table = {TABLE}
columnFamily = {FAMILY}
batchSize = {EVENTS_A_REQUEST}
serializer = org.apache.flume.sink.hbase2.RegexHBase2EventSerializer
serializer.regex = (.*)
serializer.colNames = ROW_KEY
serializer.rowKeyIndex = 0
serializer.depositHeaders = true
"""

# So that a batch is one write.
WRITE_BUFFER = ("<property><name>hbase.client.write.buffer</name><value>33554432</value></property>"
                "</configuration>")


class StockFlume:
    def __init__(self, cluster: Path, settings: Settings) -> None:
        self.process = Process(cluster, "stock-flume")
        self._settings = settings
        self._port = settings.sink_port + 10

    def _connect(self) -> contextlib.AbstractContextManager[gateway.Gateway]:
        return gateway.connect(self._settings.gateway_port, framed=self._settings.framed)

    def _create_table(self) -> None:
        with self._connect() as hbase:
            hbase.create_table(TABLE, FAMILY.encode(), [salt.encode() for salt in SALTS[1:]])

    def empty_table(self) -> None:
        with self._connect() as hbase:
            hbase.drop_table(TABLE)
        self._create_table()

    def _configure(self, notes_max: int) -> None:
        folder = self.process.folder / "conf"
        templates.install(["hbase-site.xml", "log4j2.properties"], self._settings, folder)
        site = folder / "hbase-site.xml"
        site.write_text(site.read_text().replace("</configuration>", WRITE_BUFFER))
        sinks = [f"sink{number}" for number in range(SINKS)]
        lines = SOURCE_AND_CHANNEL.format(
            sinks=" ".join(sinks), port=self._port, batch=EVENTS_A_REQUEST, data=DATA_FOLDERS,
            capacity=notes_max + EVENTS_A_REQUEST).splitlines()
        lines += [f"sinks.{sink}.{line}" for sink in sinks for line in SINK.splitlines()]
        (folder / "flume.conf").write_text("".join(f"stock.{line}\n" for line in lines))

    def _await(self, what: str, happened: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not happened():
            if not self.process.pid() or time.monotonic() > deadline:
                raise RuntimeError(f"stock Flume did not {what}:\n"
                                   + self.process.output.read_text()[-2000:])
            time.sleep(0.1)

    @contextlib.contextmanager
    def running(self, notes_max: int) -> Iterator[None]:
        self._create_table()
        self._configure(notes_max)
        jars = ":".join(f"{software.jars(name)}/*" for name in ("flume", "flume-hbase", "hbase"))
        self.process.launch([
            software.program("java"), "-cp", f"conf:{jars}", *JAVA_OPTIONS, *HBASE_JAVA_OPTIONS,
            *THROUGHPUT_OPTIONS, "-Xms3g", "-Xmx3g", "-Xmn2g",
            f"-Dnotetrail.log=../{self.process.log.name}", "org.apache.flume.node.Application",
            "-n", "stock", "-f", "conf/flume.conf", "--no-reload-conf"])
        try:
            self._await("start", lambda: probes.accepts(self._port))
            yield
        finally:
            self.process.kill()

    def _post(self, body: Path) -> None:
        link = http.client.HTTPConnection(probes.LOOPBACK, self._port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(link):
            link.request("POST", "/", body.read_bytes(),
                         {"Content-Type": "application/json; charset=utf-8"})
            if (status := link.getresponse().status) != 200:
                raise RuntimeError(f"stock Flume answered {status} to {body.name}")

    def _await_stored(self, bodies: list[Path], last_events: int) -> None:
        wanted = {(event["body"].encode(), cell.encode()) for body in bodies
                  for event in json.loads(body.read_bytes())[-last_events:]
                  for cell in event["headers"]}

        def all_stored() -> bool:
            rows = sorted({row for row, _ in wanted})[:EVENTS_A_REQUEST]
            for row in hbase.call(gateway.get_multiple(TABLE, rows)):
                wanted.difference_update((row.key, cell.qualifier) for cell in row.cells)
            return not wanted

        with self._connect() as hbase:
            self._await("store the last notes", all_stored)

    def load(self, requests: Requests) -> None:
        """Returns once the last note is stored. The other sinks may still be writing."""
        *bodies, last = requests.files
        with ThreadPoolExecutor(AGENTS) as agents:
            list(agents.map(self._post, bodies))
        self._post(last)
        self._await_stored([last], 1)

    def finish(self, requests: Requests) -> None:
        self._await_stored(requests.files[-(AGENTS + SINKS):], EVENTS_A_REQUEST)
