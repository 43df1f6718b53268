"""Two region servers, two Flumes and two sinks, of which one each is killed under load."""

import collections
import contextlib
import copy
import itertools
import json
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import model
from harness import ROOT, Site, json_lines, run, simulate, wait_until, write_captures

pytestmark = pytest.mark.xdist_group("scale-out")

PATIENCE = 240
PASSWORD = "correct horse battery"
AGENTS = ["ATM-A", "ATM-B", "ATM-C"]
WATCHED = "W0000000001"
PATTERN = "?????????7"  # the live notes are one character longer


class Bank:
    """`first` and `second` are the same site, as seen through each sink."""

    def __init__(self, site):
        self.first, self.dir = site, site.dir
        self.second = copy.copy(site)
        self.second.url, self.second.dir = f"http://127.0.0.1:{site.port + 10}", site.dir / "second"
        self.second.dir.mkdir()
        (self.second.dir / "client.conf").write_text(
            f'url = "{self.second.url}"; token_file = "../client.token";')

    def control(self, command, *arguments, **options):
        return run(ROOT / "tools" / "cluster", command, self.dir, *arguments, timeout=900,
                   **options)

    def pid(self, name):
        return int(self.control("pid", name).stdout)

    def server_with_meta(self):
        """Its death is the worst: no region can be found until that log is recovered."""
        [log] = {path.parent for path in self.dir.glob("cluster/data/WALs/*/*.meta")}
        return "region1" if f",{self.first.port + 7}," in log.name else "region2"

    def region_folders(self):
        return len(list(self.dir.glob("cluster/data/data/notetrail/notes/*/.regioninfo")))


@pytest.fixture
def bank(tmp_path):
    made = Bank(Site(tmp_path / "bank", store="hbase"))
    try:
        made.control("start", "--distributed")
        yield made
    finally:
        made.control("kill")
        shutil.rmtree(made.dir / "cluster" / "data", ignore_errors=True)
        made.first.close()


class Load:
    """Running agents, each given a hundred notes a few times a second. One of them is watched."""

    def __init__(self, bank):
        self.site, self.sent = bank.first, {name: [] for name in AGENTS}
        self.ended = threading.Event()
        for name, sink in zip(AGENTS, itertools.cycle([bank.first, bank.second])):
            sink.cli("agents", "enrol", name, "--output", bank.dir / name)
            self.site.start_agent(f"{name}/agent.conf")

    def feed(self, name):
        for batch in itertools.count():
            if self.ended.wait(0.4):
                return
            serials = [WATCHED, *(f"L{name[-1]}{batch:07}{n:02}" for n in range(99))]
            records = [{"serial": serial, "time": "2024-05-01T10:00:00+08:00", "device": name,
                        "event": "deposit", "transaction": f"T{batch}"} for serial in serials]
            self.site.agent("submit", write_captures(self.site.dir / name / "in.jsonl", records),
                            config=f"{name}/agent.conf")
            self.sent[name] += records

    @contextlib.contextmanager
    def running(self):
        with ThreadPoolExecutor(len(AGENTS)) as threads:
            feeders = [threads.submit(self.feed, name) for name in AGENTS]
            try:
                yield
            finally:
                self.ended.set()
        for feeder in feeders:
            feeder.result()
        for name in AGENTS:
            self.site.agent("flush", "--timeout", PATIENCE, config=f"{name}/agent.conf")

    def assert_arrives(self, sink):
        """A note that each agent is given from now on."""
        marks = {name: len(sent) + 101 for name, sent in self.sent.items()}
        wait_until(lambda: all(len(self.sent[name]) > marks[name] for name in AGENTS), PATIENCE)
        for name in AGENTS:
            path = f"/v1/trace?serial={self.sent[name][marks[name]]['serial']}"
            wait_until(lambda: b'"exact"' in sink.http(path)[1], PATIENCE, f"a note of {name}")


def answer(sink, *arguments):
    """A store in recovery may refuse, but what it answers must be right."""
    def attempt():
        result = sink.cli(*arguments, "--format", "json", status=None)
        return result.returncode == 0 and result.stdout

    return wait_until(attempt, PATIENCE, f"an answer to {arguments[0]}")


def described(text, match="exact"):
    return sorted(model.describe(row) for row in json_lines(text) if row["match"] == match)


def sightings_of(seen, serials):
    return sorted(sighting for serial in serials for sighting in seen.get(serial, []))


def login(sink, name, password=PASSWORD):
    status, body, _ = sink.http(
        "/v1/login", json.dumps({"user": name, "password": password}).encode(), token=None)
    return status, json.loads(body).get("token")


def check_access_is_shared(one, other):
    """Returns a token that works, and those that were ended."""
    def works(token):
        return other.http("/v1/me", token=token)[0] == 200

    for name in "ann", "bob":
        one.cli("users", "add", name, "--role", "teller", stdin=PASSWORD + "\n")
    kept, logged_out = login(one, "ann")[1], login(one, "ann")[1]
    made = json.loads(one.http("/v1/tokens/create?label=script&user=ann", b"")[1])
    assert works(kept) and works(logged_out) and works(made["token"])
    assert one.http("/v1/logout", b"", token=logged_out)[0] == 200
    one.cli("tokens", "revoke", made["id"])
    wait_until(lambda: not works(logged_out) and not works(made["token"]), 60, "the revocations")

    with ThreadPoolExecutor(4) as threads:
        guesses = threads.map(lambda sink: login(sink, "bob", "a wrong guess")[0], [one, other] * 7)
    assert collections.Counter(guesses) == {403: 10, 429: 4}
    assert login(one, "bob")[0] == login(other, "bob")[0] == 429
    return kept, [logged_out, made["token"]]


