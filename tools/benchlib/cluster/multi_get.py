"""The peer for lookups: multi-gets on the table that stock Flume filled.

It does as little as it can, so that HBase sets its pace: it picks rows and cells out of the replies
with one expression, and writes them still packed.
"""

import contextlib
import queue
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clusterlib.settings import Settings

from .. import gateway
from .cells import Requests, Sighting, row_key
from .stock_flume import FAMILY, TABLE

CONNECTIONS = 3
ROWS_A_CALL = 1000

# In the compact protocol, a cell's qualifier after its family, or else a row's key.
ROW_OR_CELL = re.compile(rb"\x18(?:\x01%b\x18)?.([ -~]+)" % FAMILY.encode(), re.DOTALL)


def look_up(settings: Settings, serial_list: Path, answer: Path) -> None:
    """Writes each row that was found, and then its cells, one a line, in the list's order."""
    idle: queue.SimpleQueue[gateway.Gateway] = queue.SimpleQueue()

    def get(serials: list[str]) -> bytes:
        request = gateway.get_multiple(TABLE, [row_key(serial).encode() for serial in serials])
        link = idle.get()
        try:
            reply = link.exchange(request)
        finally:
            idle.put(link)
        return b"\n".join([*ROW_OR_CELL.findall(reply), b""])

    listed = serial_list.read_text().split()
    calls = [listed[at:at + ROWS_A_CALL] for at in range(0, len(listed), ROWS_A_CALL)]
    with contextlib.ExitStack() as stack:
        for _ in range(CONNECTIONS):
            idle.put(stack.enter_context(
                gateway.connect(settings.gateway_port, framed=settings.framed)))
        with ThreadPoolExecutor(CONNECTIONS) as threads, open(answer, "wb") as output:
            output.writelines(threads.map(get, calls))


def read_answer(answer: Path, requests: Requests) -> Iterator[Sighting]:
    row = ""
    for line in answer.read_text().splitlines():
        if "," in line:
            yield requests.unpack(row, line)
        else:
            row = line
