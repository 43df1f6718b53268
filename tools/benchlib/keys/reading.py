"""How fast each design answers, and that all answer alike."""

import argparse
import collections
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from ..report import Figures
from .designs import ANY, Design
from .hbase import HBase, require_same, rotated, timed
from .sightings import Sightings

TRACES = 300
RANGES = 20

TRACE = "One trace (ms)"
RANGE = "Range of 1,000 consecutive serials (ms)"
PREFIX = "Prefix of 5 characters (ms)"
SUFFIX = "Suffix of 5 characters (ms)"


@dataclass(frozen=True)
class Question:
    job: str
    known: slice  # the part of a serial that is given
    each_round: int
    request: Callable[[Design, bytes], bytes]
    new_notes_only: bool = False

    def pattern(self, serial: bytes) -> bytes:
        start, stop, _ = self.known.indices(len(serial))
        return ANY * start + serial[self.known] + ANY * (len(serial) - stop)

    def subjects(self, sightings: Sightings, chance: random.Random, count: int) -> list[bytes]:
        serials = sightings.serials
        if self.new_notes_only:
            serials = [serial for serial, later in zip(serials[::100], serials[99::100])
                       if serial[self.known] == later[self.known]] or serials
        return chance.choices(serials, k=count)

    def answers(self, sightings: Sightings, subjects: list[bytes]) -> dict[bytes, list[bytes]]:
        """The sorted qualifiers for each subject's known part."""
        found: dict[bytes, list[bytes]] = {serial[self.known]: [] for serial in subjects}
        for serial, qualifier in zip(sightings.serials, sightings.qualifiers):
            if (part := serial[self.known]) in found:
                found[part].append(qualifier)
        return {part: sorted(qualifiers) for part, qualifiers in found.items()}


QUESTIONS = [
    Question(TRACE, slice(None), TRACES, lambda design, serial: design.trace(serial)),
    Question(RANGE, slice(-3), RANGES, lambda design, pattern: design.run_of_notes(pattern),
             new_notes_only=True),
    # Some designs read the whole table for these.
    Question(PREFIX, slice(5), 1, lambda design, pattern: design.search(pattern)),
    Question(SUFFIX, slice(-5, None), 1, lambda design, pattern: design.search(pattern)),
]


def _round(hbase: HBase, question: Question, designs: list[Design], subjects: list[bytes],
           answers: dict[bytes, list[bytes]]) -> dict[str, float]:
    times_ms = collections.defaultdict(list)
    with hbase.connect() as link:
        for turn, serial in enumerate(subjects):
            pattern = question.pattern(serial)
            for design in rotated(designs, turn):
                elapsed_ms, rows = timed([link], [question.request(design, pattern)])
                require_same(f"{design.name} keys, {pattern.decode()}",
                             sorted(cell.qualifier for row in rows for cell in row.cells),
                             answers[serial[question.known]])
                times_ms[design.name].append(elapsed_ms)
    return {name: statistics.median(values) for name, values in times_ms.items()}


def measure(hbase: HBase, designs: list[Design], sightings: Sightings,
            options: argparse.Namespace, figures: Figures) -> None:
    chance = random.Random(options.seed)
    turns = options.rounds + 1
    subjects = [each.subjects(sightings, chance, each.each_round * turns) for each in QUESTIONS]
    answers = [each.answers(sightings, asked) for each, asked in zip(QUESTIONS, subjects)]
    # The first turn warms the JVMs, and its searches bring the tables into HBase's cache.
    for turn in range(turns):
        for question, asked, expected in zip(QUESTIONS, subjects, answers):
            medians = _round(hbase, question, rotated(designs, turn), asked[turn::turns], expected)
            for design in designs if turn else []:
                figures.add(question.job, medians[design.name], design.name)
