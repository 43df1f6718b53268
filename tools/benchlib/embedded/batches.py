"""The traffic as the peers get it, prepared beforehand as an agent would prepare it."""

import itertools
import os
import subprocess
from pathlib import Path

from ..jobs import at_once
from ..traffic import Traffic

BLOCK_NOTES = 16_384
BLOCKS_IN_FLIGHT = 4

# In the order of the batches' columns. `time` is the device's clock, and `zone` its UTC offset.
COLUMNS = {
    "time": "bigint", "ordinal": "integer", "amount": "integer", "zone": "smallint",
    "value": "smallint", "serial": "text", "event": "text", "verdict": "text", "outcome": "text",
    "device": "text", "currency": "text", "edition": "text", '"transaction"': "text",
    "branch": "text", "operator": "text", "container": "text", "account": "text", "status": "text",
}
DEFINITIONS = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
KEY = "serial, time, device, ordinal"

# The ordinal tells apart a serial's sightings by one device in one second.
PREPARE = r"""
    BEGIN { FS = OFS = "," }
    NR == 1 { next }
    $2 != time || $6 != device {
        time = $2; device = $6
        first = 1000 * runs[time, device]++
        split("", repeats)
        clock = substr(time, 1, 19); gsub(/[-T:]/, " ", clock)
        seconds = sprintf("%d", mktime(clock))
        zone = (substr(time, 20, 1) 1) * (substr(time, 21, 2) * 60 + substr(time, 24, 2)) ""
    }
    (NR - 2) % size == 0 { close(file); file = sprintf("%s-%06d.csv", prefix, (NR - 2) / size) }
    { print seconds, first + repeats[$1]++, $15, zone, $8, $1, $3, $4, $5, $6, $7, $9, $10, $11,
          $12, $13, ($14 == "" ? "" : "****" substr($14, length($14) - 3)), $16 > file }"""


def groups_of(files: list[Path], size: int) -> list[list[Path]]:
    return [files[start:start + size] for start in range(0, len(files), size)]


class Batches:
    """CSV files with no header, each as large as a full block."""

    def __init__(self, traffic: Traffic, folder: Path) -> None:
        folder.mkdir()
        at_once(lambda part: subprocess.run(
            ["awk", "-v", f"prefix={folder / part.stem}", "-v", f"size={BLOCK_NOTES}", PREPARE,
             part], env={**os.environ, "TZ": "UTC0"}, check=True), traffic.parts)
        self.notes = traffic.notes
        self.by_agent = [sorted(folder.glob(f"{part.stem}-*")) for part in traffic.parts]
        self.in_arrival_order = [file for files in itertools.zip_longest(*self.by_agent)
                                 for file in files if file]

    def commits(self) -> list[tuple[int, int]]:
        """Ranges of rows in arrival order, each all that the agents can have in flight at once."""
        size = BLOCK_NOTES * BLOCKS_IN_FLIGHT * len(self.by_agent)
        return [(start, min(start + size, self.notes)) for start in range(0, self.notes, size)]
