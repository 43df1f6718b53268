"""Simulated traffic in order of arrival."""

import datetime
import functools
import itertools
from dataclasses import dataclass
from pathlib import Path

from ..site import run

TIME_CEILING = 2**48 - 2


def newest_first(time_ms: int) -> bytes:
    return (TIME_CEILING - time_ms).to_bytes(6, "big")


@functools.lru_cache(maxsize=16)
def _time_ms(text: bytes) -> int:
    return round(datetime.datetime.fromisoformat(text.decode()).timestamp() * 1000)


@dataclass
class Sightings:
    """A list a field, since objects for a million sightings would take long to make."""

    path: Path
    names: list[bytes]  # of the devices, by code
    serials: list[bytes]
    times_ms: list[int]
    devices: list[int]

    @staticmethod
    def simulate(path: Path, notes: int, seed: int, devices: int | None = None) -> "Sightings":
        run("notetrail-simulate", "--notes", notes, "--seed", seed, "--no-status", "--devices",
            devices or max(56, notes // 20_000), "--output", path)
        codes: dict[bytes, int] = {}
        all_seen = Sightings(path, [], [], [], [])
        with open(path, "rb") as lines:
            next(lines)
            for line in lines:
                serial, time, _event, _verdict, _outcome, device, _ = line.split(b",", 6)
                all_seen.serials.append(serial)
                all_seen.times_ms.append(_time_ms(time))
                all_seen.devices.append(codes.setdefault(device, len(codes)))
        all_seen.names = list(codes)
        return all_seen

    def fully_read(self) -> "Sightings":
        """Those that the notes table would hold."""
        wanted = [b"?" not in serial for serial in self.serials]
        return Sightings(self.path, self.names, list(itertools.compress(self.serials, wanted)),
                         list(itertools.compress(self.times_ms, wanted)),
                         list(itertools.compress(self.devices, wanted)))

    @functools.cached_property
    def qualifiers(self) -> list[bytes]:
        """Time and device, as in the sink's cells, and then a number that tells each apart."""
        return [newest_first(time_ms) + (device << 32 | number).to_bytes(6, "big")
                for number, (time_ms, device) in enumerate(zip(self.times_ms, self.devices))]
