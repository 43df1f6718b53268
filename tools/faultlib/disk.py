"""A disk that fills up and loses power. tests/faults holds the half that the programs load."""

import ctypes
import mmap
import os
import random
import shutil
import struct
from pathlib import Path
from typing import NamedTuple

from . import BIN

NO_LIMIT = -1
SYNC_US = 1000
ENTRY_RECORD = -1
RECORD = struct.Struct("qqq")


class Knobs(ctypes.Structure):
    """As in tests/faults/machine.h."""

    _fields_ = [(name, ctypes.c_int64) for name in (
        "room", "room_is_shown", "refusals", "sync_us", "syncs_ignored", "clock_step_seconds")]


class Change(NamedTuple):
    before: int
    offset: int
    data: bytes


def read_changes(log: Path) -> list[Change]:
    content = log.read_bytes()
    at, end = 8, 8 + int.from_bytes(content[:8], "little")
    changes = []
    while at < end:
        before, offset, length = RECORD.unpack_from(content, at)
        at += RECORD.size + length
        changes.append(Change(before, offset, content[at - length:at]))
    return changes


class Disk:
    """Programs started with `environment` have `files` on this disk. They must have ended before
    any method is called."""

    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        self.files, self._undo = folder / "files", folder / "undo"
        self.files.mkdir(parents=True)
        self._undo.mkdir()
        with open(folder / "knobs", "w+b") as file:
            file.truncate(ctypes.sizeof(Knobs))
            self.knobs = Knobs.from_buffer(mmap.mmap(file.fileno(), 0))
        self.knobs.room, self.knobs.sync_us = NO_LIMIT, SYNC_US
        self.environment = os.environ | {
            "LD_PRELOAD": str(BIN / "libnotetrail-faults.so"),
            "NOTETRAIL_FAULTY_DISK": str(folder),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def cut_power(self, chance: random.Random | None = None) -> int:
        """Takes back what was not synced, and returns how many changes that was. With `chance`,
        some files and folders had been written back in part."""
        undone = 0
        for log in sorted(self._undo.glob("*.log")):
            changes = read_changes(log)
            lucky = chance if chance and changes and chance.random() < 0.5 else None
            if changes and changes[0].offset == ENTRY_RECORD:
                undone += 0 if lucky else self._undo_names(changes)
            elif changes and log.with_suffix("").exists():
                undone += self._undo_writes(log.with_suffix(""), changes, lucky)
        self.write_back()
        return undone

    def write_back(self) -> None:
        """Makes all that is there durable."""
        shutil.rmtree(self._undo)
        self._undo.mkdir()

    def _undo_names(self, changes: list[Change]) -> int:
        for inode, _, name in reversed(changes):
            path = Path(os.fsdecode(name))
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            if inode and path.parent.is_dir():
                os.link(self._undo / str(inode), path)
        return len(changes)

    @staticmethod
    def _undo_writes(path: Path, changes: list[Change], lucky: random.Random | None) -> int:
        lost = changes[lucky.randrange(len(changes)):] if lucky else changes
        with open(path, "r+b", buffering=0) as file:
            for change in reversed(lost):
                size, length = change.before, os.fstat(file.fileno()).st_size
                if lucky and change is lost[0] and length > size:
                    size = lucky.randrange(size, length)  # a torn append
                os.pwrite(file.fileno(), change.data, change.offset)
                file.truncate(size)
        return len(lost)
