"""What a sink with an embedded store uses, as seen from outside."""

import contextlib
import re
import time
from pathlib import Path

from .site import Site

QUIET_SECONDS = 0.4
PATIENCE_SECONDS = 600


def _ticks(pid: int, threads: str) -> int:
    ticks = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):  # The thread has ended.
            name, _, fields = (task / "stat").read_text().partition("(")[2].rpartition(")")
            if name.startswith(threads):
                ticks += sum(map(int, fields.split()[11:13]))
    return ticks


def await_quiet(pid: int, threads: str = "") -> float:
    """Waits until the threads whose names start so are idle. Returns how long they were busy."""
    start = busy_until = time.perf_counter()
    ticks = _ticks(pid, threads)
    while time.perf_counter() - busy_until < QUIET_SECONDS:
        time.sleep(0.05)
        if abs((now := _ticks(pid, threads)) - ticks) > 2:
            ticks, busy_until = now, time.perf_counter()
        if busy_until - start > PATIENCE_SECONDS:
            raise TimeoutError("the sink does not come to rest")
    return busy_until - start


def peak_memory_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def store_bytes(site: Site, with_logs: bool) -> int:
    total = 0
    for file in (site.folder / "store").rglob("*"):
        with contextlib.suppress(FileNotFoundError):  # A compaction has replaced it.
            total += file.stat().st_size if with_logs or file.suffix != ".log" else 0
    return total
