"""FSN files into the spool, and from there over the wire."""

import argparse
import contextlib
import os
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from ..report import Figures
from ..site import run
from . import local
from .signer import BLOCK, Signer

SPOOLING = "FSN into the spool (records/s)"
WIRE = "On the wire (bytes a note)"
LONE = "On the wire, a lone withdrawal: its block (bytes a note)"
LONE_FLUSH = "On the wire, a lone withdrawal: a whole `flush` (bytes a note)"
NOTES_A_PICTURED_NOTE = 10


def method(notes: int) -> str:
    return (f"`submit` spools one FSN file of {notes:,} records, or"
            f" {max(1, notes // NOTES_A_PICTURED_NOTE):,} with the simulator's drawn images, which"
            " compress better than scans. The wire is every byte of a `flush` in both directions,"
            " HTTP and receipts included, without TLS. A withdrawal has"
            f" {local.NOTES_A_WITHDRAWAL} unrelated serials; its block is the signed envelope.\n")


@contextlib.contextmanager
def counting_relay(port: int, sink_port: int) -> Iterator[list[int]]:
    """Passes connections on to the sink, and lists the size of each piece."""
    pieces: list[int] = []

    def pass_on(source: socket.socket, target: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while piece := source.recv(1 << 20):
                pieces.append(len(piece))
                target.sendall(piece)
            target.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", sink_port), timeout=120) as sink:
                answers = threading.Thread(target=pass_on, args=(sink, self.request))
                answers.start()
                pass_on(self.request, sink)
                answers.join()

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = True
        request_queue_size = 128

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield pieces
        finally:
            server.shutdown()


def measure(options: argparse.Namespace, folder: Path, notes: int, figures: Figures) -> None:
    site = local.new_site(options, folder / "site")
    relay_port = options.port + 1

    def flushed_bytes(agent: local.Agent) -> int:
        with counting_relay(relay_port, options.port) as pieces:
            agent.command("flush")
        return sum(pieces)

    pictured = max(1, notes // NOTES_A_PICTURED_NOTE)
    kinds = [(notes, list[str](), SPOOLING, WIRE),
             (pictured, ["--images"], "FSN with images into the spool (records/s)",
              "On the wire with images (bytes a note)")]
    filled = []
    for count, more, spooling, wire in kinds:
        file = folder / f"notes{len(more)}.fsn"
        run("notetrail-simulate", "--notes", count, "--seed", options.seed, "--format", "fsn",
            "--output", file, *more)
        os.sync()
        for turn in range(options.rounds):
            agent = local.Agent(site, folder / f"{file.stem}-{turn}", relay_port)
            start = time.perf_counter()
            agent.command("submit", file)
            figures.add(spooling, count / (time.perf_counter() - start))
        file.unlink()
        filled.append((agent, count, wire))

    serials = local.serials(1000 * local.NOTES_A_WITHDRAWAL, options.seed)
    with site.running():
        # The same spool gives the same blocks, so once is enough.
        for agent, count, wire in filled:
            figures.add(wire, flushed_bytes(agent) / count)
        for turn in range(options.rounds):
            agent = local.Agent(site, folder / f"lone{turn}", relay_port)
            (folder / "lone.csv").write_bytes(local.withdrawal(serials, turn % 1000, "ATM-0001"))
            agent.command("submit", folder / "lone.csv")
            (payload,) = agent.payloads()
            block = Signer("local").seal(BLOCK, 1, payload)
            figures.add(LONE, len(block) / local.NOTES_A_WITHDRAWAL)
            figures.add(LONE_FLUSH, flushed_bytes(agent) / local.NOTES_A_WITHDRAWAL)
