"""PostgreSQL: a private server on a Unix socket, through psql."""

import contextlib
import itertools
import os
import shutil
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

from ..jobs import at_once, seconds_on_idle_disk
from ..site import Argument
from ..wire import receive, time_each
from .batches import BLOCKS_IN_FLIGHT, DEFINITIONS, KEY, Batches, groups_of
from .peer import RowStore, Shell

PORT = 5432  # Only a part of the socket's name.
SETTINGS = f"""
    listen_addresses = ''
    port = {PORT}
    timezone = 'UTC'
    fsync = on
    synchronous_commit = on
    shared_buffers = 4GB
    effective_cache_size = 12GB
    work_mem = 1GB
    temp_buffers = 256MB
    maintenance_work_mem = 2GB
    wal_level = minimal
    max_wal_senders = 0
    wal_buffers = 64MB
    max_wal_size = 16GB
    checkpoint_timeout = 1h
    random_page_cost = 1.1
    jit = off
    autovacuum = off
"""
INDEXES = [f"CREATE UNIQUE INDEX ON sightings ({KEY});",
           "CREATE INDEX ON sightings (device, time);",
           "CREATE INDEX ON sightings (serial) WHERE serial LIKE '%?%';"]
AUDIT = """CREATE TABLE audit (id bigserial PRIMARY KEY, time timestamptz, who text, address inet,
    route text, parameters text, status smallint, found integer);"""
READY = b"Z\0\0\0\5I"


def maskings(serial: str) -> str:
    """Each way in which up to three characters may be unread, as an array."""
    places = range(len(serial))
    return "{" + ",".join("".join("?" if place in unread else serial[place] for place in places)
                          for count in (1, 2, 3)
                          for unread in itertools.combinations(places, count)) + "}"


