"""Simulated traffic, and lists of serials whose answers are known."""

import collections
import functools
import mmap
import random
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .site import Argument, run

AGENTS = 4

COUNT_LISTED = """
    NR == FNR { seen[$0] = 0; next }
    { serial = substr($0, 1, index($0, ",") - 1); if (serial in seen) seen[serial]++ }
    END { for (serial in seen) if (seen[serial]) print serial, seen[serial] }"""


class Traffic:
    """CSV files, one for each agent. `more` are further options of the simulator."""

    def __init__(self, folder: Path, notes: int, seed: int, *more: Argument) -> None:
        self.notes = notes
        self.folder = folder
        self.random = random.Random(seed)
        (folder / "parts").mkdir(parents=True)
        run("notetrail-simulate", "--notes", notes, "--seed", seed, "--no-status", "--devices",
            max(56, notes // 20_000), "--parts", AGENTS, "--output", folder / "parts", *more)
        self.parts = sorted((folder / "parts").iterdir())

    @staticmethod
    def shared(suite_folder: Path, notes: int, seed: int) -> "Traffic":
        """Made once a run, beside the suites' folders. Its files are not to be changed."""
        return _made(suite_folder.parent / f"traffic-{notes}-{seed}", notes, seed)

    def seen(self, count: int) -> list[str]:
        """The fully read serials of sightings drawn at random."""
        serials: list[str] = []
        for done, part in enumerate(self.parts, 1):
            with open(part) as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as rows:
                last = rows.rfind(b"\n", 0, len(rows) - 1)
                while len(serials) < count * done // len(self.parts):
                    start = rows.find(b"\n", self.random.randrange(last)) + 1
                    serial = rows[start:rows.find(b",", start)].decode()
                    if "?" not in serial:
                        serials.append(serial)
        return serials

    def serials(self, count: int) -> list[str]:
        """Half of them were seen. The others are like them, and so lie among them in the store."""
        serials = self.seen(count)
        for i in range(0, count, 2):
            serials[i] = serials[i][:4] + f"{self.random.randrange(10**6):06}"
        self.random.shuffle(serials)
        return serials

    def sightings_of(self, serials: Iterable[str]) -> collections.Counter[str]:
        """How often each was seen. Every call reads all the traffic."""
        counts = subprocess.run(["awk", COUNT_LISTED, "-", *self.parts], input="\n".join(serials),
                                stdout=subprocess.PIPE, text=True, check=True).stdout.split()
        return collections.Counter(dict(zip(counts[::2], map(int, counts[1::2]))))

    def write_list(self, serials: list[str]) -> Path:
        path = self.folder / f"list{len(serials)}.txt"
        path.write_text("\n".join(serials) + "\n")
        return path

    def serial_list(self, count: int) -> tuple[Path, int]:
        """A list's file, and how many rows its lookup must give."""
        serials = self.serials(count)
        sightings = self.sightings_of(serials)
        return self.write_list(serials), sum(max(1, sightings[serial]) for serial in serials)


_made = functools.cache(Traffic)
