"""Enrolment, approval of devices, and set-aside events."""

import stat
import subprocess

import pytest

from harness import BIN, wait_until, write_captures

ROSTER = """branch,latitude,longitude,device,kind,agent,user,role
North,31.23,121.47,ATM-1,atm,north,,
North,31.23,121.47,ATM-2,atm,north,,
南区,,,SORT-1,sorter,south,,
,,,,,,li.wei,auditor
"""


def submit(site, config, *devices):
    path = write_captures(site.dir / "in.jsonl", [
        {"serial": "AB12345678", "time": "2024-05-01T10:00:00Z", "device": device}
        for device in devices])
    site.agent("submit", path, config=config)


def seen_by(site):
    return sorted(row["device"] for row in site.rows("trace", "AB12345678"))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("any_site", ["embedded-salted", "hbase-salted"], indirect=True)
def test_an_unknown_device_waits_for_approval(any_site):
    site, config = any_site, "out/agent.conf"
    site.cli("agents", "enrol", "hall", "--device", "A,B", "--device", "C", "--output",
             site.dir / "out")
    assert site.rows("agents")[0]["devices"] == "A,B,C"
    submit(site, config, "A", "C", "X", "Y")
    wait_until(lambda: "awaits approval" in site.agent(
        "flush", "--timeout", 1, config=config, status=2).stderr, 60)
    assert seen_by(site) == ["A", "C"]
    assert [(row["device"], row["agent"]) for row in site.rows("devices", "pending")] == [
        ("X", "hall"), ("Y", "hall")]
    assert {"X", "Y"} <= {gap["device"] for gap in site.rows("gaps")}

    [event] = site.rows("set-aside")
    assert len(site.rows("set-aside", "show", event["id"])) == 4
    assert "awaits" in site.cli("set-aside", "replay", event["id"], status=2).stderr
    assert "1 still set aside" in site.cli("devices", "approve", "X").stderr
    assert "1 blocks stored" in site.cli("devices", "approve", "Y", "--agent", "hall").stderr
    assert seen_by(site) == ["A", "C", "X", "Y"]
    site.agent("flush", config=config)
    assert site.rows("set-aside") == site.rows("devices", "pending") == []
    assert "not waiting" in site.cli("devices", "approve", "Z", status=2).stderr
    site.cli("audit-log", "verify")


def test_a_revoked_agent_returns_with_a_key_made_on_the_device(site):
    out, config = site.dir / "out", "out/agent.conf"
    site.cli("agents", "enrol", "atm", "--output", out)
    old_key = site.agent("keygen", config=config).stdout.strip()
    site.cli("agents", "revoke", "atm")
    submit(site, config, "atm")
    wait_until(lambda: "revoked" in site.agent(
        "flush", "--timeout", 1, config=config, status=2).stderr)
    assert "stays revoked" in site.cli("agents", "enrol", "atm", "--output", out).stderr
    assert seen_by(site) == []

    (out / "agent.key").unlink()
    key = site.agent("keygen", config=config).stdout.strip()
    enrol = ("agents", "enrol", "atm", "--output", site.dir / "second", "--public-key")
    assert "--new-key" in site.cli(*enrol, key, status=2).stderr
    site.cli(*enrol, key, "--new-key")
    assert not (site.dir / "second" / "agent.key").exists()
    site.agent("flush", config=config)
    assert seen_by(site) == ["atm"]
    assert "had this key" in site.cli(*enrol, old_key, "--new-key", status=2).stderr


@pytest.mark.parametrize("arguments, words", [
    (["../x"], "name"),
    (["x", "--public-key", "12"], "64 hex digits"),
    (["x", "--url", "http://sink.example"], "use https"),
    (["x", "--time-zone", "Mars/Base"], "Mars/Base"),
    (["x"], "belongs to another agent"),
])
def test_a_bad_enrolment_changes_nothing(site, arguments, words):
    before = (site.dir / "agent.conf").read_text()
    assert words in site.cli("agents", "enrol", *arguments, "--output", site.dir, status=2).stderr
    assert [row["name"] for row in site.rows("agents")] == ["local"]
    assert (site.dir / "agent.conf").read_text() == before


def test_junk_can_be_inspected_and_discarded(site):
    junk = b"\x00\xffnot a block"
    site.http("/v1/blocks", junk, token=None)
    [event] = site.rows("set-aside")
    assert (event["signed"], event["bytes"]) == (False, len(junk))
    assert "breaks:" in site.cli("set-aside", "show", event["id"]).stderr
    raw = subprocess.run([BIN / "notetrail", "-c", site.dir / "client.conf", "set-aside", "show",
                          event["id"], "--raw"], capture_output=True, timeout=30)
    assert raw.stdout == junk
    assert "0 stored, 1 still" in site.cli("set-aside", "replay", "--all").stderr
    site.cli("set-aside", "replay", status=2)
    site.cli("set-aside", "discard", event["id"])
    site.cli("set-aside", status=1)
    assert "no event" in site.cli("set-aside", "replay", event["id"], status=2).stderr


@pytest.mark.parametrize("any_site", ["embedded-salted", "hbase-salted"], indirect=True)
def test_bulk_enrolment_is_safe_to_repeat(any_site):
    site, out = any_site, any_site.dir / "out"
    assert "devices: 3 new" in site.cli("enrol", "-", "--output", out, stdin=ROSTER).stderr
    first = files(out)
    assert len(first) == 5
    assert {stat.S_IMODE(path.stat().st_mode) for path in first} == {0o600}

    saved = "\ufeffOur fleet\r\n\r\n" + (
        ROSTER.replace(",", ";").replace("31.23", "31,23").replace("auditor", " Auditor ")
        .replace("device;", '"Device ID";').replace("\n", "\r\n;;;\r\n"))
    again = site.cli("enrol", "-", "--output", out, stdin=saved).stderr
    assert again.count(" 0 new, 0 changed") == 4 and files(out) == first

    submit(site, "out/agents/north/agent.conf", "ATM-1", "ATM-2")
    site.agent("flush", config="out/agents/north/agent.conf")
    assert seen_by(site) == ["ATM-1", "ATM-2"]
    (site.dir / "client.token").unlink()
    password = (out / "users" / "li.wei.password").read_text()
    assert "auditor" in site.cli("login", "li.wei", stdin=password).stderr


def test_one_bad_row_stops_the_whole_file(site):
    for row, words in [
        (",,,,,,bob,king", 'role "king"'),
        ("South,,,ATM-1,,,,", "branch differs"),
        ("West,121.47,31.23,,,,,", "latitude from -90 to 90"),
        ("NORTH,,,ATM-3,,,,", 'is spelt "North"'),
        ("Exported in March", "no separator"),
        ("West,north,1,,,,,", "decimal degrees"),
        (",,,1.23E+11,,,,", "spreadsheet"),
        (",,,,,a/b,,", 'agent "a/b"'),
        (",,,,atm,,,", "no device"),
        (",,,,,,admin,teller", "enrolled as administrator"),
        ("West,1,2,D,atm,a,u,teller,more", "9 cells"),
    ]:
        refusal = site.cli("enrol", "-", "--output", site.dir / "out", stdin=ROSTER + row, status=2)
        assert "line 6" in refusal.stderr and words in refusal.stderr
    assert len(site.rows("agents")) == 1 and not (site.dir / "out").exists()
