"""A real agent, and the withdrawals that it is given."""

import argparse
import contextlib
import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ..site import BIN, Argument, Site, run

NOTES_A_WITHDRAWAL = 20
HEADER = "serial,time,event,verdict,device,currency,value,edition,transaction,account,amount\n"


def new_site(options: argparse.Namespace, folder: Path) -> Site:
    return Site(folder, options.port, "embedded", options.row_key, "bench")


def serials(count: int, seed: int) -> list[str]:
    """Fully read serials of simulated traffic, mixed as in a cassette of used notes."""
    rows = run("notetrail-simulate", "--notes", 2 * count, "--seed", seed, "--no-status")
    found = [row[:row.index(",")] for row in rows.splitlines()[1:]]
    return random.Random(seed).sample([serial for serial in found if "?" not in serial], count)


def transaction(number: int) -> str:
    return f"TX{number:010}"


def withdrawal(serials: list[str], number: int, device: str) -> bytes:
    """As CSV. It has its own notes of `serials`, and its own second."""
    when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_750_000_000 + number))
    rest = (f",{when},withdrawal,genuine,{device},CNY,100,2015,{transaction(number)},"
            f"622202{number:010},{100 * NOTES_A_WITHDRAWAL}\n")
    own = serials[number * NOTES_A_WITHDRAWAL:(number + 1) * NOTES_A_WITHDRAWAL]
    return (HEADER + "".join(serial + rest for serial in own)).encode()


class Agent:
    """The site's local agent with no inbox, and with its spool in `folder`."""

    def __init__(self, site: Site, folder: Path, port: int) -> None:
        folder.mkdir(parents=True)
        self.spool = folder / "spool.db"
        self.config = folder / "agent.conf"
        kept = [line for line in (site.folder / "agent.conf").read_text().splitlines()
                if not line.startswith(("inbox", "urls", "key_file"))]
        self.config.write_text("\n".join([*kept, f'key_file = "{site.folder / "agent.key"}";',
                                          f'urls = ["http://127.0.0.1:{port}"];\n']))

    def command(self, *arguments: Argument) -> None:
        run("notetrail-agent", "-c", self.config, *arguments)

    def payloads(self) -> list[bytes]:
        with contextlib.closing(sqlite3.connect(self.spool)) as spool:
            return [row[0] for row in spool.execute("SELECT payload FROM payloads ORDER BY block")]

    @contextlib.contextmanager
    def listening(self, *wrapper: Argument) -> Iterator[socket.socket]:
        """Runs it, under `wrapper` if there is one, and connects to its socket."""
        # The path of a socket must be short.
        with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as connection:
            config = self.config.with_name("listening.conf")
            config.write_text(f'{self.config.read_text()}socket = "{short}/socket";\n')
            command = [*map(str, wrapper), str(BIN / "notetrail-agent"), "-c", str(config), "run"]
            agent = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
            try:
                deadline = time.monotonic() + 30
                while connection.connect_ex(f"{short}/socket") != 0:
                    if agent.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"{' '.join(command)} does not listen")
                    time.sleep(0.01)
                connection.settimeout(60)
                yield connection
            finally:
                if agent.poll() is None:
                    os.killpg(agent.pid, signal.SIGTERM)
                agent.wait(timeout=60)


def capture(connection: socket.socket, content: bytes) -> None:
    """Returns once the agent has made the withdrawal durable."""
    connection.sendall(len(content).to_bytes(4, "big") + content)
    with connection.makefile("rb") as answers:
        answer = json.loads(answers.read(int.from_bytes(answers.read(4), "big")))
    if (answer["status"], answer["added"]) != ("accepted", NOTES_A_WITHDRAWAL):
        raise RuntimeError(f"the agent answered {answer}")
