"""Runs the examples of the manual's pages, as a reader would paste them."""

import os
import re
import subprocess

import pytest

from harness import BIN, ROOT, Site, simulate

PAGES = ["questions", "journal", "coverage", "disputes", "clones", "lookup", "watchlists"]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.S)
    assert blocks
    site = Site(tmp_path / "bank")
    try:
        site.start_sink().deliver(simulate(tmp_path / "traffic.csv", 20_000))
        result = subprocess.run(
            ["bash", "-eux", "-c", "".join(blocks)], cwd=tmp_path, capture_output=True, text=True,
            env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}, timeout=120)
        assert result.returncode == 0, result.stderr[-2000:]
    finally:
        site.close()
