"""SQLite, through its shell."""

from pathlib import Path

from ..jobs import seconds_on_idle_disk
from .batches import DEFINITIONS, KEY
from .peer import READERS, RowStore, Shell

SETTINGS = ["PRAGMA page_size = 16384;", "PRAGMA synchronous = FULL;",
            "PRAGMA cache_size = -3000000;", "PRAGMA mmap_size = 8000000000;",
            "PRAGMA temp_store = MEMORY;", "PRAGMA threads = 4;", ".separator ,"]
BY_DEVICE = "CREATE INDEX by_device ON sightings (device, time);"
INDEXES = [f"CREATE UNIQUE INDEX by_serial ON sightings ({KEY});", BY_DEVICE]


class Sqlite(RowStore):
    name = "SQLite"
    shown_time = "datetime(s.time, 'unixepoch')"

    def _open(self, name: str) -> Shell:
        shell = self.open_shell(".print", "sqlite3", "-batch", "-bail", "-init", "/dev/null",
                                self.folder / name)
        shell.run(*SETTINGS)
        return shell

    def _open_empty(self, name: str, ending: str = ")") -> None:
        self.close()
        for old in self.folder.glob(f"{name}*"):
            old.unlink()
        self.shell = self._open(name)
        self.shell.run(f"CREATE TABLE sightings ({DEFINITIONS}{ending};")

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
                       f"ATTACH '{self.folder / 'imported'}' AS waiting;")
        commits = ["INSERT OR IGNORE INTO main.sightings SELECT * FROM waiting.sightings "
                   f"WHERE rowid > {start} AND rowid <= {end};"
                   for start, end in self.batches.commits()]
        seconds = seconds_on_idle_disk(lambda: self.shell.run(*commits))
        self.shell.run(commits[-1], "DETACH waiting;")
        self.check_count()
        return seconds

    def settle(self) -> int:
        """A heap loads quicker, but a table in key order is smaller and answers quicker."""
        self._open_empty("clustered", f", PRIMARY KEY ({KEY})) WITHOUT ROWID")
        self.shell.run(f"ATTACH '{self.folder / 'live'}' AS live;",
                       f"INSERT INTO main.sightings SELECT * FROM live.sightings ORDER BY {KEY};",
                       "DETACH live;", BY_DEVICE, *self.alphabet(),
                       "PRAGMA analysis_limit = 10000;", "ANALYZE;")
        self.readers = [self.shell, *(self._open("clustered") for _ in range(1, READERS))]
        for reader in self.readers:  # Each has a cache of its own to warm.
            reader.run("SELECT max(status) FROM sightings;")
        return (self.folder / "clustered").stat().st_size

    def like(self, pattern: str) -> str:
        """Unlike LIKE, GLOB can use the index."""
        return f"GLOB '{pattern}'"

    def to_csv(self, query: str, output: Path, header: bool = True) -> list[str]:
        return [f".headers {int(header)}", f".once '{output}'", f"{query};", ".headers off"]

    def joining(self, serials: Path, lines_before: int) -> tuple[list[str], str]:
        return (["CREATE TEMP TABLE list (listed text);",
                 f".import --csv --schema temp '{serials}' list"],
                self.lookup_query(f"""(SELECT rowid AS place, rowid + {lines_before} AS line, listed
                    FROM list) LEFT JOIN sightings s ON s.serial = listed""", "place, s.time DESC"))
