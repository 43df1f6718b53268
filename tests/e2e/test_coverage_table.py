"""The signed device-by-day table. tests/unit/query/days.c lets days pass."""

import datetime
import hashlib
import json
import zoneinfo

from harness import csv_rows, simulate, wait_until
from test_journal import paged


def test_the_table_is_signed_and_old_captures_are_never_covered(any_site, tmp_path):
    site, path = any_site, simulate(tmp_path / "in.csv", 3000)
    site.deliver(path)
    site.cli("import", "-", "--device", "archive", stdin="serial,time\nA1,2025-06-02 00:00\n")
    site.cli("devices", "set", "spare", "--status", "out-of-service", "--from", "2025-06-03 12:00")
    period = {"from": "2025-06-01", "to": "2025-06-20"}
    table = site.cli("coverage", "--from", period["from"], "--to", period["to"],
                     "--manifest", tmp_path / "manifest.json").stdout
    manifest, rows = json.loads((tmp_path / "manifest.json").read_text()), csv_rows(table)
    assert manifest["result_sha256"] == hashlib.sha256(table.encode()).hexdigest()
    site.cli("coverage", "--from", period["from"], "--to", period["to"],
             "--output", tmp_path / "table.csv", "--manifest", tmp_path / "of-file.json")
    assert json.loads((tmp_path / "of-file.json").read_text())["result_sha256"] == hashlib.sha256(
        (tmp_path / "table.csv").read_bytes()).hexdigest()
    assert manifest["kind"] == "coverage" and manifest["signature"] and manifest["whole"]
    assert len(rows) == 20 * len(site.rows("devices")) == manifest["rows"]
    assert manifest["counts"]["out of service"] == 17
    assert manifest["counts"]["silent"] == len(rows) - 17

    model = {(row["device"], row["time"][:10]): "delivered" for row in csv_rows(path.read_text())
             if row["serial"] and period["from"] <= row["time"][:10] <= period["to"]}
    model["archive", "2025-06-02"] = "imported"
    assert {(row["device"], row["day"]): row["sightings"]
            for row in rows if row["sightings"] != "none"} == model
    assert [(row["device"], row["day"]) for row in paged(site, "/v1/coverage", 170, **period)] == [
        (row["device"], row["day"]) for row in rows]


def test_a_refused_file_marks_its_day(site):
    with open(site.dir / "agent.conf", "a") as config:
        config.write("heartbeat_seconds = 1; settle_seconds = 1;\n")
    (site.inbox / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    site.start_agent()
    wait_until(lambda: "file refused" in [gap["reason"] for gap in site.rows("gaps")])
    today = datetime.datetime.now(zoneinfo.ZoneInfo("Asia/Shanghai")).date()
    rows = site.rows("coverage", "--from", today - datetime.timedelta(days=2), "--to", today)
    assert rows[0]["state"] == "silent" and "file refused" in [row["state"] for row in rows]
    assert "400" in site.cli("coverage", "--from", "2020-01-01", "--to", today, status=2).stderr
