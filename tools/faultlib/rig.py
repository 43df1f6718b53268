"""A whole installation under traffic, and the checks of its promises."""

import contextlib
import random
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from . import Broken, comes_true, wait_until
from .captures import Book, Tally
from .programs import Agent, Sink, end
from .proxy import Proxy
from .traffic import Dropping, Flushing, Importing, Lane, Submitting


def require_exact(tally: Tally, when: str) -> None:
    if tally.lost or tally.doubled or tally.never_offered:
        raise Broken(f"{when}: {tally.lost} lost, {tally.doubled} doubled, "
                     f"{tally.never_offered} never offered, such as {tally.example}")


class Rig:
    def __init__(self, folder: Path, port: int, cluster_home: Path | None, seed: int,
                 patience: float) -> None:
        self.folder, self.cluster_home, self.patience = folder, cluster_home, patience
        devices_port = port + 2 if cluster_home else port
        self.proxy = Proxy(devices_port, seed)
        self.sink = Sink(folder, port, namespace=f"faults{time.time_ns()}")
        *self.agents, self.courier = (
            Agent(folder, name, f"http://127.0.0.1:{devices_port}", self.proxy.server_port)
            for name in ("agent1", "agent2", "courier"))
        self.book = book = Book(self.sink.lookup)

        files = folder / "captures"
        files.mkdir()
        draw = random.Random(seed).random
        self.submitting = {agent: Submitting(book, files, draw(), agent) for agent in self.agents}
        self.dropping = {agent: Dropping(book, agent.inbox, draw()) for agent in self.agents}
        self.flushing = Flushing(book, files, draw(), self.courier)
        self.importing = Importing(book, files, draw(), self.sink)
        self.lanes: list[Lane] = [*self.submitting.values(), *self.dropping.values(),
                                  self.flushing, self.importing]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.sink.start()
            self.sink.await_health()
            for agent in self.agents:
                agent.start()
            yield
        finally:
            for machine in self.sink, *self.agents:
                end(machine.service)

    @contextlib.contextmanager
    def traffic(self) -> Iterator[None]:
        stopping = threading.Event()
        threads = [threading.Thread(target=lane.feed, args=[stopping], daemon=True)
                   for lane in self.lanes]
        for thread in threads:
            thread.start()
        try:
            yield
            if not all(thread.is_alive() for thread in threads):
                raise RuntimeError("a lane of traffic has failed")
        finally:
            stopping.set()
            for machine in *self.agents, self.courier:
                for process in machine.commands:
                    process.kill()
            for thread in threads:
                thread.join(self.patience)

    def check_running(self) -> None:
        for machine in self.sink, *self.agents:
            machine.check_running()

    def check_confirmed(self) -> None:
        """The sink's own promise. Call it while the line is down, so that no agent can heal."""
        self.sink.await_health()
        expected = {capture: capture.confirmed for capture in self.book.captures
                    if capture.confirmed > capture.seen}
        require_exact(self.book.check(expected), "of what the sink had confirmed")

    def await_accepted(self) -> None:
        """Waits until all that has been accepted so far is in the store."""
        expected = {capture: capture.accepted for capture in self.book.captures}
        self.sink.await_health()
        tally = Tally()

        def arrived() -> bool:
            nonlocal tally
            self.check_running()
            tally = self.book.check({capture: count for capture, count in expected.items()
                                     if count > capture.seen})
            return not tally.lost or bool(tally.doubled or tally.never_offered)

        # Only `flush` moves the courier's spool, and those of its lane are too brief for a backlog.
        with self.flushing.turn:
            self.courier.command("flush", "--timeout", str(self.patience))
        comes_true(arrived, self.patience)
        require_exact(tally, "of what was accepted")

    def await_drained(self, agent: Agent) -> None:
        wait_until(lambda: agent.status()["backlog_blocks"] == 0, self.patience,
                   f"the spool of {agent.name} did not drain")

    def final_check(self) -> Tally:
        """Call it once the traffic has stopped."""
        self.sink.await_health()
        for lane in self.lanes:
            if not lane.offer_new().accepted:
                raise Broken(f"a new capture was refused ({type(lane).__name__})")
        if not self.courier.command("flush", "--timeout", str(self.patience)):
            raise Broken("the courier's flush failed")
        self.await_accepted()
        for agent in self.agents:
            self.await_drained(agent)
            if damaged := agent.status()["damaged_spool"]:
                raise Broken(f"the spool of {agent.name} was damaged: {damaged}")
        tally = self.book.check({capture: capture.accepted for capture in self.book.captures})
        tally.never_offered += abs(self.sink.sightings() - tally.stored)
        require_exact(tally, "at the end")
        # An import that failed may be in the journal alone, until its user runs it again.
        unfinished = [capture for capture in self.book.captures
                      if capture.imported and capture.accepted < capture.offered]
        for capture in unfinished:
            self.importing.deliver(capture, capture.offered)
        require_exact(self.book.check({capture: capture.offered for capture in unfinished}),
                      "of the imports that were run again")
        self.sink.cli("verify")
        return tally
