"""The agent against the real sink. The proxy only injects faults."""

import contextlib
import hashlib
import http.server
import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import threading
import time

import pytest

from harness import BIN, csv_rows, memory_mb, simulate, stop, wait_until, write_captures


def notes(first, count):
    return [{"serial": f"AB{n:08}", "time": "2021-02-24T13:13:00+08:00"}
            for n in range(first, first + count)]


def submit(site, first, count=10):
    site.agent("submit", write_captures(site.dir / "notes.jsonl", notes(first, count)))


def status(site):
    return json.loads(site.agent("status", "--format", "json").stdout)


def configure(site, text):
    with open(site.dir / "agent.conf", "a") as config:
        config.write(text + "\n")


def wait_for_sightings(site, count):
    wait_until(lambda: site.sightings() >= count and not status(site)["backlog_blocks"])
    assert site.sightings() == count


@pytest.fixture
def proxy(site):
    """Stands before the sink. Its `fault(path, body, relay)` gives a status and body, or None."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            answer = server.fault(self.path, body,
                                  lambda: site.http(self.path, body, token=None)[:2])
            if answer:
                with contextlib.suppress(OSError):
                    self.send_response(answer[0])
                    self.send_header("Content-Length", len(answer[1]))
                    self.end_headers()
                    self.wfile.write(answer[1])

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        site.edit("agent.conf", site.url, f"http://127.0.0.1:{server.server_port}")
        configure(site, "resend_seconds = 1; stall_seconds = 1; retry_max_seconds = 1;")
        yield server
        server.shutdown()


def test_bad_input_is_named_and_the_good_records_arrive(site):
    mixed = write_captures(site.dir / "6222021234567890.jsonl",
                           notes(0, 499) + [{"serial": "A" * 9999}, {}] + notes(499, 499))
    result = site.agent("submit", mixed, site.dir / "absent", status=2)
    assert "*7890.jsonl" in result.stderr and "622202" not in result.stderr
    assert "998 records" in result.stderr and "2 bad, 1 file refused" in result.stderr
    site.agent("submit", "-", stdin=json.dumps(notes(2000, 1)[0]))
    assert csv_rows(site.agent("status", "--format", "csv").stdout)[0]["backlog_records"] == "999"
    site.agent("flush")
    assert site.sightings() == 999
    assert (site.dir / "spool.db").stat().st_mode & 0o777 == 0o600


def test_run_follows_a_file_through_growth_rotation_and_a_restart(site):
    agent = site.start_agent()
    log = write_captures(site.inbox / "log", notes(0, 5))
    wait_for_sightings(site, 5)
    assert "already running" in site.agent("run", status=2, timeout=10).stderr
    site.deliver(write_captures(site.dir / "beside", notes(100, 1)))
    agent.send_signal(signal.SIGINT)
    assert agent.wait(timeout=5) == 0

    write_captures(log, notes(0, 8)).rename(site.inbox / "log.2")
    write_captures(site.inbox / "log.1", notes(8, 2))
    write_captures(log, notes(10, 2))
    site.start_agent()
    wait_for_sightings(site, 13)


def test_flush_says_why_it_waits_and_fails_over(new_site):
    site = new_site()
    submit(site, 0)
    assert "10 records" in site.agent("flush", "--timeout", 0.3, status=2).stderr
    assert str(site.port) in status(site)["last_error"]
    site.edit("agent.conf", f'"{site.url}"', f'"http://127.0.0.1:{site.port + 29}", "{site.url}"')
    site.start_sink().agent("flush", timeout=20)
    assert site.sightings() == 10 and status(site)["last_error"] is None


def test_a_key_that_is_not_enrolled_ends_flush_and_loses_nothing(site):
    enrolled = site.agent("keygen").stdout
    (site.dir / "agent.key").rename(site.dir / "enrolled.key")
    assert site.agent("keygen").stdout != enrolled
    submit(site, 0)
    assert "does not accept" in site.agent("flush", status=2, timeout=20).stderr
    (site.dir / "enrolled.key").rename(site.dir / "agent.key")
    site.agent("flush", timeout=20)
    assert site.sightings() == 10


@pytest.mark.parametrize("lie", ["hang up", "empty 200", "forged", "replayed"])
def test_only_an_authentic_receipt_confirms(site, proxy, lie):
    genuine = []

    def fault(path, body, relay):
        code, answer = relay()
        if "blocks" in path:
            return code, answer
        genuine.append(answer)
        return {"hang up": None, "empty 200": (200, b""), "replayed": (200, genuine[0]),
                "forged": (200, answer.replace(b'"time":1', b'"time":2'))}[lie]

    proxy.fault = fault
    submit(site, 0)
    site.agent("flush", "--timeout", 0.5, status=2)
    assert status(site)["backlog_records"] == 10
    proxy.fault = lambda path, body, relay: relay()
    site.agent("flush", timeout=20)
    assert site.sightings() == 10


def test_blocks_that_are_swallowed_refused_or_unanswered_arrive_once(site, proxy):
    faults = [lambda relay: (200, b""), lambda relay: (503, b""), lambda relay: relay() and None,
              lambda relay: (200, b""), lambda relay: (413, b"")]
    proxy.fault = lambda path, body, relay: (
        faults.pop()(relay) if "blocks" in path and faults else relay())
    for first in range(0, 60, 10):
        submit(site, first)
    site.agent("flush", timeout=30)
    assert site.sightings() == 60 and not faults


def test_a_restored_store_heals_while_the_agent_runs(site):
    configure(site, "heartbeat_seconds = 1; retry_max_seconds = 1;")
    site.stop_sink()
    shutil.copytree(site.dir / "store", site.dir / "backup")
    site.start_sink().start_agent()
    for count in (10, 20, 30):
        submit(site, count - 10)
        wait_for_sightings(site, count)
    site.stop_sink()
    shutil.rmtree(site.dir / "store")
    shutil.copytree(site.dir / "backup", site.dir / "store")
    site.start_sink()
    wait_for_sightings(site, 30)


def test_a_spool_from_a_disk_image_loses_and_doubles_nothing(site):
    submit(site, 0)
    image = (site.dir / "spool.db").read_bytes()
    submit(site, 10)
    site.agent("flush")
    site.remove_spool()
    (site.dir / "spool.db").write_bytes(image)
    submit(site, 20)
    assert "new stream" in site.agent("flush", timeout=20).stderr
    submit(site, 30)
    site.agent("flush", timeout=20)
    assert site.sightings() == 40


def test_a_damaged_spool_is_kept_and_its_files_can_be_submitted_again(site):
    traffic = simulate(site.dir / "traffic.csv", 20000, "--no-status")
    site.deliver(traffic)
    expected = site.sightings()
    site.remove_spool()
    site.agent("submit", traffic)
    whole = (site.dir / "spool.db").read_bytes()
    chance = random.Random(1)
    pages = [0, 1, 3, 5, 6, 7] + chance.sample(range(8, len(whole) // 8192), 4)
    for damaged in [whole[:len(whole) // 2]] + [
            whole[:page * 8192] + bytes(8192) + whole[(page + 1) * 8192:] for page in pages]:
        site.remove_spool()
        (site.dir / "spool.db").write_bytes(damaged)
        result = site.agent("flush", status=None, timeout=20)
        assert result.returncode == 0 or "may have been lost" in result.stderr
        if "kept as" in result.stderr:
            (site.dir / "spool.db.damaged-1").unlink()
        if site.agent("submit", traffic, status=None).returncode:
            site.agent("submit", traffic)
    assert site.sightings() == expected


def test_a_full_spool_pauses_the_inbox_until_it_drains(new_site):
    site = new_site()
    configure(site, "spool_max_mb = 1; retry_max_seconds = 1;")
    traffic = simulate(site.inbox / "traffic.csv", 300000, "--no-status")
    agent = site.start_agent()
    wait_until(lambda: "spool is full" in (status(site)["intake_error"] or ""))
    assert stop(agent) == 0
    site.start_sink().start_agent()
    wait_until(lambda: (now := status(site))["running"] and not now["intake_error"]
               and not now["backlog_blocks"])
    drained = site.sightings()
    site.cli("import", traffic)
    assert site.sightings() == drained


def test_a_write_that_fails_accepts_nothing(site):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))

    submit(site, 0)
    traffic = simulate(site.dir / "traffic.csv", 60000)
    failing = site.spawn("notetrail-agent", "-c", site.dir / "agent.conf", "submit", traffic,
                         preexec_fn=limit_file_size)
    assert failing.wait(timeout=20) == 2
    with contextlib.closing(sqlite3.connect(site.dir / "spool.db")) as spool:
        assert spool.execute("SELECT sum(records) FROM positions").fetchone() == (10,)
    assert "already" not in site.agent("submit", traffic).stderr


def test_memory_stays_flat_while_a_large_backlog_drains(site):
    site.agent("submit", simulate(site.dir / "images.fsn", 60000, "--format", "fsn", "--images"))
    agent = site.start_agent()
    wait_until(lambda: not status(site)["backlog_blocks"], 60)
    with open(f"/proc/{agent.pid}/maps") as maps:
        if "libasan" in maps.read():
            pytest.skip("the sanitizer's own memory hides the agent's")
    assert memory_mb(agent, "VmHWM") < 32


def test_kills_at_any_moment_lose_and_double_nothing(site):
    traffic = simulate(site.inbox / "traffic.csv", 400000, "--no-status")
    chance = random.Random(1)
    for _ in range(8):
        agent = site.start_agent()
        time.sleep(chance.uniform(0, 0.25))
        agent.kill()
        agent.wait()
    site.deliver(traffic)
    with contextlib.closing(sqlite3.connect(site.dir / "spool.db")) as spool:
        assert spool.execute("SELECT sum(records) FROM blocks").fetchone() == (400000,)
    delivered = site.sightings()
    site.cli("import", traffic)
    assert site.sightings() == delivered


def test_heartbeats_claim_a_clean_inbox_and_stop_at_an_unfinished_file(site, proxy):
    beats = []

    def watch(path, body, relay):
        if "receipts" in path and b'"heartbeat"' in body:
            beats.append(json.loads(body[body.index(b'{"from"'):])["heartbeat"])
        return relay()

    def next_beat():
        seen = len(beats)
        return wait_until(lambda: beats[seen:])[0]

    proxy.fault = watch
    configure(site, "heartbeat_seconds = 1;")
    started_ms = time.time() * 1000
    site.deliver(write_captures(site.dir / "other", [notes(0, 1)[0] | {"device": "ATM-1"}]))
    assert beats[-1]["devices"] == {"ATM-1": 1614143580000} and beats[-1]["covered"] == 1

    write_captures(site.inbox / "own", notes(1, 1))
    site.start_agent()
    wait_until(lambda: beats[-1]["devices"].get("local", 0) > started_ms)
    (site.inbox / "half").write_text('{"serial": "AB')
    wait_until(lambda: status(site)["unfinished_files"])
    unfinished_ms = time.time() * 1000
    assert max(next_beat()["devices"]["local"] for _ in range(2)) < unfinished_ms


def test_a_capped_line_cannot_drain_the_spool_at_once(site):
    configure(site, "upload_kb_per_second = 1;")
    for seed in (1, 2):
        site.agent("submit", simulate(site.dir / "traffic.csv", 2000, "--seed", seed))
    assert status(site)["backlog_bytes"] > 4096
    site.agent("flush", "--timeout", 0.5, status=2)


FULL_DISK = """
mount -t tmpfs -o size=12m none "$1" || exit 77
disk=$1 first=$2 second=$3; shift 3
"$@" submit "$first" || exit 3
cat /dev/zero > "$disk/filler"
"$@" submit "$second" && exit 4
"$@" flush --timeout 20 || exit 5
rm "$disk/filler"
"$@" submit "$second" && "$@" flush --timeout 20
"""


def test_a_full_disk_accepts_nothing_and_still_drains(site):
    disk = site.dir / "disk"
    disk.mkdir()
    site.edit("agent.conf", '"spool.db"', '"disk/spool.db"')
    files = [write_captures(site.dir / str(first), notes(first, 10)) for first in (0, 10)]
    result = subprocess.run(
        ["unshare", "-rm", "sh", "-c", FULL_DISK, "sh", disk, *files, BIN / "notetrail-agent",
         "-c", site.dir / "agent.conf"], capture_output=True, text=True, timeout=60)
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip("this system allows no private mount")
    assert result.returncode == 0 and "the disk is full" in result.stderr, result.stderr
    assert site.sightings() == 20


def test_a_block_that_is_set_aside_ends_flush_and_is_offered_again(site, proxy):
    submit(site, 0)
    digest = hashlib.blake2b(b"junk", digest_size=32).digest()
    with contextlib.closing(sqlite3.connect(site.dir / "spool.db")) as spool, spool:
        spool.execute("UPDATE payloads SET payload = ?, digest = ?", [b"junk", digest])
        spool.execute("UPDATE blocks SET digest = ?", [digest])
    submit(site, 10)
    posted = []
    proxy.fault = lambda path, body, relay: posted.append(body) or relay()
    for flushes in (1, 2):
        assert "not a payload" in site.agent("flush", status=2, timeout=20).stderr
        assert sum(body.endswith(b"junk") for body in posted) == flushes
    assert site.sightings() == 10 and status(site)["set_aside_blocks"] == 1


def test_a_running_agent_replaces_a_spool_that_is_deleted_under_it(site):
    write_captures(site.inbox / "before", notes(0, 5))
    site.start_agent()
    wait_for_sightings(site, 5)
    (site.dir / "spool.db").unlink()
    write_captures(site.inbox / "after", notes(5, 5))
    wait_for_sightings(site, 10)
