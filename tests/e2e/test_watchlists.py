"""Watchlists and alerts, against a brute-force model."""

import collections
import csv
import hashlib
import hmac
import http.server
import itertools
import json
import random
import threading

import pytest

from harness import Site, json_lines, run, simulate, wait_until, write_captures

SERIAL = "AB12345678"


def note(serial=SERIAL, minute=0, **fields):
    return {"serial": serial, "time": f"2024-05-01T10:{minute:02}:00+08:00", **fields}


def captures(site, *records):
    return write_captures(site.dir / "in.jsonl", records)


def checked(site):
    wait_until(lambda: not any(row["unchecked"] for row in site.rows("watchlists")), 60)


def fits(entry, capture):
    """The ends of these tests' ranges differ only in their last four digits."""
    first, _, last = entry.partition("..")
    if len(first) != len(capture) or capture.count("?") > 3:
        return False
    if not last:
        return all(a == b or "?" in (a, b) for a, b in zip(first, capture))
    return fits(first[:-4], capture[:-4]) and any(
        fits(f"{number:04}", capture[-4:]) for number in range(int(first[-4:]), int(last[-4:]) + 1))


def expected(entries, rows):
    return collections.Counter(
        (entry, row["serial"], row["time"], row["device"],
         "possible" if "?" in row["serial"] else "exact")
        for entry, value in entries for row in rows
        if (not value or row["value"] in ("", value)) and fits(entry, row["serial"]))


def raised(site, *options):
    return collections.Counter(
        (row["entry"], row["serial"], row["time"], row["device"], row["match"])
        for row in site.rows("alerts", "--kind", "watchlist", *options))


def random_entries(dice, rows, serials, others):
    """Entries around real captures, partly read ones among them."""
    entries = {}
    partial = [row for row in rows if 0 < row["serial"].count("?") <= 3]
    for number in range(serials + others):
        serial = dice.choice(partial if number % 3 == 0 else rows)["serial"].replace("?", "5")
        if number >= serials and number % 2 and serial[-4:].isdigit():
            low = max(int(serial[-4:]) - dice.randrange(-3, 150), 0)
            if low < 9800:
                serial = f"{serial[:-4]}{low:04}..{serial[:-4]}{low + dice.randrange(1, 200):04}"
        elif number >= serials:
            hidden = dice.sample(range(len(serial)), dice.randrange(1, 5))
            serial = "".join("?" if at in hidden else char for at, char in enumerate(serial))
        entries[serial] = dice.choice(["", "", "", "100", "20"])
    return list(entries.items())


def add(site, name, entries):
    site.cli("watchlists", "add", name, "--file", "-", stdin="Serial No.;Value\n" + "".join(
        f"{entry.lower()};{value}\n" for entry, value in entries))


@pytest.mark.parametrize("any_site", ["embedded-salted", "embedded-reversed", "hbase-salted"],
                         indirect=True)
def test_history_intake_and_agent_agree_with_the_model(any_site):
    """With HBase, the agent's download goes through nginx."""
    site, dice = any_site, random.Random(7)
    files = [simulate(site.dir / f"{seed}.csv", 400, "--no-status", "--seed", seed)
             for seed in (1, 2, 3)]
    parts = [list(csv.DictReader(path.read_text().splitlines())) for path in files]
    rows = list(itertools.chain(*parts))
    lists = {"serials": random_entries(dice, rows, 40, 0), "few": random_entries(dice, rows, 5, 10),
             "many": random_entries(dice, rows, 60, 90)}
    site.deliver(files[0])
    for name, entries in lists.items():
        add(site, name, entries)
        checked(site)
    site.cli("import", files[1])
    site.agent("flush")
    hits = site.agent("submit", files[2]).stdout.splitlines()
    site.agent("flush")

    for name, entries in lists.items():
        model = expected(entries, rows)
        assert {key[-1] for key in model} == {"exact", "possible"}
        assert raised(site, "--list", name) == model
    assert sorted((line.split()[5], line.split()[3]) for line in hits) == sorted(
        key[:2] for key in expected(sum(lists.values(), []), parts[2]).elements())
    times = [row["time"] for row in site.rows("alerts")]
    assert times == sorted(times, reverse=True)


@pytest.mark.parametrize("shapes", [3, 200])
def test_crowded_entries_match_as_the_model_says(site, shapes):
    dice = random.Random(shapes)

    def serial(hidden=()):
        return "".join("?" if at in hidden else dice.choice("AB" if at < 2 else "0019")
                       for at in range(10))

    masks = [dice.sample(range(10), dice.randrange(1, 5)) for _ in range(shapes)]
    entries = {serial() for _ in range(1200)} | {serial(mask) for mask in masks * 2}
    entries |= {f"{head}0990..{head}1010" for head in (serial()[:6] for _ in range(20))}
    entries = [(entry, "") for entry in sorted(entries)]
    rows = [note(serial(dice.sample(range(10), number % 5)), device="D", value="")
            for number in range(200)]
    add(site, "crowd", entries)
    site.agent("flush")
    hits = site.agent("submit", captures(site, *rows)).stdout.splitlines()
    site.agent("flush")
    assert raised(site) == expected(entries, rows)
    assert len(hits) == sum(raised(site).values()) > 50