class ThinPostgres:
    """The counterpart of ThinHttp."""

    def __init__(self, folder: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(f"{folder}/.s.PGSQL.{PORT}")
        login = b"user\0postgres\0\0"
        self.exchange(struct.pack("!IHH", len(login) + 8, 3, 0) + login)

    def close(self) -> None:
        self.socket.close()

    @staticmethod
    def request(statement: str) -> bytes:
        return b"Q" + struct.pack("!I", len(statement) + 5) + statement.encode() + b"\0"

    def exchange(self, request: bytes) -> bytes:
        self.socket.sendall(request)
        answer = receive(self.socket)
        while not answer.endswith(READY):
            answer += receive(self.socket)
        return answer

    @staticmethod
    def as_csv(answer: bytes) -> bytes:
        rows = []
        while answer:
            kind, length = struct.unpack_from("!cI", answer)
            message, answer = answer[5:1 + length], answer[1 + length:]
            if kind == b"E":
                raise RuntimeError(f"PostgreSQL: {message!r}")
            if kind == b"D":
                fields, rest = [], message[2:]
                while rest:
                    end = 4 + max(0, struct.unpack_from("!i", rest)[0])
                    fields.append(rest[4:end])
                    rest = rest[end:]
                rows.append(b",".join(fields) + b"\n")
        return b"".join(rows)


class Postgres(RowStore):
    name = "PostgreSQL"
    shown_time = "to_timestamp(s.time) AT TIME ZONE 'UTC'"

    def __init__(self, folder: Path, batches: Batches) -> None:
        super().__init__(folder, batches)
        self.trace = self._trace
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"),
                            key=lambda path: int(path.parent.name))
        # It refuses to run as root, and its own user may not be able to reach our folder.
        self.user = "postgres" if os.geteuid() == 0 else None

    def _as_server(self, program: str, *arguments: Argument) -> None:
        subprocess.run([self.programs / program, *map(str, arguments)], user=self.user,
                       cwd=self.home, stdout=subprocess.DEVNULL, check=True)

    def _connect(self) -> Shell:
        shell = self.open_shell("\\echo", self.programs / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1",
                                "-h", self.home, "-p", PORT, "-U", "postgres", "postgres")
        shell.run()
        return shell

    def _start_empty(self) -> None:
        self.close()
        self.home = Path(self.running.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))
        if self.user:
            shutil.chown(self.home, self.user)
        data = (self.home if self.user else self.folder) / "data"
        self._as_server("initdb", "--no-sync", "--locale=C", "--auth=trust", "-U", "postgres", data)
        self.running.callback(shutil.rmtree, data)
        with open(data / "postgresql.conf", "a") as settings:
            settings.write(f"{SETTINGS}unix_socket_directories = '{self.home}'\n")
        self._as_server("pg_ctl", "-D", data, "-l", self.home / "log", "start")
        self.running.callback(self._as_server, "pg_ctl", "-D", data, "-m", "immediate", "stop")
        self.readers = self.agents = [self._connect() for _ in self.batches.by_agent]
        self.shell = self.agents[0]
        self.shell.run(f"CREATE TABLE sightings ({DEFINITIONS});")

    @staticmethod
    def _commit(files: list[Path]) -> list[str]:
        return ["BEGIN;", *(f"\\copy sightings FROM '{file}' csv" for file in files), "COMMIT;"]

    def import_history(self) -> float:
        """A connection for each agent's files, then one for each index."""
        self._start_empty()

        def load() -> None:
            at_once(lambda each: each[0].run(*self._commit(each[1])),
                    zip(self.agents, self.batches.by_agent))
            at_once(lambda each: each[0].run(each[1]), zip(self.agents, INDEXES))

        seconds = seconds_on_idle_disk(load)
        self.check_count()
        return seconds

    def ingest(self) -> float:
        """COPY straight into the table, which is quickest. The key refuses a resent batch."""
        self._start_empty()
        self.shell.run(*INDEXES, AUDIT, *self.alphabet())
        seconds = seconds_on_idle_disk(lambda: at_once(
            lambda each: [each[0].run(*self._commit(files))
                          for files in groups_of(each[1], BLOCKS_IN_FLIGHT)],
            zip(self.agents, self.batches.by_agent)))
        self.shell.run("""DO $$ BEGIN INSERT INTO sightings SELECT * FROM sightings LIMIT 1;
            EXCEPTION WHEN unique_violation THEN END $$;""")
        self.check_count()
        return seconds

    def settle(self) -> int:
        self.shell.run("VACUUM ANALYZE;", "CHECKPOINT;")
        return int(self.shell.run("SELECT pg_total_relation_size('sightings');"))

    def among(self, query: str) -> str:
        return f"= ANY (ARRAY({query}))"

    def to_csv(self, query: str, output: Path, header: bool = True) -> list[str]:
        return [f"\\copy ({query}) TO '{output}' (FORMAT csv, HEADER {header})"]

    def joining(self, serials: Path, lines_before: int) -> tuple[list[str], str]:
        """A lateral join keeps the list's order, and so spares the sorting of whole rows."""
        return ([f"""CREATE TEMP TABLE list (listed text,
                     line integer GENERATED ALWAYS AS IDENTITY (START {lines_before + 1}));""",
                 f"\\copy list (listed) FROM '{serials}'"],
                self.lookup_query("""(SELECT * FROM list ORDER BY line) list LEFT JOIN LATERAL
                    (SELECT * FROM sightings WHERE serial = listed ORDER BY time DESC) s ON true""",
                                  "line"))

    def _trace(self, serials: list[str]) -> tuple[list[float], list[bytes]]:
        """One prepared statement, which also commits the audit entry. The maskings come ready."""
        exact, possible = self.columns("'exact'"), self.columns("'possible'")
        prepare = f"""SET plan_cache_mode = force_generic_plan; PREPARE trace (text, text[]) AS
            WITH found AS (
                SELECT {exact} FROM sightings s WHERE serial = $1 UNION ALL
                SELECT {possible} FROM sightings s WHERE serial LIKE '%?%' AND serial = ANY ($2)),
            logged AS (
                INSERT INTO audit (time, who, address, route, parameters, status, found)
                SELECT now(), user, inet_client_addr(), 'trace', $1, 200, count(*) FROM found)
            SELECT * FROM found ORDER BY "match", time DESC"""
        with contextlib.closing(ThinPostgres(self.home)) as client:
            client.as_csv(client.exchange(client.request(prepare)))
            times_ms, answers = time_each(client.exchange, (
                client.request(f"EXECUTE trace ('{serial}', '{maskings(serial)}')")
                for serial in serials))
        return times_ms, list(map(ThinPostgres.as_csv, answers))
