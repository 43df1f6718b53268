"""What a sink with an embedded store uses, as seen from outside."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from .site import Site

QUIET_SECONDS = 1.5  # The store merges more once it has had a second of rest.
PATIENCE_SECONDS = 600


def _ticks(pid: int, threads: str | tuple[str, ...]) -> int:
    ticks = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):  # The thread has ended.
            name, _, fields = (task / "stat").read_text().partition("(")[2].rpartition(")")
            if name.startswith(threads):
                ticks += sum(map(int, fields.split()[11:13]))
    return ticks


def await_quiet(pid: int, threads: str | tuple[str, ...] = "") -> float:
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


def memory_mib(pid: int, field: str) -> float:
    """RssAnon is the sink's own. VmHWM, the peak resident size, counts cached files too."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(field + r":\s*(\d+)", status)[0]) / 1024


@contextlib.contextmanager
def own_memory_sampled(pid: int) -> Iterator[list[float]]:
    samples = [memory_mib(pid, "RssAnon")]
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.02):
            samples.append(memory_mib(pid, "RssAnon"))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def store_bytes(site: Site, with_logs: bool) -> int:
    total = 0
    for file in (site.folder / "store").rglob("*"):
        with contextlib.suppress(FileNotFoundError):  # A compaction has replaced it.
            total += file.stat().st_size if with_logs or file.suffix != ".log" else 0
    return total