def test_nothing_raises_an_alert_again_or_reopens_it(site, new_site):
    site.cli("watchlists", "add", "robbery", SERIAL, "--note", "case 17")
    path = captures(site, note(), note(), note(minute=1))
    site.deliver(path)
    first = site.rows("alerts")[0]
    assert (first["time"], first["note"]) == (note(minute=1)["time"], "case 17")
    site.cli("alerts", "acknowledge", first["key"], "--comment", "police told")
    assert "before" in site.cli("alerts", "acknowledge", first["key"]).stderr
    before = site.rows("alerts")
    assert [row["state"] for row in before] == ["acknowledged", "open", "open"]

    site.remove_spool()
    site.deliver(path)
    site.cli("watchlists", "delete", "robbery")
    site.cli("watchlists", "add", "robbery", SERIAL)
    checked(site)
    assert site.rows("alerts") == before

    site.cli("backup", site.dir / "backup")
    other = new_site(row_key="reversed").start_sink()
    other.cli("restore", site.dir / "backup")
    assert other.rows("watchlists", "show", "robbery")[0]["serial"] == SERIAL
    other.stop_sink()
    other.start_sink().deliver(captures(other, note(), note(), note(minute=1), note(minute=2)))
    assert other.rows("alerts", "--kind", "watchlist")[1:] == before

    assert len(site.rows("alerts", "--state", "open")) == 2
    assert site.rows("alerts", "--from", "2024-05-01 10:01", "--to", "2024-05-01") == before[:1]
    assert site.rows("alerts", "--to", "2024-05-01 10:00") == before[1:]
    _, _, headers = site.http("/v1/alerts?limit=2")
    position = json.loads(headers["Notetrail-Summary"])["next"]
    assert json_lines(site.http(f"/v1/alerts?position={position}")[1]) == before[2:]
    assert "no alert" in site.cli("alerts", "acknowledge", "0" * 32, status=2).stderr


def test_lists_are_edited_and_bad_entries_are_named(site):
    for entry, cause in [("AB????????", "nearly everything"), ("AB2..AB1", "reversed"),
                         ("AA00000000..ZZ99999999", "nearly everything")]:
        assert cause in site.cli("watchlists", "add", "x", entry, status=2).stderr
    text = f"冠字号码,币种,备注\r\n{SERIAL},cny,=劫案\r\nA!,,\r\n{SERIAL},CNY,again\r\n".encode()
    status, body, _ = site.http("/v1/watchlists/add?name=x", text)
    assert status == 400 and b"line 3" in body and site.rows("watchlists") == []
    answer = json.loads(site.http("/v1/watchlists/add?name=x&skip-invalid", text)[1])
    assert [answer[name] for name in ("added", "unchanged", "invalid")] == [1, 1, 1]
    assert site.rows("watchlists", "show", "x")[0]["note"] == "=劫案"

    serials = [f"CD{number:08}" for number in range(40000)]
    site.cli("watchlists", "add", "x", "--file", "-", stdin="\n".join(serials))
    site.cli("watchlists", "remove", "x", SERIAL, serials[20000])
    site.cli("watchlists", "remove", "x", SERIAL, status=1)
    del serials[20000]
    assert [row["serial"] for row in site.rows("watchlists", "show", "x")] == serials
    site.agent("flush")
    assert json.loads(site.agent("status", "--format", "json").stdout)["watchlist_entries"] == 39999
    site.cli("watchlists", "delete", "x")
    assert "no watchlist" in site.cli("watchlists", "show", "x", status=2).stderr
    site.agent("flush")
    assert site.agent("submit", captures(site, note(serials[0]))).stdout == ""


def test_a_history_check_survives_a_crash_and_misses_nothing_in_flight(site):
    site.cli("import", captures(site, note()))
    site.cli("watchlists", "add", "x", "AB123456??")
    site.sink.kill()
    site.sink.wait()
    site.start_sink()
    site.start_agent()
    for number in range(10):
        write_captures(site.inbox / f"{number}.jsonl", [note(f"CD{number:08}")])
        site.cli("watchlists", "add", "x", f"CD{number:08}")
    wait_until(lambda: len(site.rows("alerts")) == 11, 60)


def test_the_agent_names_hits_offline_and_from_the_inbox(site):
    site.cli("watchlists", "add", "robbery", SERIAL, "--note", "a secret note")
    site.start_agent()
    wait_until(lambda: "1 entry" in site.log("notetrail-agent"))
    site.stop_sink()
    assert b"secret" not in (site.dir / "spool.db.watchlist").read_bytes()
    assert f'(possible): AB1234567? fits {SERIAL} of "robbery"' in site.agent(
        "submit", captures(site, note("AB1234567?"), note("CD12345678"))).stdout
    write_captures(site.inbox / "new.jsonl", [note()])
    wait_until(lambda: f"(exact): {SERIAL}" in site.log("notetrail-agent"))
    status = json.loads(site.agent("status", "--format", "json").stdout)
    assert status["watchlist_edition"] and status["watchlist_age_seconds"] >= 0
    assert site.start_sink().http("/v1/watched", b"junk", token=None)[0] == 400


