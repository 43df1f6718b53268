"""The suite's own HBase, and fair ways to take turns on it."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from .. import gateway
from ..gateway import Gateway, Row
from ..site import ROOT, Site, run

FAMILY = b"s"
GATEWAY_PORT_OFFSET = 4
# Above any answer here. A scan that it cut short would fail its check.
SCAN_ROWS = 20_000

T = TypeVar("T")


class HBase:
    def __init__(self, folder: Path, port: int) -> None:
        self._folder = folder
        self._port = port
        self._home = self.site("salted", "home").folder

    def site(self, row_key: str, namespace: str) -> Site:
        """A sink for this HBase. Frames let a client take in a reply without decoding it."""
        site = Site(self._folder / namespace, self._port, "hbase", row_key, namespace)
        config = site.folder / "sink.conf"
        config.write_text(config.read_text().replace("framed = false", "framed = true"))
        return site

    def _control(self, command: str) -> None:
        run(ROOT / "tools" / "cluster", command, self._home, "hbase", "gateway")

    def start(self) -> None:
        self._control("start")

    def end(self) -> None:
        """At once, as the data is not wanted."""
        self._control("kill")

    def connect(self) -> contextlib.AbstractContextManager[Gateway]:
        return gateway.connect(self._port + GATEWAY_PORT_OFFSET, framed=True)


def timed(links: Sequence[Gateway], requests: Sequence[bytes]) -> tuple[float, list[Row]]:
    """Sends the requests at once. Returns the milliseconds until all is received, and the rows."""
    start = time.perf_counter()
    for link, request in zip(links, requests):
        link.send(request)
    replies = [link.receive() for link in links[:len(requests)]]
    elapsed_ms = (time.perf_counter() - start) * 1000
    return elapsed_ms, [row for reply in replies for row in gateway.decode(reply)]


def rotated(items: Sequence[T], turn: int) -> list[T]:
    first = turn % len(items)
    return [*items[first:], *items[:first]]


def require_same(what: str, got: Sequence[T], expected: Sequence[T]) -> None:
    if got != expected:
        raise RuntimeError(f"{what}: the {len(got)} found are not the {len(expected)} expected")
