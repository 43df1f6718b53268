"""Short runs of tools/faults, and proof that it can fail."""

import random
import re
import subprocess
import sys

import pytest

from faultlib.captures import COLUMNS, Book
from faultlib.disk import Disk
from harness import ROOT, free_ports, run


@pytest.fixture
def faults(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return lambda *arguments, status=0: run(
        ROOT / "tools" / "faults", "--port", free_ports(), *arguments, status=status, timeout=900)


def test_embedded_faults_lose_and_double_nothing(faults):
    assert ": 0 lost, 0 doubled" in faults("--faults", 30).stdout


def test_cluster_faults_lose_and_double_nothing(faults, cluster):
    kinds = ["kill-nginx", "wipe-channel", "kill-hbase", "kill-sink", "duplicate", "cut"]
    result = faults("--cluster", cluster.home.dir, "--faults", len(kinds), "--only", *kinds)
    assert ": 0 lost, 0 doubled" in result.stdout


@pytest.mark.parametrize("machine, when", [("agent", "accepted"), ("sink", "confirmed")])
def test_the_checker_sees_the_loss_when_syncs_are_ignored(faults, machine, when):
    result = faults("--ignore-syncs", machine, "--only", f"{machine}-power-loss", "--faults", 6,
                    "--patience", 5, status=1)
    assert re.search(f"FAILED: .* {when}: [1-9][0-9]* lost", result.stdout), result.stdout


def test_the_checker_counts_lost_doubled_and_altered_sightings():
    book = Book(lambda serials: "".join(",".join(row) + ",exact\n" for row in stored)
                .replace("exact", "match", 1))
    capture = book.new_capture(imported=False)
    capture.offered = 5
    first, second, third, twin, _ = capture.rows(5)
    stored = [COLUMNS, first, first, second, third, (*third[:-1], "other"), twin]
    tally = book.check({capture: 5})
    assert (tally.lost, tally.doubled, tally.never_offered) == (1, 1, 1)


WRITES = """
import os, sys
def write(name, *parts):
    fd = os.open(f"{sys.argv[1]}/{name}", os.O_RDWR | os.O_CREAT)
    for offset, data, synced in parts:
        os.pwrite(fd, data, offset)
        if synced:
            os.fdatasync(fd)
write("kept", (0, b"synced", True), (3, b"overwritten", False))
write("renamed", (0, b"old", True))
os.fsync(os.open(sys.argv[1], os.O_RDONLY))
write("unnamed", (0, b"new", True))
os.rename(f"{sys.argv[1]}/renamed", f"{sys.argv[1]}/kept")
"""


def test_a_power_cut_takes_back_exactly_what_was_not_synced(tmp_path):
    disk = Disk(tmp_path / "disk")
    subprocess.run([sys.executable, "-c", WRITES, disk.files], env=disk.environment, check=True,
                   timeout=60)
    disk.cut_power()
    assert disk.cut_power(random.Random(1)) == 0
    assert {path.name: path.read_bytes() for path in disk.files.iterdir()} == {
        "kept": b"synced", "renamed": b"old"}
