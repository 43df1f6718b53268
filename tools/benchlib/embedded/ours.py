"""notetrail, through its agents, its CLI and its HTTP API."""

import argparse
import contextlib
import itertools
import shutil
import time
import urllib.parse
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import jobs, sink
from ..report import OURS
from ..site import Site
from ..traffic import Traffic
from ..wire import ThinHttp, time_each
from .system import System

TRACES_A_SECOND = 200


class Ours(System):
    name = OURS

    def __init__(self, folder: Path, traffic: Traffic, options: argparse.Namespace) -> None:
        super().__init__(folder)
        self.traffic = traffic
        self.options = options
        self.trace = self._trace

    def _start(self) -> None:
        self.pid = self.running.enter_context(self.site.running()).pid

    def _start_empty(self) -> None:
        self.close()
        shutil.rmtree(self.folder)
        self.site = Site(self.folder, self.options.port, "embedded", self.options.row_key, "unused")
        self._start()

    def import_history(self) -> float:
        self._start_empty()
        return jobs.seconds_on_idle_disk(lambda: self.site.cli("import", *self.traffic.parts))

    def ingest(self) -> float:
        self._start_empty()
        configs = jobs.fill_spools(self.site, self.traffic)
        return jobs.seconds_on_idle_disk(lambda: jobs.flush_spools(configs))

    def settle(self) -> int:
        """A restart moves what the log holds into tables."""
        self.close()
        self._start()
        sink.await_quiet(self.pid)
        return sink.store_bytes(self.site, with_logs=False)

    def lookup(self, serials: Path, output: Path) -> float:
        return jobs.seconds_of(
            lambda: self.site.cli("lookup", serials, "--format", "csv", output=output))

    def lookup_over_http(self, serials: Path, output: Path) -> float:
        self.site.reconnect()
        return jobs.seconds_of(lambda: output.write_bytes(
            self.site.ask("POST", "/v1/lookup?format=csv", serials.read_bytes())))

    def search(self, pattern: str, plainly: bool) -> tuple[float, bytes]:
        with contextlib.closing(ThinHttp(self.site)) as client:
            client.exchange(client.request("/healthz"))
            times_ms, answers = time_each(client.exchange, [
                client.request(f"/v1/search?pattern={urllib.parse.quote(pattern)}&format=csv")])
        return times_ms[0] / 1000, answers[0]

    def _trace(self, serials: list[str]) -> tuple[list[float], list[bytes]]:
        with contextlib.closing(ThinHttp(self.site)) as client:
            return time_each(client.exchange, map(client.trace_request, serials))

    def trace_under_load(self, serials: list[str], more: Traffic, job_list: Path) -> list[float]:
        """Milliseconds of steadily arriving traces, until the ingest or the batch job ends."""
        configs = jobs.fill_spools(self.site, more)
        job = self.site.cli("lookup", job_list, "--background").strip()

        times_ms: list[float] = []
        with contextlib.closing(ThinHttp(self.site)) as client, ThreadPoolExecutor() as threads:
            loads: list[Future[Any]] = [threads.submit(jobs.flush_spools, configs),
                                        threads.submit(self.site.cli, "jobs", "wait", job)]
            due = time.perf_counter()
            for request in itertools.cycle(map(client.trace_request, serials)):
                # A trace that had to wait for the one before counts that wait too.
                if (early := due - time.perf_counter()) > 0:
                    time.sleep(early)
                start = time.perf_counter() if early > 0 else due
                client.exchange(request)
                times_ms.append((time.perf_counter() - start) * 1000)
                due += 1 / TRACES_A_SECOND
                if len(times_ms) > 1 and any(load.done() for load in loads):
                    break
            for load in loads:
                load.result()
        return times_ms
