"""Row keys and journal layouts, compared on real HBase. The rejected ones exist only here."""

import argparse
import subprocess
from pathlib import Path

from ..site import ROOT


def run(options: argparse.Namespace, folder: Path) -> str:
    subprocess.run([ROOT / "tools/lib/install.sh", "bench"], check=True)
    from . import suite  # which needs those packages

    return suite.run(options, folder)
