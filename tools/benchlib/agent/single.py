"""One capture at a time: how long until it is durable, and how many syncs that takes."""

import argparse
import itertools
import os
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from ..report import Figures
from ..site import BIN, run
from . import local

SOCKET_SYNCS = "A capture through the socket (syncs)"
BESIDE_SYNCS = "A capture through `submit`, beside a running agent (syncs)"
ALONE_SYNCS = "A capture through `submit`, with no agent running (syncs)"
CAPTURES, SUBMITS, TRACED_SUBMITS = 200, 20, 5

METHOD = (f"A capture is one withdrawal. A round's time is the median of {CAPTURES} through the"
          f" socket or {SUBMITS} whole `submit` commands, with the sink out of reach. The bare sync"
          " appends 4 KiB to a file beside the spool. Syncs are averages, counted apart with"
          " `strace`.\n")


def median_ms(times: int, action: Callable[[], object]) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken) * 1000


def bare_sync_ms(path: Path) -> float:
    with open(path, "ab", buffering=0) as file:
        def append() -> None:
            file.write(bytes(4096))
            os.fsync(file.fileno())

        return median_ms(CAPTURES, append)


def measure(options: argparse.Namespace, folder: Path, figures: Figures) -> None:
    # The sink is never started.
    agent = local.Agent(local.new_site(options, folder / "site"), folder / "agent", options.port)
    needed = (options.rounds + 1) * (CAPTURES + 2 * SUBMITS + 1)
    serials = local.serials(needed * local.NOTES_A_WITHDRAWAL, options.seed)
    withdrawals = iter([local.withdrawal(serials, i, "ATM-0001") for i in range(needed)])
    names = itertools.count()

    def submit_ms(times: int, *wrapper: str) -> float:
        files = [folder / f"{next(names)}.csv" for _ in range(times)]
        for file in files:
            file.write_bytes(next(withdrawals))
        command = [*wrapper, str(BIN / "notetrail-agent"), "-c", str(agent.config), "submit"]
        return median_ms(times, lambda: run(*command, files.pop(0)))

    os.sync()
    for _ in range(options.rounds):
        figures.add("A bare sync (ms)", bare_sync_ms(agent.spool.with_name("bare")))
        with agent.listening() as connection:
            figures.add("A capture through the socket (ms)", median_ms(
                CAPTURES, lambda: local.capture(connection, next(withdrawals))))
            figures.add("A capture through `submit`, beside a running agent (ms)",
                        submit_ms(SUBMITS))
        figures.add("A capture through `submit`, with no agent running (ms)", submit_ms(SUBMITS))

    log = folder / "syncs.log"
    log.touch()
    strace = [shutil.which("strace") or "strace", "-f", "--seccomp-bpf", "-A", "-o", str(log),
              "-e", "trace=fsync,fdatasync"]

    def count_syncs(job: str, times: int, action: Callable[[], object]) -> None:
        before = log.read_text().count("sync(")
        for _ in range(times):
            action()
        figures.add(job, (log.read_text().count("sync(") - before) / times)

    with agent.listening(*strace) as connection:
        local.capture(connection, next(withdrawals))
        count_syncs(SOCKET_SYNCS, CAPTURES, lambda: local.capture(connection, next(withdrawals)))
    with agent.listening():
        submit_ms(1)
        count_syncs(BESIDE_SYNCS, TRACED_SUBMITS, lambda: submit_ms(1, *strace))
    count_syncs(ALONE_SYNCS, TRACED_SUBMITS, lambda: submit_ms(1, *strace))
