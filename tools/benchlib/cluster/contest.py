"""Runs each job on both sides, on one HBase, and checks that their answers agree."""

import collections
import contextlib
import csv
import datetime
import operator
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from clusterlib.process import Process
from clusterlib.settings import Settings

from .. import gateway
from ..jobs import seconds_of
from ..report import OURS, Figures, progress
from ..site import ROOT, Argument, Site, run
from ..traffic import Traffic
from . import multi_get, stock_flume
from .cells import Requests, Sighting
from .processor import Profile, await_calm

STOCK_FLUME = "stock Flume"
THRIFT_CLIENT = "Thrift client"
WARMING_LOOKUPS = 6
COMPARED = operator.itemgetter("serial", "device", "event", "verdict", "value", "transaction")


@dataclass
class Stores:
    """The same traffic, in our tables and in the peer's."""

    traffic: Traffic
    site: Site
    sink_pid: int
    requests: Requests


def tally(sightings: Iterable[Sighting]) -> collections.Counter[object]:
    return collections.Counter(
        (COMPARED(each), datetime.datetime.fromisoformat(each["time"]).timestamp())
        for each in sightings)


def run_agents(commands: list[list[Argument]]) -> None:
    with ThreadPoolExecutor(len(commands)) as threads:
        list(threads.map(lambda command: run("notetrail-agent", "-c", *command), commands))


class Contest:
    def __init__(self, folder: Path, port: int, row_key: str) -> None:
        self.figures = Figures()
        self.profile = Profile()
        self._folder = folder
        self._port = port
        self._row_key = row_key
        self._home = self._new_site("home").folder
        self._settings = Settings(self._home)
        self._peer = stock_flume.StockFlume(self._home / "cluster", self._settings)
        self._requests: dict[Traffic, Requests] = {}
        self._loads = 0

    def _new_site(self, name: str) -> Site:
        return Site(self._folder / name, self._port, "hbase", self._row_key, name)

    def _cluster(self, command: str, *components: str) -> None:
        run(ROOT / "tools" / "cluster", command, self._home, *components)

    @contextlib.contextmanager
    def running(self, notes_max: int) -> Iterator[None]:
        self._cluster("start")
        try:
            with self._peer.running(notes_max):
                yield
        finally:
            self._cluster("kill")

    def _servers(self, *names: str) -> dict[str, int]:
        return {name: Process(self._home / "cluster", name.lower()).pid() or 0
                for name in (*names, "Gateway", "HBase")}

    def _time(self, job: str | None, system: str, items: int, servers: dict[str, int],
              work: Callable[[], object]) -> None:
        """With no job, the work only warms up."""
        if not job:
            progress(f"warming {system}: {items:,} in {seconds_of(work):.2f} s")
            return
        with self.profile.measuring(job, system, items, servers):
            self.figures.add(job, items / seconds_of(work), system)

    def _flush(self, table: str) -> None:
        with gateway.connect(self._settings.gateway_port, framed=self._settings.framed) as hbase:
            hbase.flush_table(table)

    def _load_peer(self, traffic: Traffic, job: str | None) -> Requests:
        if traffic not in self._requests:
            self._requests[traffic] = Requests(traffic.parts, self._folder / f"posts{self._loads}")
        requests = self._requests[traffic]
        if self._loads > 1:
            self._peer.empty_table()
        servers = self._servers() | {"Flume": self._peer.process.pid() or 0}
        await_calm(servers)
        self._time(job, STOCK_FLUME, traffic.notes, servers, lambda: self._peer.load(requests))
        self._peer.finish(requests)
        self._flush(stock_flume.TABLE)
        return requests

    @contextlib.contextmanager
    def loaded(self, traffic: Traffic, job: str | None) -> Iterator[Stores]:
        self._loads += 1
        # Our Flume would find its connections to the last load's sink dead, and rest for 5 s.
        self._cluster("stop", "flume")
        self._cluster("start", "flume")
        requests = self._load_peer(traffic, job)
        namespace = f"load{self._loads}"
        site = self._new_site(namespace)
        configs = [site.agent_config(number) for number in range(len(traffic.parts))]
        run_agents([[config, "submit", part] for config, part in zip(configs, traffic.parts)])
        with site.running() as sink:
            servers = self._servers("nginx", "Flume") | {"Sink": sink.pid}
            await_calm(servers)
            self._time(job, OURS, traffic.notes, servers,
                       lambda: run_agents([[config, "flush"] for config in configs]))
            self._flush(f"{namespace}:notes")
            yield Stores(traffic, site, sink.pid, requests)

    def _look_up_once(self, stores: Stores, job: str | None, count: int) -> None:
        listed = stores.traffic.write_list(stores.traffic.serials(count))
        ours, theirs = self._folder / "ours.csv", self._folder / "theirs.txt"
        self._time(job, THRIFT_CLIENT, count, self._servers(),
                   lambda: multi_get.look_up(self._settings, listed, theirs))
        stores.site.reconnect()
        self._time(job, OURS, count, self._servers() | {"Sink": stores.sink_pid},
                   lambda: ours.write_bytes(
                       stores.site.ask("POST", "/v1/lookup?format=csv", listed.read_bytes())))
        if job:
            with open(ours, newline="", encoding="utf-8") as rows:
                found = tally(row for row in csv.DictReader(rows) if row["match"] == "exact")
            expected = tally(multi_get.read_answer(theirs, stores.requests))
            if found != expected or found.total() < count // 2:
                raise RuntimeError(f"{job}: the answers differ or are too few: we found "
                                   f"{found.total()} sightings, and the peer {expected.total()}")

    def look_up(self, stores: Stores, job: str, count: int, rounds: int, warming: int) -> None:
        """Lists of `warming` serials come first, to fill HBase's cache for both tables."""
        for _ in range(WARMING_LOOKUPS):
            self._look_up_once(stores, None, warming)
            if count != warming:
                self._look_up_once(stores, None, count)
        await_calm(self._servers() | {"Sink": stores.sink_pid})
        for _ in range(rounds):
            self._look_up_once(stores, job, count)
