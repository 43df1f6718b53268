"""Simulated traffic, and lists of serials whose answers are known."""

import collections
import random
from pathlib import Path

from .site import run

AGENTS = 4


class Traffic:
    def __init__(self, folder: Path, notes: int, seed: int) -> None:
        self.notes = notes
        self.folder = folder
        self.random = random.Random(seed)
        (folder / "parts").mkdir(parents=True)
        run("notetrail-simulate", "--notes", notes, "--seed", seed, "--no-status", "--devices",
            max(56, notes // 20_000), "--parts", AGENTS, "--output", folder / "parts")
        self.parts = sorted((folder / "parts").iterdir())

        self.sightings: collections.Counter[str] = collections.Counter()
        for part in self.parts:
            with open(part, encoding="utf-8") as rows:
                next(rows)
                self.sightings.update(row[:row.index(",")] for row in rows)
        self.known = [serial for serial in self.sightings if "?" not in serial]

    def serials(self, count: int) -> list[str]:
        """Half of them were seen. The others are like them, and so lie among them in the store."""
        serials = self.random.choices(self.known, k=count)
        for i in range(0, count, 2):
            serials[i] = serials[i][:4] + f"{self.random.randrange(10**6):06}"
        self.random.shuffle(serials)
        return serials

    def serial_list(self, count: int) -> tuple[Path, int]:
        """A list's file, and how many rows its lookup must give."""
        serials = self.serials(count)
        path = self.folder / f"list{count}.txt"
        path.write_text("\n".join(serials) + "\n")
        return path, sum(max(1, self.sightings[serial]) for serial in serials)
