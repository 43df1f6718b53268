"""The peer's rows and cells, and the requests that carry them to stock Flume.

A row is a salt and a serial, so that one get finds all its sightings. The stock regex serializer
takes the row from an event's body, and makes a cell of each header. So the sighting is packed into
a header's name, with a code for the fields that repeat, as a sender that cared for speed would.
"""

import datetime
import itertools
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

EVENTS_A_REQUEST = 10_000
SALTS = "0123456789abcdef"
OWN_FIELDS = ("transaction", "account", "amount")

Sighting = dict[str, str]


def row_key(serial: str) -> str:
    return SALTS[zlib.crc32(serial.encode()) % len(SALTS)] + serial


def _events(part: Path, number: int, codes: dict[str, Sighting]) -> Iterator[str]:
    code_of: dict[tuple[str, ...], str] = {}
    last = packed = ""
    with open(part, encoding="ascii") as lines:
        names = next(lines).rstrip().split(",")[1:]
        for position, line in enumerate(lines):
            serial, _, rest = line.partition(",")
            if rest != last:
                last, fields = rest, dict(zip(names, rest.rstrip().split(",")))
                seconds = int(datetime.datetime.fromisoformat(fields.pop("time")).timestamp())
                own = ",".join(fields.pop(name) for name in OWN_FIELDS)
                code = code_of.setdefault(tuple(fields.values()), f"{number}{len(code_of):x}")
                codes[code] = fields
                packed = f"{seconds:x},{code},{own}"
            # The position keeps a note that was counted twice apart from itself.
            yield f'{{"headers":{{"{packed},{position:x}":""}},"body":"{row_key(serial)}"}}'


def _write_part(part: Path, number: int, folder: Path) -> dict[str, Sighting]:
    codes: dict[str, Sighting] = {}
    events = _events(part, number, codes)
    for request in itertools.count():
        if not (batch := list(itertools.islice(events, EVENTS_A_REQUEST))):
            break
        (folder / f"{request:07}-{number}.json").write_text(f"[{','.join(batch)}]")
    return codes


class Requests:
    """The bodies to post, made beforehand as our spools are. The agents take turns."""

    def __init__(self, parts: list[Path], folder: Path) -> None:
        folder.mkdir()
        self._codes: dict[str, Sighting] = {}
        with ProcessPoolExecutor() as workers:
            for codes in workers.map(_write_part, parts, itertools.count(),
                                     itertools.repeat(folder)):
                self._codes |= codes
        self.files = sorted(folder.iterdir())

    def unpack(self, row: str, cell: str) -> Sighting:
        seconds, code, *own, _ = cell.split(",")
        time = datetime.datetime.fromtimestamp(int(seconds, 16), datetime.UTC)
        return {"serial": row[1:], "time": time.isoformat(), **self._codes[code],
                **dict(zip(OWN_FIELDS, own))}
