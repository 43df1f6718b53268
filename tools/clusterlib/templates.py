"""Fills in the configuration files of etc/."""

import re
import subprocess
from pathlib import Path

from . import SOURCE, ClusterError, software
from .settings import SECOND_PORT_OFFSET, Settings


def certificate_name(certificate: Path) -> str:
    """A name by which nginx can verify the certificate. It cannot verify an IP address."""
    shown = subprocess.run(
        [software.program("openssl"), "x509", "-in", str(certificate), "-noout", "-subject",
         "-ext", "subjectAltName"], capture_output=True, text=True).stdout
    name = re.search(r"DNS:([\w.*-]+)", shown) or re.search(r"CN ?= ?([\w .*-]+)", shown)
    if not name:
        raise ClusterError(f"{certificate} is not a PEM certificate with a host name")
    return name[1].replace("*", "sink")


def placeholders(settings: Settings) -> dict[str, object]:
    host, tls = settings.sink_host, settings.tls
    host = f"[{host}]" if ":" in host else host
    second = SECOND_PORT_OFFSET if settings.distributed else 0
    region_servers = sorted({settings.region_server_port + offset for offset in (0, second)})
    return {
        "DISTRIBUTED": str(settings.distributed).lower(),
        "SECOND": "" if settings.distributed else "# ",
        "SECOND_SINK_HTTP": f"{host}:{settings.sink_port + SECOND_PORT_OFFSET}",
        "SECOND_NGINX_PORT": settings.nginx_port + SECOND_PORT_OFFSET,
        "SECOND_FLUME_PORT": settings.flume_port + SECOND_PORT_OFFSET,
        "LAST_SINK_THRIFT_PORT": settings.thrift_port + second,
        "REGION_SERVERS": ",".join(f"localhost:{port}" for port in region_servers),
        "REGION_SERVER_COUNT": len(region_servers),
        "DATA": "../data" if settings.distributed else "data",
        "SESSION_TIMEOUT_MS": 120_000,
        "SINK_HTTP": f"{host}:{settings.sink_port}",
        "SINK_THRIFT_HOST": settings.thrift_host,
        "SINK_THRIFT_PORT": settings.thrift_port,
        "NGINX_PORT": settings.nginx_port,
        "FLUME_PORT": settings.flume_port,
        "GATEWAY_PORT": settings.gateway_port,
        "ZOOKEEPER_PORT": settings.zookeeper_port,
        "MASTER_PORT": settings.master_port,
        "REGION_SERVER_PORT": settings.region_server_port,
        "FRAMED": str(settings.framed).lower(),
        "COMPACT": str(settings.compact).lower(),
        # Each hop waits longer than the next. One delivery is several calls to the store.
        "GATEWAY_TIMEOUT_MS": settings.store_timeout_ms * 2 // 3,
        "REQUEST_TIMEOUT_MS": settings.store_timeout_ms * 4,
        "TLS": "" if tls else "# ",
        "SSL": "ssl" if tls else "",
        "SCHEME": "https" if tls else "http",
        "SINK_NAME": certificate_name(tls.certificate) if tls else "",
    }


def install(names: list[str], settings: Settings, folder: Path, **own: object) -> None:
    """`own` replaces the values in which one process differs from the others."""
    values = placeholders(settings) | own
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        template = (SOURCE / "etc" / name).read_text()
        (folder / name).write_text(re.sub(r"@([A-Z_]+)@", lambda m: str(values[m[1]]), template))
