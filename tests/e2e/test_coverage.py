"""What the sink knows of each device, and what a "not found" comes with."""

import datetime
import json
import shutil
import sqlite3

from harness import wait_until, write_captures


def deliver(site, folder, serial, device, day):
    capture = {"serial": serial, "device": device, "time": f"2024-05-{day:02}T10:00:00"}
    site.deliver(write_captures(folder / "in.jsonl", [capture]))


def devices(site):
    return {row["device"]: row for row in site.rows("devices")}


def test_not_found_names_the_devices_and_periods_that_may_be_missing(any_site, tmp_path):
    deliver(any_site, tmp_path, "AB00000001", "counter", 1)
    deliver(any_site, tmp_path, "AB00000002", "counter", 3)
    any_site.cli("import", "-", "--device", "archive", stdin="serial,time\nA1,2020-01-01 10:00\n")

    counter, archive = devices(any_site)["counter"], devices(any_site)["archive"]
    assert counter["complete_through"] == "2024-05-03T10:00:00+08:00"
    assert (counter["agent"], counter["backlog_blocks"], counter["gaps"]) == ("local", 0, 0)
    reported = datetime.datetime.fromisoformat(counter["last_report"]).timestamp()
    assert abs(reported - datetime.datetime.now().timestamp()) < 120
    assert abs(counter["clock_skew_seconds"]) < 30
    assert (archive["complete_through"], archive["agent"]) == (None, None)

    said = any_site.cli("trace", "ZZ00000000", status=1).stderr
    assert "archive: any time" in said
    assert "counter: from 2024-05-03T10:00:00+08:00" in said
    assert "counter: until 2024-05-01T10:00:00+08:00" in said
    assert "archive" in any_site.cli("lookup", "-", stdin="ZZ00000000", status=1).stderr
    assert "archive" not in any_site.cli("trace", "AB00000001").stderr
    summary = json.loads(any_site.http("/v1/trace?serial=Z9")[2]["Notetrail-Summary"])
    assert (summary["coverage"]["devices"], summary["coverage"]["unknown"]) == (2, 1)


def test_a_loss_that_no_agent_can_heal_stays_as_a_gap(site, tmp_path):
    deliver(site, tmp_path, "AB00000001", "counter", 1)
    site.cli("backup", tmp_path / "backup")
    deliver(site, tmp_path, "AB00000002", "counter", 2)
    site.stop_sink()
    shutil.rmtree(site.dir / "store")
    site.start_sink().cli("restore", tmp_path / "backup")
    with sqlite3.connect(site.dir / "spool.db") as spool:  # as if the blocks had expired
        spool.executescript("DELETE FROM payloads; DELETE FROM positions; DELETE FROM blocks")
    spool.close()
    deliver(site, tmp_path, "AB00000003", "counter", 3)

    counter = devices(site)["counter"]
    assert (counter["blocks_lost"], counter["gaps"]) == (1, 1)
    assert counter["complete_through"] == "2024-05-01T10:00:00+08:00"
    gap = site.rows("gaps", "counter")[0]
    assert (gap["reason"], gap["from"]) == ("blocks lost", "2024-05-01T10:00:00+08:00")
    assert "blocks lost" in site.cli("trace", "AB00000002", status=1).stderr


def test_a_new_spool_cannot_vouch_for_the_old_one(site, tmp_path):
    deliver(site, tmp_path, "AB00000001", "counter", 1)
    site.remove_spool()
    deliver(site, tmp_path, "AB00000002", "counter", 2)
    assert "spool replaced" in [gap["reason"] for gap in site.rows("gaps", " counter")]
    assert 'no device is named "countre"' in site.cli("gaps", "countre", status=2).stderr


def test_a_refused_file_shows_in_the_heartbeat(site):
    with open(site.dir / "agent.conf", "a") as config:
        config.write("heartbeat_seconds = 1; settle_seconds = 1;\n")
    (site.inbox / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    site.start_agent()
    wait_until(lambda: devices(site)["local"]["files_refused"] == 1)


def test_an_agent_cannot_vouch_for_anothers_device(site, tmp_path):
    site.cli("agents", "enrol", "hall", "--device", "own", "--output", site.dir / "hall")
    capture = {"serial": "A1", "device": "own", "time": "2024-05-01T10:00:00"}
    site.agent("submit", write_captures(tmp_path / "in", [capture]), config="hall/agent.conf")
    with sqlite3.connect(site.dir / "hall/spool.db") as spool:
        spool.execute("INSERT INTO devices SELECT 'foreign', latest_ms, complete_ms FROM devices")
    spool.close()
    site.agent("flush", config="hall/agent.conf")
    assert [name for name, row in devices(site).items() if row["complete_through"]] == ["own"]
