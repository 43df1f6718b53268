"""DuckDB, in two forms: rejecting duplicates with a join, as its manual advises, or with a key."""

import subprocess
import sys
from pathlib import Path

from ..jobs import check, seconds_of, seconds_on_idle_disk
from ..site import ROOT
from .batches import COLUMNS, DEFINITIONS, KEY
from .peer import Peer

VERSION = "2.0.1"
VENV = ROOT / "build" / f"duckdb-{VERSION}"


def install() -> None:
    if not (VENV / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    subprocess.run([VENV / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check",
                    f"duckdb=={VERSION}"], stdout=sys.stderr, check=True)


class Duck(Peer):
    """With no index. Zone maps narrow a search by time, and so the join that finds duplicates."""

    name = "DuckDB"
    shown_time = "make_timestamp(s.time * 1000000)"

    def _open_empty(self, name: str) -> None:
        self.close()
        for old in self.folder.glob(f"{name}.*"):
            old.unlink()
        self.shell = self.open_shell(".print", VENV / "bin" / "python", "-I",
                                     Path(__file__).with_name("duck_shell.py"), ":memory:")
        self.shell.run("SET autoinstall_known_extensions = false;",
                       "SET enable_progress_bar = false;", "SET checkpoint_threshold = '1GB';",
                       f"ATTACH '{self.folder / name}.db' (STORAGE_VERSION 'latest');",
                       f"USE {name};", f"CREATE TABLE sightings ({DEFINITIONS});")

    def _prove_unique(self) -> None:
        check("duplicates", int(self.shell.run(
            f"SELECT count(*) FROM (SELECT 1 FROM sightings GROUP BY {KEY} HAVING count(*) > 1);")),
            0)

    def _insert(self, rows: str) -> list[str]:
        return [f"SET VARIABLE earliest = (SELECT min(time) {rows});",
                f"""INSERT INTO sightings FROM ({rows}) ANTI JOIN
                    (FROM sightings WHERE time >= getvariable('earliest')) USING ({KEY});"""]

    def _prepare_live(self) -> None:
        self.shell.run(*self.alphabet(), f"ATTACH '{self.folder / 'imported.db'}' (READ_ONLY);")

    def import_history(self) -> float:
        self._open_empty("imported")
        files = [str(file) for file in self.batches.in_arrival_order]
        kinds = {name.strip('"'): kind for name, kind in COLUMNS.items()}

        def load() -> None:
            self.shell.run(f"INSERT INTO sightings FROM read_csv({files}, columns = {kinds}, "
                           "header = false, auto_detect = false);")
            self._prove_unique()

        seconds = seconds_on_idle_disk(load)
        self.check_count()
        self.shell.run("CHECKPOINT;")
        return seconds

    def ingest(self) -> float:
        """The batches come from the imported file, so that they need no parsing."""
        self._open_empty("live")
        self._prepare_live()
        commits = [self._insert(f"FROM imported.sightings WHERE rowid >= {start} AND rowid < {end}")
                   for start, end in self.batches.commits()]
        seconds = seconds_on_idle_disk(lambda: [self.shell.run(*commit) for commit in commits])
        self.shell.run(*commits[-1], "DETACH imported;")
        self.check_count()
        return seconds

    def settle(self) -> int:
        self.shell.run("CHECKPOINT;")
        return int(self.shell.run("SELECT used_blocks * block_size FROM pragma_database_size() "
                                  "WHERE database_name = 'live';"))

    def to_csv(self, query: str, output: Path, header: bool = True) -> list[str]:
        return [f"COPY ({query}) TO '{output}' (FORMAT csv, HEADER {header});"]

    def lookup(self, serials: Path, output: Path) -> float:
        query = self.lookup_query(
            "(SELECT rowid + 1 AS line, listed FROM list) "
            "LEFT JOIN sightings s ON s.serial = listed", "line, s.time DESC")
        seconds = seconds_of(lambda: self.shell.run(
            f"CREATE TEMP TABLE list AS FROM read_csv('{serials}', columns = {{'listed': 'text'}}, "
            "header = false, auto_detect = false);", *self.to_csv(query, output)))
        self.shell.run("DROP TABLE list;")
        return seconds


class KeyedDuck(Duck):
    name = "DuckDB with a key"

    def _prove_unique(self) -> None:
        self.shell.run(f"ALTER TABLE sightings ADD PRIMARY KEY ({KEY});")

    def _insert(self, rows: str) -> list[str]:
        return [f"INSERT OR IGNORE INTO sightings {rows};"]

    def _prepare_live(self) -> None:
        super()._prepare_live()
        self._prove_unique()
