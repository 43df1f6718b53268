"""SQLite, through its shell."""

from pathlib import Path

from ..jobs import seconds_of, seconds_on_idle_disk
from .batches import DEFINITIONS, KEY
from .peer import Peer

SETTINGS = ["PRAGMA page_size = 16384;", "PRAGMA synchronous = FULL;",
            "PRAGMA cache_size = -3000000;", "PRAGMA mmap_size = 8000000000;",
            "PRAGMA temp_store = MEMORY;", "PRAGMA threads = 4;", ".separator ,"]
TABLE = f"CREATE TABLE sightings ({DEFINITIONS});"
INDEXES = [f"CREATE UNIQUE INDEX by_serial ON sightings ({KEY});",
           "CREATE INDEX by_device ON sightings (device, time);"]


class Sqlite(Peer):
    name = "SQLite"
    shown_time = "datetime(s.time, 'unixepoch')"

    def _open_empty(self, name: str) -> None:
        self.close()
        for old in self.folder.glob(f"{name}*"):
            old.unlink()
        self.shell = self.open_shell(".print", "sqlite3", "-batch", "-bail", "-init", "/dev/null",
                                     self.folder / name)
        self.shell.run(*SETTINGS, TABLE)

    def import_history(self) -> float:
        """With a rollback journal, new pages are written once. The indexes are built last."""
        self._open_empty("imported")
        reads = [f".import --csv '{file}' sightings" for file in self.batches.in_arrival_order]
        seconds = seconds_on_idle_disk(
            lambda: self.shell.run("BEGIN;", *reads, *INDEXES, "COMMIT;"))
        self.check_count()
        return seconds

    def ingest(self) -> float:
        """The batches come from the imported file, so that they need no parsing."""
        self._open_empty("live")
        self.shell.run("PRAGMA journal_mode = WAL;", "PRAGMA wal_autocheckpoint = 65536;", *INDEXES,
                       *self.alphabet(), f"ATTACH '{self.folder / 'imported'}' AS waiting;")
        commits = ["INSERT OR IGNORE INTO main.sightings SELECT * FROM waiting.sightings "
                   f"WHERE rowid > {start} AND rowid <= {end};"
                   for start, end in self.batches.commits()]
        seconds = seconds_on_idle_disk(lambda: self.shell.run(*commits))
        self.shell.run(commits[-1], "DETACH waiting;")
        self.check_count()
        return seconds

    def settle(self) -> int:
        self.shell.run("PRAGMA analysis_limit = 10000;", "ANALYZE;",
                       "PRAGMA wal_checkpoint(TRUNCATE);")
        return (self.folder / "live").stat().st_size

    def like(self, pattern: str) -> str:
        """Unlike LIKE, GLOB can use the index."""
        return f"GLOB '{pattern}'"

    def to_csv(self, query: str, output: Path) -> list[str]:
        return [".headers on", f".once '{output}'", f"{query};", ".headers off"]

    def lookup(self, serials: Path, output: Path) -> float:
        query = self.lookup_query(
            "(SELECT rowid AS line, listed FROM list) LEFT JOIN sightings s ON s.serial = listed",
            "line, s.time DESC")
        seconds = seconds_of(lambda: self.shell.run(
            "CREATE TEMP TABLE list (listed text);",
            f".import --csv --schema temp '{serials}' list", *self.to_csv(query, output)))
        self.shell.run("DROP TABLE list;")
        return seconds
