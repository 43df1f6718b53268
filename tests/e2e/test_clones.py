"""Clones."""

import collections
import datetime
import itertools
import json

from harness import csv_rows, json_lines, simulate, write_captures


def seconds(row):
    return datetime.datetime.fromisoformat(row["time"]).timestamp()


def model_clones(rows, minutes):
    """The serials of which any two sightings lie at different branches and too close in time."""
    notes = collections.defaultdict(list)
    for row in rows:
        if row["serial"] and "?" not in row["serial"]:
            notes[row["serial"], row["value"], row["edition"]].append(row)
    return {a["serial"] for seen in notes.values() for a, b in itertools.combinations(seen, 2)
            if a["branch"] != b["branch"] and abs(seconds(a) - seconds(b)) < minutes * 60}


def test_clones_equal_the_model_in_pages_of_any_size(any_site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 20_000, "--examples", tmp_path / "examples")
    any_site.deliver(traffic)
    for minutes in 600, 10:
        found = any_site.rows("clones", "--minutes", minutes)
        assert {row["serial"] for row in found if row["reason"] == "too-fast"} == model_clones(
            csv_rows(traffic.read_text()), minutes)
    planted = [row["serial"] for row in json_lines((tmp_path / "examples").read_text())
               if row["kind"] == "cloned"]
    deposits = any_site.rows("clones", "--event", "deposit")
    assert sorted(row["serial"] for row in deposits
                  if row["first_event"] == row["second_event"]) == sorted(planted * 2)

    paged, position = [], ""
    for _ in deposits:
        _, body, headers = any_site.http("/v1/clones?event=deposit&limit=1" + position)
        paged += json_lines(body.decode())
        position = f"&position={json.loads(headers['Notetrail-Summary']).get('next')}"
    assert (paged, position) == (deposits, "&position=None")


def test_what_is_a_clone_and_what_is_not(site, tmp_path):
    def seen(serial, branch, time="10:00:00", **fields):
        return {"serial": serial, "branch": branch, "device": f"at-{branch}", "event": "deposit",
                "time": f"2024-05-02T{time}+08:00", "currency": "CNY", "value": 100, **fields}

    def paid(serials, transaction, time="10:00:00", **fields):
        return [seen(serial, "a", time, event="withdrawal", transaction=transaction, **fields)
                for serial in serials.split()]

    (tmp_path / "branches.csv").write_text(
        "branch,latitude,longitude\nshanghai,31.23,121.47\nbeijing,39.90,116.40\n"
        "next-door,31.231,121.47\n")
    site.cli("enrol", tmp_path / "branches.csv", "--output", tmp_path / "out")
    site.deliver(write_captures(tmp_path / "captures", [
        seen("FAR1", "shanghai"), seen("FAR1", "beijing", "12:00:00"),
        seen("FLOWN1", "shanghai"), seen("FLOWN1", "beijing", "15:00:00"),
        seen("WALKED1", "shanghai"), seen("WALKED1", "next-door", "10:02:00"),
        seen("FAST1", "a", edition="2015"), seen("FAST1", "b", "10:09:59"),
        seen("SLOW1", "a"), seen("SLOW1", "b", "10:10:00"),
        seen("AGAIN1", "a"), seen("AGAIN1", "a", device="other"),
        seen("VALUE1", "a"), seen("VALUE1", "b", value=50),
        seen("EDITION1", "a", edition="2005"), seen("EDITION1", "b", edition="2015"),
        seen("REJECT1", "a"), seen("REJECT1", "b", outcome="rejected"),
        seen("PART?1", "a"), seen("PART?1", "b"),
        seen("RUPEE1", "a", currency="INR"), seen("RUPEE1", "b", currency="INR"),
        *paid("TWICE1 TWICE1 X1", "1", amount=300), *paid("TWICE2 TWICE2 X2 X3", "2"),
        *paid("R1 R2", "3"), *paid("R1 R2", "3", "10:00:30"), *paid("R3 R3", "4", amount=100),
        *paid("BACK1", "5"), *paid("BACK1", "6", "10:30:00")]))

    def found(*options):
        return sorted(row["serial"] for row in site.rows("clones", *options))

    assert found() == ["FAR1", "FAST1", "TWICE1", "TWICE2"]
    assert "1 more" in site.cli("clones").stderr
    assert found("--doubtful", "--currency", "INR") == ["RUPEE1"]
    assert found("--speed", 100, "--minutes", 0) == ["FAR1", "FLOWN1", "TWICE1", "TWICE2"]
    [far] = site.rows("clones", "--from", "2024-05-02 11:00")
    assert (far["first_branch"], far["seconds_apart"]) == ("shanghai", 7200)
    assert 1060 < far["kilometres"] < 1075
    assert found("--to", "2024-05-01") == []
    assert site.http("/v1/clones?position=x")[0] == 400
