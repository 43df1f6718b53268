"""The ways in which captures enter, each fed by a thread of its own."""

import random
import threading
from abc import ABC, abstractmethod
from pathlib import Path

from . import Broken
from .captures import Book, Capture
from .programs import Agent, Sink

# Enough for the embedded store to write a cell set to a file.
LARGE_ROWS = 8500
LARGE_CHANCE = 0.01


class Lane(ABC):
    """Whoever holds `turn` keeps the lane from offering anything."""

    pause_seconds = 0.3
    imported = False

    def __init__(self, book: Book, folder: Path, seed: float) -> None:
        self.book, self.folder = book, folder
        self.chance = random.Random(seed)
        self.turn = threading.RLock()
        self.last: Capture | None = None

    @abstractmethod
    def deliver(self, capture: Capture, rows: int) -> None:
        """Offers the first rows of the capture, and records what became of them."""

    def offer_new(self, large: bool = False) -> Capture:
        with self.turn:
            capture = self.last = self.book.new_capture(self.imported)
            self.deliver(capture, self.chance.randint(1, 40) + (LARGE_ROWS if large else 0))
            return capture

    def offer_any(self) -> None:
        with self.turn:
            draw = self.chance.random()
            if self.last and draw < 0.1:
                self.deliver(self.last, self.last.offered)
            elif self.last and draw < 0.3:
                self.deliver(self.last, self.last.offered + self.chance.randint(1, 20))
            else:
                self.offer_new(large=draw > 1 - LARGE_CHANCE)

    def feed(self, stopping: threading.Event) -> None:
        while not stopping.wait(self.chance.uniform(0, 2 * self.pause_seconds)):
            self.offer_any()

    def file_of(self, capture: Capture, rows: int) -> Path:
        """Under one of a few names, so that copies and unrelated files share and change names."""
        path = self.folder / f"{id(self)}-{self.chance.randrange(3)}.csv"
        capture.write(path, rows)
        return path


class Submitting(Lane):
    def __init__(self, book: Book, folder: Path, seed: float, agent: Agent) -> None:
        super().__init__(book, folder, seed)
        self.agent = agent

    def deliver(self, capture: Capture, rows: int) -> None:
        if self.agent.command("submit", self.file_of(capture, rows)):
            capture.accepted = rows


class Flushing(Submitting):
    """Its agent has no `run`, and `flush` tells when the sink has confirmed a capture."""

    pause_seconds = 0.6

    def deliver(self, capture: Capture, rows: int) -> None:
        super().deliver(capture, rows)
        if self.agent.command("flush", "--timeout", "1"):
            capture.confirmed = capture.accepted


class Importing(Lane):
    pause_seconds = 0.6
    imported = True

    def __init__(self, book: Book, folder: Path, seed: float, sink: Sink) -> None:
        super().__init__(book, folder, seed)
        self.sink = sink

    def deliver(self, capture: Capture, rows: int) -> None:
        try:
            self.sink.cli("import", self.file_of(capture, rows))
        except Broken:
            return
        capture.accepted = capture.confirmed = rows


class Dropping(Lane):
    """Writes into the inbox, where files grow and are renamed, and go once they are stored."""

    def __init__(self, book: Book, inbox: Path, seed: float) -> None:
        super().__init__(book, inbox, seed)
        self.files: dict[Capture, Path] = {}

    def deliver(self, capture: Capture, rows: int) -> None:
        path = self.files.setdefault(capture, self.folder / f"{capture.number}.csv")
        if rows > capture.offered:
            capture.write(path, rows, start=capture.offered)
        else:
            self.files[capture] = path.rename(path.with_stem(path.stem + "r"))
        capture.accepted = rows
        for old in [old for old in self.files if old.seen == old.offered and old is not capture]:
            self.files.pop(old).unlink()
