"""The source's folders depend on each other one way only."""

import collections
import graphlib
import re

from harness import ROOT

SOURCES = [path.relative_to(ROOT) for folder in ("lib", "agent", "sink", "tools")
           for path in (ROOT / folder).rglob("*.[ch]")]


def includes(source):
    return re.findall(r'^#include "(.+)/[^/]+"', (ROOT / source).read_text(), re.M)


def test_no_folder_includes_itself_through_others():
    uses = collections.defaultdict(set)
    for source in SOURCES:
        # A program's main.c stands above all its folders.
        if source.name != "main.c":
            uses[str(source.parent)].update(set(includes(source)) - {str(source.parent)})
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 30


def test_only_a_program_includes_its_own_files():
    for source in SOURCES:
        assert {folder.split("/")[0] for folder in includes(source)} <= {"lib", source.parts[0]}


def test_every_header_starts_by_saying_what_it_is_for():
    assert [str(source) for source in SOURCES if source.suffix == ".h"
            and not (ROOT / source).read_text().startswith("/* ")] == []
