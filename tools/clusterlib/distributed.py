"""The processes of a distributed cluster, which has two of all that may be killed."""

import contextlib
import subprocess
import time
from pathlib import Path

from . import ClusterError, probes, software
from .components import (FRUGAL_OPTIONS, HBASE_JAVA_OPTIONS, Component, Flume, Gateway, Layout,
                         Nginx)
from .settings import ConfigFile, Settings

# Recovery starts when a dead server's session ends. A live one that stalls this long aborts.
REGION_SERVER_SESSION_MS = 10_000
SPLIT_SECONDS = 120


class HBaseProcess(Component):
    def hbase(self, heap: str, main: str, *arguments: str, **own: object) -> list[str]:
        return self.java("hbase", "hbase-site.xml", [
            f"-Xmx{heap}", *FRUGAL_OPTIONS, *HBASE_JAVA_OPTIONS,
            "-Dzookeeper.admin.enableServer=false",  # it would bind every interface
            f"org.apache.hadoop.hbase.{main}", *arguments], **own)

    def ready(self) -> bool:
        return all(probes.accepts(port) for port in self.ports())


class ZooKeeper(HBaseProcess):
    name = "zookeeper"
    stage = -1

    def ports(self) -> list[int]:
        return [self.settings.zookeeper_port]

    def prepare(self) -> list[str]:
        return self.hbase("256m", "zookeeper.HQuorumPeer")


class Master(HBaseProcess):
    name = "master"

    def ports(self) -> list[int]:
        return [self.settings.master_port]

    def prepare(self) -> list[str]:
        return self.hbase("512m", "master.HMaster", "start")


class RegionServer(HBaseProcess):
    name = "region"

    def ports(self) -> list[int]:
        return [self.settings.region_server_port + self.offset]

    def prepare(self) -> list[str]:
        self.begin_log()
        return self.hbase("1g", "regionserver.HRegionServer", "start",
                          REGION_SERVER_PORT=self.ports()[0],
                          SESSION_TIMEOUT_MS=REGION_SERVER_SESSION_MS)

    def ready(self) -> bool:
        return self.has_logged(b"Serving as")


class Sink(Component):
    name = "sink"
    # New tables are spread only over the region servers that the master knows by then.
    stage = 1

    def ports(self) -> list[int]:
        return [self.settings.sink_port + self.offset, self.settings.thrift_port + self.offset]

    def prepare(self) -> list[str]:
        self.process.folder.mkdir(exist_ok=True)
        config = self.process.folder.parents[1] / "sink.conf"
        if self.offset:
            # Beside the original, so that relative paths name the same keys.
            original, config = ConfigFile(config), config.with_name(f"{self.name}.conf")
            original.write_copy(config, dict(zip(("http.port", "flume.port"), self.ports())))
        return [software.sink(), "-c", str(config)]

    def ready(self) -> bool:
        return probes.http_status(self.ports()[0], bool(self.settings.tls), "/healthz",
                                  self.settings.sink_host) == 200


class Splitter(HBaseProcess):
    name = "splitter"

    def ports(self) -> list[int]:
        return []

    def prepare(self) -> list[str]:
        # Without --risky it waits, half a minute at a time, for each half to be compacted.
        return self.hbase("256m", "util.RegionSplitter", "-r", "--risky",
                          f"{self.settings.namespace}:notes", "UniformSplit")


def split_notes(folder: Path) -> None:
    """Has HBase's own tool halve some regions of the notes table.

    It means to halve them all, but mostly fails on meeting one that it has just put in transition.
    So it is judged by the regions.
    """
    splitter = Splitter(folder / "cluster", Settings(folder))
    if not splitter.settings.distributed:
        raise ClusterError(f"{folder} has no distributed cluster")
    table = folder / "cluster" / "data" / "data" / splitter.settings.namespace / "notes"
    before = set(table.glob("*/.regioninfo"))
    deadline = time.monotonic() + SPLIT_SECONDS
    command = splitter.prepare()
    with (splitter.process.output.open("w") as output,
          contextlib.suppress(subprocess.TimeoutExpired)):
        subprocess.run(command, cwd=splitter.process.folder, stdin=subprocess.DEVNULL,
                       stdout=output, stderr=output, timeout=SPLIT_SECONDS, check=False)
    while set(table.glob("*/.regioninfo")) <= before:
        if time.monotonic() > deadline:
            raise ClusterError(f"no region was split: see {splitter.process.output}")
        time.sleep(0.1)


DISTRIBUTED: Layout = [
    (ZooKeeper, None), (Master, None), (RegionServer, 1), (RegionServer, 2), (Gateway, None),
    (Flume, 1), (Flume, 2), (Nginx, None), (Sink, 1), (Sink, 2)]
