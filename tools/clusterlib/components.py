"""How each program of a standalone cluster is configured, run and known to be ready."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from . import ClusterError, probes, software, templates
from .process import Process
from .settings import SECOND_PORT_OFFSET, Settings

# What HBase's own start script passes to Java 11 and later.
HBASE_JAVA_OPTIONS = [
    "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
    "--add-modules=jdk.unsupported",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in (
        "java.io", "java.nio", "sun.nio.ch", "java.lang", "java.lang.reflect", "jdk.internal.ref",
        "java.util", "java.util.concurrent")),
    *(f"--add-exports={package}=ALL-UNNAMED" for package in (
        "java.base/jdk.internal.misc", "java.base/sun.net.dns", "java.base/sun.net.util",
        "java.security.jgss/sun.security.krb5")),
]

JAVA_OPTIONS = ["-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-Dlog4j2.disableJmx=true",
                "-Djava.net.preferIPv4Stack=true"]
FRUGAL_OPTIONS = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
THROUGHPUT_OPTIONS = ["-XX:+UseParallelGC", "-XX:+UseTransparentHugePages"]


class Component(ABC):
    name: str
    # How long it may take to end by itself. Each survives being killed after that.
    stop_seconds = 10.0
    # Those of a later stage start once the earlier are ready, and stop before them.
    stage = 0

    def __init__(self, cluster: Path, settings: Settings, number: int | None = None) -> None:
        """`number`, 1 or 2, tells two of a kind apart."""
        self.name += str(number or "")
        self.offset = SECOND_PORT_OFFSET if number == 2 else 0
        self.settings = settings
        self.process = Process(cluster, self.name)

    @abstractmethod
    def ports(self) -> list[int]:
        """Where it listens."""

    @abstractmethod
    def prepare(self) -> list[str]:
        """Sets up its folder, and returns the command that runs it there."""

    @abstractmethod
    def ready(self) -> bool:
        """Whether it serves. Raises ClusterError if it never will."""

    def begin_log(self) -> None:
        """For a ready() that must see only this run's log."""
        if self.process.log.exists():
            self.process.log.replace(self.process.log.with_suffix(".log.previous"))

    def has_logged(self, text: bytes) -> bool:
        return self.process.log.exists() and text in self.process.log.read_bytes()

    def java(self, jars: str, configuration: str, arguments: list[str], **own: object) -> list[str]:
        templates.install([configuration, "log4j2.properties"], self.settings,
                          self.process.folder / "conf", **own)
        return [software.program("java"), "-cp", f"conf:{software.jars(jars)}/*", *JAVA_OPTIONS,
                f"-Dnotetrail.log=../{self.process.log.name}", *arguments]


class Nginx(Component):
    name = "nginx"

    def ports(self) -> list[int]:
        port = self.settings.nginx_port
        return [port, port + SECOND_PORT_OFFSET] if self.settings.distributed else [port]

    def prepare(self) -> list[str]:
        folder = self.process.folder
        templates.install(["nginx.conf"], self.settings, folder)
        if tls := self.settings.tls:
            for name, target in ("certificate.pem", tls.certificate), ("key.pem", tls.key):
                (folder / name).unlink(missing_ok=True)
                (folder / name).symlink_to(target)
        return [software.program("nginx"), "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]

    def ready(self) -> bool:
        return probes.http_status(self.settings.nginx_port, bool(self.settings.tls)) == 404


class Flume(Component):
    name = "flume"
    stop_seconds = 5.0

    def ports(self) -> list[int]:
        return [self.settings.flume_port + self.offset]

    def prepare(self) -> list[str]:
        self.begin_log()
        # Flume only copies blocks, so the optimising compiler would cost more than it saves.
        return self.java("flume", "flume.conf", [
            "-Xms128m", "-Xmx2g", *FRUGAL_OPTIONS,
            "org.apache.flume.node.Application", "-n", "notetrail", "-f", "conf/flume.conf",
            "--no-reload-conf"], FLUME_PORT=self.ports()[0])

    def ready(self) -> bool:
        # With no agent named, BLOBHandler answers 500 and leaves the channel alone.
        if probes.http_status(self.ports()[0]) != 500:
            return False
        # Flume listens even when its channel is broken.
        if self.has_logged(b"Failed to start the file channel"):
            raise ClusterError(f"{self.name} could not open its channel: see {self.process.log}")
        return True


class Gateway(Component):
    name = "gateway"

    def ports(self) -> list[int]:
        return [self.settings.gateway_port]

    def prepare(self) -> list[str]:
        tuning = (["-Xmx1g", *FRUGAL_OPTIONS] if self.settings.distributed else
                  ["-Xms512m", "-Xmx2g", "-Xmn384m", *THROUGHPUT_OPTIONS])
        return self.java("hbase", "hbase-site.xml", [
            *tuning, *HBASE_JAVA_OPTIONS, "org.apache.hadoop.hbase.thrift2.ThriftServer"])

    def ready(self) -> bool:
        if not probes.accepts(self.settings.gateway_port):
            return False
        master = "master" if self.settings.distributed else HBase.name
        return not Process(self.process.folder.parent, master).pid() or serves(self.settings)


class HBase(Component):
    name = "hbase"

    def ports(self) -> list[int]:
        settings = self.settings
        return [settings.zookeeper_port, settings.master_port, settings.region_server_port]

    def prepare(self) -> list[str]:
        # ZooKeeper holds nothing lasting, and a killed server's session would delay the start.
        shutil.rmtree(self.process.folder / "zookeeper", ignore_errors=True)
        # What outlives one collection is in a memstore or the cache, and will outlive many.
        return self.java("hbase", "hbase-site.xml", [
            "-Xms6g", "-Xmx6g", "-Xmn1g", "-XX:+AlwaysTenure", *THROUGHPUT_OPTIONS,
            *HBASE_JAVA_OPTIONS, "org.apache.hadoop.hbase.master.HMaster", "start"])

    def ready(self) -> bool:
        if not all(probes.accepts(port) for port in self.ports()):
            return False
        return not Process(self.process.folder.parent, Gateway.name).pid() or serves(self.settings)


def serves(settings: Settings) -> bool:
    return probes.gateway_reaches_hbase(settings.gateway_port, settings.framed, settings.compact)


# Each kind with its number, in starting order: the slowest first.
Layout = list[tuple[type[Component], int | None]]
STANDALONE: Layout = [(HBase, None), (Gateway, None), (Flume, None), (Nginx, None)]