def test_one_device_id_from_two_agents(site):
    site.cli("agents", "enrol", "hall", "--device", "A,B", "--output", site.dir / "out")
    site.cli("import", captures(site, note(device="B")))
    site.deliver(captures(site, note(device="A")))
    site.deliver(captures(site, note(device="A", minute=1), note(device="B")),
                 config="out/agent.conf")
    [alert] = wait_until(lambda: site.rows("alerts", "--kind", "device"))
    assert (alert["device"], alert["agents"]) == ("A", "hall,local")
    site.stop_sink()
    site.start_sink().deliver(captures(site, note(device="A", minute=2), note(device="B")))
    wait_until(lambda: len(site.rows("alerts")) > 1)
    assert site.rows("alerts")[1:] == [alert]


def test_the_agent_overrides_device_ids(site):
    site.edit("agent.conf", "name =", 'device_ids = ["X21=ATM-1", "X22 = ATM-1"];\nname =')
    site.deliver(captures(site, note(device="X21"), note(device="X22"), note(device="Y")))
    site.edit("agent.conf", "name =", 'device = "ALL";\nname =')
    site.deliver(captures(site, note(device="Z")))
    assert sorted(row["device"] for row in site.rows("trace", SERIAL)) == [
        "ALL", "ATM-1", "ATM-1", "Y"]
    site.edit("agent.conf", "X21=", "X21")
    assert "ID=NAME" in site.agent("status", status=2).stderr


def test_junk_blocks_are_throttled_and_good_ones_pass(new_site):
    site = new_site()
    with open(site.dir / "sink.conf", "a") as config:
        config.write("access: { failures_per_minute = 3; };\n")
    site.start_sink()
    statuses = [site.http("/v1/blocks", b"junk %d" % number, token=None)[0] for number in range(5)]
    assert statuses == [200, 200, 200, 429, 429] and len(site.rows("set-aside")) == 3
    site.deliver(captures(site, note()))
    assert site.sightings() == 1


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        refused = json.loads(body)["serial"] in self.server.refusing
        (self.server.refused if refused else self.server.taken).append((self.path, body))
        self.send_response(500 if refused else 204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.refusing, server.refused, server.taken = set(), [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_webhook_gets_each_alert_through_failures_and_a_restart(new_site, receiver):
    site = new_site()
    (site.dir / "secret").touch(0o600)
    (site.dir / "secret").write_text("sesame\n")
    with open(site.dir / "sink.conf", "a") as config:
        config.write(f'webhook: {{ url = "http://127.0.0.1:{receiver.server_port}/hook";'
                     ' secret_file = "secret"; };\n')
    receiver.refusing = {"AB12345600"}
    site.start_sink().cli("watchlists", "add", "x", "AB123456??")
    path = captures(site, note("AB12345600", 9), note(), note(minute=1))
    site.deliver(path)
    wait_until(lambda: len(receiver.taken) == 2 and len(receiver.refused) > 2)
    site.stop_sink()
    receiver.refusing = set()
    site.start_sink().remove_spool()
    site.deliver(path, write_captures(site.dir / "more", [note(minute=2)]))
    wait_until(lambda: len(receiver.taken) >= 4)
    site.stop_sink()
    assert sorted(json.loads(body)["key"] for _, body in receiver.taken) == [
        row["key"] for row in site.start_sink().rows("alerts")]
    for path, body in receiver.taken:
        assert path == "/hook?signature=" + hmac.new(b"sesame", body, hashlib.sha256).hexdigest()

    site.stop_sink()
    site.edit("sink.conf", f"http://127.0.0.1:{receiver.server_port}", "ftp://127.0.0.1")
    assert "webhook.url" in run("notetrail-sink", "-c", site.dir / "sink.conf", status=2).stderr


def test_two_sinks_agree_on_hbase(cluster, tmp_path):
    one, other = cluster.new_site(tmp_path / "one", "reversed"), Site(tmp_path / "other")
    config = (one.dir / "sink.conf").read_text()
    for offset in (0, 1):
        config = config.replace(f"port = {one.port + offset};", f"port = {other.port + offset};")
    (other.dir / "sink.conf").write_text(config.replace("sink.key", str(one.dir / "sink.key")))
    (other.dir / "client.token").write_text(one.token)
    try:
        one.start_sink()
        other.start_sink().cli("import", captures(other, note(minute=59)))
        one.cli("watchlists", "add", "x", SERIAL)
        for minute in range(6):
            for site in (other, one)[:1 + minute % 2]:
                site.cli("import", captures(site, note(minute=minute)))
        checked(other)
        assert len(one.rows("alerts")) == 7 and one.rows("alerts") == other.rows("alerts")
    finally:
        other.close()
        one.close()
