"""The parts of tools/cluster."""

from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


class ClusterError(Exception):
    """A failure whose text is all that the user needs."""
