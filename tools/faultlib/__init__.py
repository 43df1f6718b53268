"""The fault harness behind tools/faults."""

import os
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("NOTETRAIL_BIN", ROOT / "build" / "bin"))


class Broken(Exception):
    """The product broke a promise."""


def comes_true(condition: Callable[[], object], seconds: float) -> bool:
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        if waited > seconds:
            return False
        time.sleep(min(0.02 + waited / 5, 1))
    return True


def wait_until(condition: Callable[[], object], seconds: float, complaint: str) -> None:
    if not comes_true(condition, seconds):
        raise Broken(f"{complaint} within {seconds:g} s")
