"""What notetrail and each peer must do. A job returns its seconds."""

import abc
import contextlib
from collections.abc import Callable
from pathlib import Path

Tracer = Callable[[list[str]], tuple[list[float], list[bytes]]]


class System(abc.ABC):
    name: str
    # For each serial, the milliseconds and the rows. Only servers have one.
    trace: Tracer | None = None

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.running = contextlib.ExitStack()

    def close(self) -> None:
        self.running.close()

    @abc.abstractmethod
    def import_history(self) -> float:
        """Into an empty store, until it is durable and can be queried."""

    @abc.abstractmethod
    def ingest(self) -> float:
        """Into an empty store that is live. It follows an import, and the queries follow it."""

    @abc.abstractmethod
    def settle(self) -> int:
        """Finishes all upkeep, and returns the bytes on disk without write-ahead logs."""

    @abc.abstractmethod
    def lookup(self, serials: Path, output: Path) -> float:
        """Writes CSV with the columns of `notetrail lookup`."""

    @abc.abstractmethod
    def search(self, pattern: str, plainly: bool) -> tuple[float, bytes]:
        """Plainly is with LIKE. Otherwise a peer gets each serial that the pattern can be."""
