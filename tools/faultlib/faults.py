"""The faults. Most return without waiting for recovery, so the next may strike during it."""

import contextlib
import random
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import Broken, comes_true
from .captures import Capture
from .disk import NO_LIMIT, Disk
from .programs import Agent, cluster
from .rig import Rig
from .traffic import Lane

YEAR_SECONDS = 365 * 24 * 3600


def copy_over(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    subprocess.run(["cp", "-a", source, target], check=True, timeout=600)


class Faults:
    def __init__(self, rig: Rig, seed: int) -> None:
        self.rig = rig
        self.chance = random.Random(seed)
        self.writes_dropped = 0
        # What the copy of the store is known to hold, if there is one that agents could heal.
        self._store_copy: dict[Capture, int] | None = None

    def _linger(self, seconds: float) -> None:
        time.sleep(self.chance.uniform(0, seconds))

    def _any_agent(self) -> Agent:
        return self.chance.choice(self.rig.agents)

    def _busy(self, lane: Lane) -> None:
        """Gives the next moments some work to interrupt."""
        large = self.chance.random() < 0.15
        threading.Thread(target=lane.offer_new, args=[large], daemon=True).start()
        self._linger(0.15 if large else 0.03)

    def _cut_power(self, disk: Disk) -> None:
        # Without syncs, a part written back would be damage rather than plain loss.
        luck = None if disk.knobs.syncs_ignored else random.Random(self.chance.random())
        self.writes_dropped += disk.cut_power(luck)

    def kill_agent(self) -> None:
        agent = self._any_agent()
        self._busy(self.rig.submitting[agent])
        agent.kill_service()
        agent.start()

    def kill_submit(self) -> None:
        agent = self._any_agent()
        lane = self.rig.submitting[agent]
        for _ in range(20):
            self._busy(lane)
            running = [process for process in agent.commands if process.poll() is None]
            for process in running:
                process.kill()
            if running:
                return

    def kill_sink(self) -> None:
        self._busy(self.chance.choice(self.rig.lanes))
        self.rig.sink.kill_service()
        self.rig.sink.start()

    def agent_power_loss(self) -> None:
        agent = self._any_agent()
        lane = self.rig.submitting[agent]
        # With the line down, what was just accepted is nowhere but in the spool.
        with self.rig.proxy.set_to("down" if self.chance.random() < 0.7 else "open"):
            lane.offer_new()
            if self.chance.random() < 0.5:
                self._busy(lane)
            with agent.power:
                agent.kill_all()
                self._cut_power(agent.disk)
                agent.start()

    def sink_power_loss(self) -> None:
        rig = self.rig
        lane = self.chance.choice([rig.importing, rig.flushing])
        if self.chance.random() < 0.5:
            rig.sink.await_health()
            lane.offer_new(large=self.chance.random() < 0.2)
        else:
            self._busy(lane)
        self._cut_sinks_power()

    def spoil_line(self, mode: str) -> None:
        proxy = self.rig.proxy
        enough = proxy.spoilt + self.chance.randint(1, 6)
        with proxy.set_to(mode):
            self._busy(self.rig.submitting[self._any_agent()])
            comes_true(lambda: proxy.spoilt >= enough, 5)

    def step_clock(self) -> None:
        step = self.chance.choice([0, 3600, -3600, 10 * YEAR_SECONDS, -10 * YEAR_SECONDS])
        self._any_agent().disk.knobs.clock_step_seconds = step

    @contextlib.contextmanager
    def _full(self, disk: Disk) -> Iterator[None]:
        disk.knobs.room_is_shown = self.chance.random() < 0.5
        disk.knobs.room = self.chance.choice([0, 300, 5000, 100_000, 400_000])
        try:
            yield
        finally:
            disk.knobs.room = NO_LIMIT

    def _offer_until_refused(self, lane: Lane) -> None:
        for _ in range(100):
            if not lane.offer_new(large=True).accepted:
                return
        raise Broken("a full disk accepted everything")

    def agent_disk_full(self) -> None:
        agent = self._any_agent()
        self.rig.await_accepted()
        self._store_copy = None  # confirmed blocks make room, and then heal nothing
        with self._full(agent.disk):
            # `submit` may wait for room, so it runs aside.
            for _ in range(3):
                self._busy(self.rig.submitting[agent])
                self._linger(0.3)
            agent.disk.knobs.room = 0
            self.rig.dropping[agent].offer_new()
            self._linger(0.6)
        self.rig.await_accepted()

    def sink_disk_full(self) -> None:
        sink = self.rig.sink
        sink.await_health()
        with self._full(sink.disk):
            self._offer_until_refused(self.rig.importing)
            self._linger(1)
        if self.chance.random() < 0.3:
            self._cut_sinks_power()
        sink.await_health(self.rig.patience)

    def _cut_sinks_power(self) -> None:
        rig = self.rig
        rig.sink.kill_service()
        with rig.proxy.set_to("down"):
            self._cut_power(rig.sink.disk)
            rig.sink.start()
            rig.check_confirmed()

    def old_spool(self) -> None:
        rig, agent = self.rig, self._any_agent()
        lane, copy = rig.submitting[agent], rig.folder / "spool-copy"
        with agent.power:
            agent.kill_all()
            copy_over(agent.disk.files, copy)
            agent.start()
        for _ in range(self.chance.randint(1, 4)):
            lane.offer_new()
        # What only the newer spool holds would go with it, and no store can be healed from it.
        self._store_copy = None
        with lane.turn, rig.dropping[agent].turn:
            rig.await_accepted()
            rig.await_drained(agent)
            with agent.power:
                agent.kill_all()
                copy_over(copy, agent.disk.files)
                agent.disk.write_back()
                agent.start()

    @contextlib.contextmanager
    def _store_stopped(self) -> Iterator[Path]:
        rig, home = self.rig, self.rig.cluster_home
        with rig.importing.turn, rig.flushing.turn:
            rig.sink.kill_service()
            if home:
                cluster("kill", home, "hbase")
            yield home / "cluster" / "hbase" / "data" if home else rig.sink.disk.files
            rig.sink.disk.write_back()
            if home:
                cluster("start", home)
            rig.sink.start()

    def old_store(self) -> None:
        rig, copy = self.rig, self.rig.folder / "store-copy"
        if self._store_copy is None or self.chance.random() < 0.5:
            with self._store_stopped() as store:
                copy_over(store, copy)
                self._store_copy = {capture: max(capture.seen, capture.confirmed)
                                    for capture in rig.book.captures}
            for lane in rig.lanes:
                lane.offer_new()
            rig.await_accepted()
        with self._store_stopped() as store:
            copy_over(copy, store)
            for capture in rig.book.captures:
                held = self._store_copy.get(capture, 0)
                capture.seen = min(capture.seen, held)
                capture.confirmed = min(capture.confirmed, held)
                if capture.imported:  # no agent holds these
                    capture.accepted = capture.confirmed
        rig.await_accepted()

    def kill_component(self, name: str, wipe: str = "") -> None:
        rig, home = self.rig, self.rig.cluster_home
        assert home
        if wipe:  # with no sink to take them, blocks that Flume acknowledged stay in its channel
            rig.sink.kill_service()
            rig.flushing.offer_new()
        else:
            rig.sink.await_health()
            rig.importing.offer_new()
        self._busy(rig.submitting[self._any_agent()])
        cluster("kill", home, name)
        if wipe:
            shutil.rmtree(home / "cluster" / name / wipe)
            rig.sink.start()
        with rig.proxy.set_to("down" if name == "hbase" else "open"):
            cluster("start", home)
            if name == "hbase":
                rig.check_confirmed()


class Kind(NamedTuple):
    inject: Callable[[Faults], None]
    # How many of it are in each round of faults.
    embedded: int
    cluster: int


KINDS = {
    "kill-agent": Kind(Faults.kill_agent, 6, 2),
    "kill-submit": Kind(Faults.kill_submit, 5, 2),
    "kill-sink": Kind(Faults.kill_sink, 7, 4),
    "agent-power-loss": Kind(Faults.agent_power_loss, 8, 2),
    "sink-power-loss": Kind(Faults.sink_power_loss, 8, 0),
    "cut": Kind(partial(Faults.spoil_line, mode="cut"), 4, 2),
    "stall": Kind(partial(Faults.spoil_line, mode="stall"), 3, 2),
    "duplicate": Kind(partial(Faults.spoil_line, mode="duplicate"), 3, 2),
    "clock-step": Kind(Faults.step_clock, 2, 1),
    "agent-disk-full": Kind(Faults.agent_disk_full, 1, 1),
    "sink-disk-full": Kind(Faults.sink_disk_full, 1, 0),
    "old-spool": Kind(Faults.old_spool, 1, 1),
    "old-store": Kind(Faults.old_store, 1, 1),
    "kill-nginx": Kind(partial(Faults.kill_component, name="nginx"), 0, 4),
    "kill-flume": Kind(partial(Faults.kill_component, name="flume"), 0, 3),
    "wipe-channel": Kind(partial(Faults.kill_component, name="flume", wipe="channel"), 0, 2),
    "kill-gateway": Kind(partial(Faults.kill_component, name="gateway"), 0, 2),
    "kill-hbase": Kind(partial(Faults.kill_component, name="hbase"), 0, 2),
}
