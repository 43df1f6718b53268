"""Many enrolled agents that each send one withdrawal at a time to an embedded sink."""

import argparse
import asyncio
import collections
import csv
import json
import operator
import os
import re
import resource
import shutil
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ..report import Figures
from ..site import Site
from . import local
from .signer import BLOCK, REPORT, Signer, digest

PACED_RATE = 1000


@dataclass(frozen=True)
class Phase:
    name: str
    withdrawals: int  # of each agent
    asks_receipt: bool
    rate: float | None = None  # of all agents together


PHASES = [Phase("All devices' first withdrawal at once", 1, False),
          Phase("Flat out", 3, False),
          Phase("Flat out, with receipts", 2, True),
          Phase(f"{PACED_RATE:,} a second, with receipts", 1, True, PACED_RATE)]
WITHDRAWALS = sum(phase.withdrawals for phase in PHASES)


def method(agents: int) -> str:
    return (f"{agents:,} agents, each with its own key, stream and kept connection, send"
            f" {WITHDRAWALS} withdrawals each to an empty embedded sink. The blocks are packed by a"
            " real agent and signed beforehand. Flat out, all wait at once, so latency is mostly"
            " the queue. It runs until the sink acknowledges the block as synced or, with receipts,"
            " until a further signed request has a receipt that names the block. No heartbeats are"
            " sent. After each round a lookup finds every note exactly once.\n")


def request(path: str, signer: Signer, body: bytes) -> bytes:
    return (f"POST {path}?agent={signer.name} HTTP/1.1\r\nHost: sink\r\n"
            f"Content-Type: application/octet-stream\r\nContent-Length: {len(body)}\r\n\r\n"
            ).encode() + body


class Withdrawal:
    def __init__(self, signer: Signer, number: int, payload: bytes) -> None:
        report = json.dumps({"from": number, "nonce": os.urandom(16).hex()}).encode()
        self.block = request("/v1/blocks", signer, signer.seal(BLOCK, number, payload))
        self.report = request("/v1/receipts", signer, signer.seal(REPORT, 0, report))
        self.receipt_entry = f'[{number},"{digest(payload).hex()}"]'.encode()


class Connection(asyncio.Protocol):
    """One request at a time. A fuller client would cost more than the sink."""

    def __init__(self) -> None:
        self.received = b""
        self.answer: asyncio.Future[bytes] = asyncio.Future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        self.transport = transport

    def call(self, message: bytes) -> "asyncio.Future[bytes]":
        self.received, self.answer = b"", asyncio.Future()
        self.transport.write(message)
        return self.answer

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, found, body = self.received.partition(b"\r\n\r\n")
        length = re.search(rb"Content-Length: (\d+)", head)
        if found and length and len(body) >= int(length[1]):
            if head.startswith(b"HTTP/1.1 200"):
                self.answer.set_result(body)
            else:
                self.answer.set_exception(ConnectionError(self.received))

    def connection_lost(self, error: Exception | None) -> None:
        if not self.answer.done():
            self.answer.set_exception(error or ConnectionError("the sink hung up"))


async def send(connection: Connection, withdrawals: list[Withdrawal], phase: Phase,
               delay: float) -> list[float]:
    await asyncio.sleep(delay)
    latencies = []
    for withdrawal in withdrawals:
        start = time.perf_counter()
        await connection.call(withdrawal.block)
        if phase.asks_receipt:
            receipt = await connection.call(withdrawal.report)
            if withdrawal.receipt_entry not in receipt:
                raise RuntimeError(f"a block is missing from its receipt: {receipt!r}")
        latencies.append(time.perf_counter() - start)
    return latencies


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


async def drive(port: int, sink_pid: int, work: list[list[Withdrawal]], figures: Figures) -> None:
    loop = asyncio.get_running_loop()
    connections = [(await loop.create_connection(Connection, "127.0.0.1", port))[1] for _ in work]
    done = 0
    for phase in PHASES:
        start, sink_cpu, own_cpu = time.perf_counter(), cpu_seconds(sink_pid), time.process_time()
        results = await asyncio.wait_for(asyncio.gather(*(
            send(connection, own[done:done + phase.withdrawals], phase,
                 i / phase.rate if phase.rate else 0)
            for i, (connection, own) in enumerate(zip(connections, work)))), timeout=300)
        seconds = time.perf_counter() - start
        done += phase.withdrawals
        latencies = sorted(1000 * latency for result in results for latency in result)
        count = len(latencies)
        if not phase.rate:
            figures.add(f"{phase.name} (withdrawals/s)", count / seconds)
        figures.add(f"{phase.name}: median latency (ms)", statistics.median(latencies))
        figures.add(f"{phase.name}: p99 latency (ms)", latencies[count * 99 // 100])
        figures.add(f"{phase.name}: the sink's CPU (ms a withdrawal)",
                    1000 * (cpu_seconds(sink_pid) - sink_cpu) / count)
        if not phase.rate:
            figures.add(f"{phase.name}: the load's own CPU (ms a withdrawal)",
                        1000 * (time.process_time() - own_cpu) / count)
    figures.add("The sink's peak memory (MiB)", peak_mib(sink_pid))
    for connection in connections:
        connection.transport.close()


def prepare(site: Site, port: int, signers: list[Signer],
            serials: list[str]) -> list[list[Withdrawal]]:
    # Only the payloads are wanted, so this spool lies in memory.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        agent = local.Agent(site, Path(memory) / "agent", port)
        with agent.listening() as connection:
            for number in range(WITHDRAWALS * len(signers)):
                device = signers[number % len(signers)].name
                local.capture(connection, local.withdrawal(serials, number, device))
        payloads = agent.payloads()
    return [[Withdrawal(signer, number, payload)
             for number, payload in enumerate(payloads[i::len(signers)], 1)]
            for i, signer in enumerate(signers)]


def check_stored_once(site: Site, signers: list[Signer], serials: list[str]) -> None:
    expected = collections.Counter(
        (serial, signers[number % len(signers)].name, local.transaction(number))
        for i, serial in enumerate(serials) for number in [i // local.NOTES_A_WITHDRAWAL])
    (site.folder / "list.txt").write_text("\n".join(dict.fromkeys(serials)) + "\n")
    rows = csv.reader(site.cli("lookup", site.folder / "list.txt", "--format", "csv").splitlines())
    header = next(rows)
    pick = operator.itemgetter(*map(header.index, ["serial", "device", "transaction"]))
    if dict(collections.Counter(map(pick, rows))) != dict(expected):
        raise RuntimeError("the sink does not hold each note of the withdrawals exactly once")


def measure(options: argparse.Namespace, folder: Path, agents: int, figures: Figures) -> None:
    _, files_max = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files_max, files_max))
    site = local.new_site(options, folder / "site")
    signers = [Signer(f"ATM-{number:04}") for number in range(agents)]
    serials = local.serials(agents * WITHDRAWALS * local.NOTES_A_WITHDRAWAL, options.seed)
    work = prepare(site, options.port, signers, serials)

    roster = folder / "roster.csv"
    roster.write_text("device,agent,public_key\n" + "".join(
        f"{signer.name},{signer.name},{signer.public_key}\n" for signer in signers))
    with site.running():
        site.cli("enrol", roster, "--output", folder / "handout")
    shutil.copytree(site.folder, folder / "enrolled")
    for _ in range(options.load_rounds):
        shutil.rmtree(site.folder)
        shutil.copytree(folder / "enrolled", site.folder)
        os.sync()
        with site.running() as sink:
            asyncio.run(drive(options.port, sink.pid, work, figures))
            check_stored_once(site, signers, serials)
