"""What the cluster takes from sink.conf, which libconfig reads as it does for the sink."""

import ctypes
import ctypes.util
import os
from dataclasses import dataclass
from pathlib import Path

from . import ClusterError

# In a distributed cluster, the second of a kind listens this far above the first.
SECOND_PORT_OFFSET = 10


class ConfigFile:
    def __init__(self, path: Path) -> None:
        library = ctypes.util.find_library("config")
        if not library:
            raise ClusterError("libconfig is not installed: build notetrail first")
        if not path.is_file():
            raise ClusterError(f"{path} does not exist: `notetrail init` writes it")
        self._library = ctypes.CDLL(library)
        self._config = ctypes.create_string_buffer(1024)  # room for any version's config_t
        self._library.config_init(self._config)
        if not self._library.config_read_file(self._config, os.fsencode(path)):
            raise ClusterError(f"{path} cannot be read: `notetrail-sink -c {path}` says why")

    def number(self, key: str, default: int) -> int:
        value = ctypes.c_int(default)
        self._library.config_lookup_int(self._config, key.encode(), ctypes.byref(value))
        return value.value

    def flag(self, key: str, default: bool) -> bool:
        value = ctypes.c_int(default)
        self._library.config_lookup_bool(self._config, key.encode(), ctypes.byref(value))
        return bool(value.value)

    def text(self, key: str, default: str = "") -> str:
        value = ctypes.c_char_p(default.encode())
        self._library.config_lookup_string(self._config, key.encode(), ctypes.byref(value))
        return os.fsdecode(value.value or b"")

    def host(self, key: str) -> str:
        """Where to reach the listener whose address `key` gives."""
        address = self.text(key, "127.0.0.1")
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)

    def write_copy(self, path: Path, numbers: dict[str, int]) -> None:
        """Writes the file to `path`, with other values for keys that it has."""
        self._library.config_lookup.restype = ctypes.c_void_p
        for key, value in numbers.items():
            setting = self._library.config_lookup(self._config, key.encode())
            if not setting:
                raise ClusterError(f"sink.conf must set {key}")
            self._library.config_setting_set_int(ctypes.c_void_p(setting), value)
        if not self._library.config_write_file(self._config, os.fsencode(path)):
            raise ClusterError(f"{path} cannot be written")


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path


def distributed_mark(folder: Path) -> Path:
    """The file by which a folder's cluster stays distributed."""
    return folder / "cluster" / "distributed"


class Settings:
    def __init__(self, folder: Path) -> None:
        config = ConfigFile(folder / "sink.conf")
        self.distributed = distributed_mark(folder).exists()
        self.on_hbase = config.text("store.kind") == "hbase"
        self.namespace = config.text("store.hbase.namespace", "notetrail")
        self.sink_host = config.host("http.address")
        self.sink_port = base = config.number("http.port", 8470)
        self.thrift_host = config.host("flume.address")
        self.thrift_port = config.number("flume.port", base + 1)
        self.nginx_port = base + 2
        self.flume_port = base + 3
        self.gateway_port = config.number("store.hbase.port", base + 4)
        self.zookeeper_port = base + 5
        self.master_port = base + 6
        self.region_server_port = base + 7
        self.framed = config.flag("store.hbase.framed", False)
        self.compact = config.flag("store.hbase.compact", True)
        self.store_timeout_ms = 1000 * config.number("store.hbase.timeout_seconds", 30)
        certificate, key = config.text("http.tls_certificate"), config.text("http.tls_key")
        self.tls = Tls(folder / certificate, folder / key) if certificate and key else None