def kill_first_sink_in_a_job(bank, listed):
    """The second sink is paused until the job has begun, so it is the first that runs it."""
    def progress(sink):
        return json.loads(sink.http(f"/v1/jobs/show?id={job}")[1])

    first, second = bank.pid("sink1"), bank.pid("sink2")
    os.kill(second, signal.SIGSTOP)
    try:
        job = bank.first.cli("lookup", listed, "--background", "--possible").stdout.strip()
        wait_until(lambda: progress(bank.first)["done"], PATIENCE, "the job's first page")
        os.kill(first, signal.SIGKILL)
    finally:
        os.kill(second, signal.SIGCONT)
    assert progress(bank.second)["state"] == "running"
    return job


def check_job(sink, job, serials, history):
    sink.cli("jobs", "wait", job)
    result = answer(sink, "jobs", "fetch", job)
    assert described(result) == sightings_of(history, serials)
    assert [line for line, _ in itertools.groupby(row["line"] for row in json_lines(result))
            ] == list(range(1, len(serials) + 1))
    by_mask = collections.defaultdict(set)
    for capture in history:
        if 1 <= capture.count("?") <= 3:
            by_mask[tuple(char == "?" for char in capture)].add(capture)
    possible = described(result, "possible")
    maskings = ("".join("?" if hidden else char for hidden, char in zip(mask, serial))
                for mask in by_mask for serial in serials if len(serial) == len(mask))
    assert possible and possible == sightings_of(history, maskings)


def check_answers_during_splits(bank, questions):
    """Each question is asked without a pause, from before the first split until after the last."""
    split = threading.Event()

    def keep_asking(question, expected):
        first, overlaps = answer(bank.second, *question), 0
        assert described(first) == expected
        begun.wait(PATIENCE)
        while not split.is_set():
            before = bank.region_folders()
            is_same = answer(bank.second, *question) == first
            assert is_same, f"{question[0]} changed its answer"
            overlaps += bank.region_folders() > before
        return overlaps

    begun = threading.Barrier(len(questions) + 1)
    with ThreadPoolExecutor(len(questions)) as threads:
        askers = [threads.submit(keep_asking, *question) for question in questions.items()]
        try:
            begun.wait(PATIENCE)
            bank.control("split")
            wait_until(lambda: answer(bank.second, "regions").count("\n") > 16, PATIENCE, "splits")
        finally:
            split.set()
            overlaps = [asker.result() for asker in askers]
    assert any(overlaps)


def test_one_of_each_is_killed_and_regions_split_under_load(bank, tmp_path):
    first, second = bank.first, bank.second
    traffic = simulate(tmp_path / "history.csv", 30_000, "--no-status")
    history = model.sightings_by_serial(traffic)
    serials = [serial for serial in history if "?" not in serial]
    serials += [f"ZZ{number:08}" for number in range(20_000)]
    listed = tmp_path / "list"
    listed.write_text("\n".join(serials))

    first.cli("watchlists", "add", "robbery", WATCHED)
    load = Load(bank)
    with load.running():
        kept, ended = check_access_is_shared(first, second)
        for number, sink in enumerate([first, second] * 5):
            assert sink.http(f"/v1/trace?serial=Q{number}", token=kept)[0] == 200
        load.assert_arrives(first)

        # No agent can send an import again: it is in the region servers' logs and nowhere else.
        first.cli("import", traffic)
        assert not list(bank.dir.glob("cluster/data/data/notetrail/notes/*/?/*"))
        dead = ["sink1", "flume1", bank.server_with_meta()]
        job = kill_first_sink_in_a_job(bank, listed)
        bank.control("kill", *dead)
        load.assert_arrives(second)
        check_job(second, job, serials, history)

        check_answers_during_splits(bank, {
            ("lookup", listed): sightings_of(history, serials),
            ("search", PATTERN): sightings_of(
                history, (serial for serial in serials if model.fits(PATTERN, serial)))})
        load.assert_arrives(second)

    for name in dead:
        bank.control("pid", name, status=1)
    live = [record for sent in load.sent.values() for record in sent]
    listed.write_text("\n".join({*serials, *(record["serial"] for record in live)}))
    everything = answer(second, "lookup", listed)
    assert described(everything) == sorted(
        [*sightings_of(history, serials), *map(model.describe, live)])
    assert second.sightings() == len(sightings_of(history, serials)) + len(live)
    second.cli("verify")

    def alerts(sink):
        return sorted((row["device"], row["transaction"])
                      for row in sink.rows("alerts", "--kind", "watchlist"))

    hits = sorted((note["device"], note["transaction"])
                  for note in live if note["serial"] == WATCHED)
    wait_until(lambda: not second.rows("watchlists")[0]["unchecked"], PATIENCE)
    assert alerts(second) == hits

    assert [second.http("/v1/me", token=token)[0] for token in (kept, *ended)] == [200, 401, 401]
    assert login(second, "bob")[0] == 429
    asked = [row for row in second.rows("audit-log", "--user", "ann")
             if row["route"] == "GET /v1/trace"]
    assert sorted(json.loads(row["parameters"])["serial"] for row in asked) == [
        f"Q{number}" for number in range(10)]
    assert len({row["chain"] for row in asked}) == 2
    assert [row["state"] for row in second.rows("audit-log", "verify")] == ["intact"] * 2

    bank.control("start", *dead)
    assert described(answer(first, "lookup", listed)) == described(everything)
    assert alerts(first) == hits
