"""The journal, its images and the device registry, against a brute-force model."""

import collections
import datetime
import json
import random
import struct
import urllib.parse
import zlib

import pytest

from harness import SAMPLES, json_lines, simulate, write_captures

START = datetime.datetime.fromisoformat("2024-12-31T21:00:00+08:00")
NEW_YEAR = "2025-01-01T00:00:00+08:00"
MOVED = "2025-01-01T01:30:00+08:00"


def traffic():
    rng = random.Random(5)
    for number in range(120):
        time = START + datetime.timedelta(minutes=3 * number, seconds=-2)
        shared = {"device": rng.choice(["A", "A-2025", "B"]), "transaction": f"T{number}"}
        if number % 10 == 0:
            yield {**shared, "time": time.isoformat(), "event": "status", "status": "jam"}
            continue
        for note in range(rng.randint(1, 9)):
            yield {**shared, "serial": rng.choice([f"AB{number:04}{note:04}", "??????1234"]),
                   "time": (time + datetime.timedelta(seconds=note // 2 * 70)).isoformat(),
                   "event": "withdrawal", "currency": "CNY", "value": 100,
                   "container": f"C{note % 2}"}


def resolved(record):
    is_alias = record["device"] == "A-2025" and record["time"] >= NEW_YEAR
    device = "A" if is_alias else record["device"]
    branch = ("north" if record["time"] < MOVED else "south") if device == "A" else None
    return {**record, "device": device, "branch": branch}


def bag(rows):
    fields = ["serial", "time", "device", "event", "transaction", "container", "branch", "status"]
    return collections.Counter(tuple(row.get(name) for name in fields) for row in rows)


def paged(site, path, limit, **parameters):
    rows = []
    while True:
        query = urllib.parse.urlencode({**parameters, "limit": limit})
        status, body, headers = site.http(f"{path}?{query}")
        assert status == 200, body
        rows += json_lines(body.decode())
        parameters["position"] = json.loads(headers["Notetrail-Summary"]).get("next")
        if not parameters["position"]:
            return rows


def test_timelines_and_events_agree_with_the_model(any_site, tmp_path):
    site, records = any_site, list(traffic())
    site.deliver(write_captures(tmp_path / "in.jsonl", records))
    site.cli("import", tmp_path / "in.jsonl")
    site.cli("devices", "set", "A", "--kind", "atm", "--branch", "north")
    site.cli("devices", "set", "A", "--branch", "south", "--from", MOVED)
    site.cli("devices", "alias", "A", "A-2025", "--from", "2025-01-01")
    model = [resolved(record) for record in records]

    def where(**wanted):
        return [row for row in model if all(row.get(k) == v for k, v in wanted.items())]

    for command, field, name in [("journal", "device", "A"), ("container", "container", "C1"),
                                 ("transaction", "transaction", "T59")]:
        rows = site.rows(command, name)
        assert rows and bag(rows) == bag(where(**{field: name}))
        assert [row["time"] for row in rows] == sorted((row["time"] for row in rows), reverse=True)
        assert paged(site, f"/v1/{command}", 23, **{field: name}) == rows
    assert bag(site.rows("journal", "A", "--from", "2025-01-01 00:10", "--to", MOVED)) == bag(
        row for row in where(device="A") if "2025-01-01T00:10" <= row["time"] <= MOVED)
    assert bag(paged(site, "/v1/events", 97, notes="true")) == bag(model)
    assert bag(site.rows("events", "--notes", "--kind", "ATM", "--branch", "south")) == bag(
        where(branch="south"))

    events = site.rows("events")
    assert paged(site, "/v1/events", 7) == events
    assert len(events) == len({(row["device"], row["transaction"]) for row in model})
    for event in events:
        own = where(device=event["device"], transaction=event["transaction"])
        notes = sum("serial" in row for row in own)
        times = sorted(row["time"] for row in own)
        assert (event["notes"], event["value"] or 0, event["started"], event["time"]) == (
            notes, 100 * notes, times[0], times[-1])
    assert site.rows("journal", "B", "--events") == [e for e in events if e["device"] == "B"]
    assert site.rows("events", "--regex", "^JAM$") == [e for e in events if e["status"]]
    assert {"A", "A-2025", "B"} <= {row["device"] for row in site.rows("devices")}


def pixels(png):
    """The width, and the picture's packed data."""
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    at = png.index(b"IDAT")
    return struct.unpack(">I", png[16:20])[0], zlib.decompressobj().decompress(png[at + 4:])


def test_images_are_cropped_and_negatives_put_right(site, tmp_path):
    path = simulate(tmp_path / "a.fsn", 20, "--format", "fsn", "--images")
    data = bytearray(path.read_bytes())
    site.cli("import", path)
    rows = site.rows("events", "--notes", "--with-images")
    assert len(rows) == 20 and all(row["image"] and row["received"] for row in rows)
    for at in range(32, len(data), 1644):
        data[at:at + 4] = bytes(4)  # no valid date
        data[at + 108:at + 1644] = bytes(byte ^ 255 for byte in data[at + 108:at + 1644])
    path.write_bytes(data)
    site.cli("import", path)

    both = [row for row in site.rows("journal", rows[0]["device"])
            if row["serial"] == rows[0]["serial"]]
    assert "no valid date" in both[0]["remark"]
    assert len({datetime.datetime.fromisoformat(both[0][key]) for key in ("time", "received")}) == 1
    pictures = []
    for row in both[0], both[-1]:
        query = urllib.parse.urlencode({name: row[name] for name in ("serial", "time", "device")})
        status, body, headers = site.http(f"/v1/image?{query}")
        assert (status, headers["Content-Type"]) == (200, "image/png")
        pictures.append(pixels(body))
    assert pictures[0] == pictures[1] and 500 < pictures[0][0] <= 2 * (320 + 8)
    site.cli("image", rows[0]["serial"].lower(), "--output", tmp_path / "a.png")
    assert pixels((tmp_path / "a.png").read_bytes()) == pictures[0]
    assert site.http("/v1/image?serial=Z1")[0] == 404
    site.cli("image", "Z1", "--output", tmp_path / "b.png", status=1)


@pytest.mark.skipif(not SAMPLES.exists(), reason="the outside samples are absent")
def test_a_real_counter_has_images(site):
    site.cli("import", SAMPLES / "fsn" / "julong-1000.fsn")
    assert pixels(site.http("/v1/image?serial=F5F8385368")[1])[0] > 200


def test_bad_questions_are_named(site):
    site.cli("import", "-", stdin=f"serial,time,device,id\nA1,2024-01-01 10:00,A,{'z' * 60}!\n")
    for words, said in [(["--regex", "(z+)+$"], "too long"), (["--regex", "(a"], "(a"),
                        (["--from", "2024-02-30"], "2024-02-30"),
                        (["--from", "2024-02-02", "--to", "2024-02-01"], "reversed")]:
        assert said in site.cli("journal", "A", *words, status=2).stderr
    assert site.http("/v1/journal?device=A&position=x")[0] == 400
    assert "A: any time" in site.cli("journal", "nobody", status=1).stderr


def test_the_registry_is_dated_and_an_id_has_one_device(site, tmp_path):
    site.cli("devices", "set", "A", "--branch", "north", "--label", "Lobby")
    site.cli("devices", "alias", "A", "X", "--to", "2024-12-31")
    assert "belongs to A" in site.cli("devices", "alias", "B", "X", status=2).stderr
    site.cli("devices", "alias", "B", "X", "--from", "2025-01-01")
    site.cli("devices", "set", "A", "--status", "broken", status=2)
    site.deliver(write_captures(tmp_path / "in.jsonl", [
        {"serial": "A1", "device": "X", "time": "2024-12-31T23:59:59"},
        {"serial": "A1", "device": "X", "time": "2025-01-01T00:00:00"}]))
    roster = json.dumps({"devices": {"A": {"branch": "south"}}}).encode()
    assert site.http("/v1/enrolment", roster)[0] == 200

    assert [(row["device"], row["branch"]) for row in site.rows("trace", "A1")] == [
        ("B", None), ("A", "north")]
    assert [(row["branch"], row["alias"]) for row in site.rows("devices", "history", "A")] == [
        ("north", None), ("south", None), (None, "X")]
    assert {row["device"]: row["branch"] for row in site.rows("devices")} == {
        "A": "south", "B": None}
    assert [(row["branch"], row["devices"]) for row in site.rows("branches")] == [("south", 1)]


def test_an_agent_may_report_under_its_devices_aliases(site):
    def allowed():
        return next(row["devices"] for row in site.rows("agents") if row["name"] == "local")

    site.cli("devices", "approve", "A", "--agent", "local")
    site.cli("devices", "alias", "A", "X")
    site.cli("devices", "alias", "B", "Y")
    assert allowed() == "A,X"
    site.cli("devices", "approve", "B", "--agent", "local")
    site.cli("devices", "alias", "A", "X", "--remove")
    assert allowed() == "A,B,Y"
