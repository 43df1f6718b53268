"""Batch lookup against a brute-force model, and its files, manifests and jobs."""

import collections
import csv
import hashlib
import json
import random

import openpyxl
import pytest

import model
from harness import csv_rows, json_lines, run, simulate, wait_until, write_captures

SEEN = {"serial": "AB12345678", "time": "2024-05-01T10:00:00", "currency": "CNY", "value": 100,
        "branch": "东城支行"}


def readings(capture):
    if "?" not in capture:
        return [capture]
    return [one for digit in "0123456789A" for one in readings(capture.replace("?", digit, 1))]


def relation(entry, capture):
    """Whether a capture is surely, possibly or not among the serials of an entry."""
    if ".." in entry:
        first, last = entry.split("..")
        start = next(i for i in range(len(first)) if first[i] != last[i])
        if len(capture) != len(first) or not model.fits(capture[:start], first[:start]):
            return None
        inside = [first[start:] <= one <= last[start:] for one in readings(capture[start:])
                  if one.isdigit()]
        sure, maybe = inside and all(inside) and "?" not in capture[:start], any(inside)
    else:
        pairs = list(zip(entry, capture))
        maybe = len(entry) == len(capture) and all(e == c or "?" in (e, c) for e, c in pairs)
        sure = maybe and all(e in (c, "?") for e, c in pairs)
    return "sure" if sure else "possible" if maybe else None


def expected_rows(entry, value, captures, possible, since):
    rows, found = [], []
    for capture in captures:
        kind = relation(entry, capture["serial"])
        if not kind or (kind == "possible" and not possible) or capture["time"] < since:
            continue
        match = "possible" if "?" in capture["serial"] else "exact"
        if value and capture["value"] not in ("", value):
            match = "different"
        elif kind == "sure":
            found.append(capture["time"])
        rows.append((match, model.describe(capture)))
    return sorted(rows + ([] if found else [("none", entry)])), found


def some_entries(captures):
    rng = random.Random(1)
    whole = sorted({row["serial"] for row in captures if row["serial"][-6:].isdigit()
                    and "?" not in row["serial"]})
    partly = [row["serial"].replace("?", "5") for row in captures
              if "?" in row["serial"] and row["serial"].replace("?", "5")[-6:].isdigit()]
    entries = rng.sample(whole, 20) + partly[:8] + ["ZZ00000001", "ZZ00000001..ZZ00000900"]
    for one in rng.sample(whole, 2) + partly[:2]:
        entries += [one[:-2] + "??", one[:3] + "???" + one[6:], "?" * (len(one) - 3) + one[-3:],
                    one[:2] + "?" * (len(one) - 2), f"{one[:-2]}00..{one[:-2]}99",
                    f"{one[:-4]}1000..{one[:-4]}8999", f"{one[:-6]}000000..{one[:-6]}999999"]
    rng.shuffle(entries)
    return [(entry, rng.choice(["", "", "100", "50"])) for entry in entries]


def test_a_mixed_list_agrees_with_the_model(any_site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 3000)
    any_site.cli("import", traffic)
    captures = [row for row in csv_rows(traffic.read_text())
                if row["serial"] and row["serial"].count("?") <= 3]
    entries = some_entries(captures)
    path = tmp_path / "list.csv"
    path.write_text("serial,value\n" + "".join(f"{entry},{value}\n" for entry, value in entries))
    middle = sorted(row["time"] for row in captures)[len(captures) // 3]

    for options, since in [([], ""), (["--possible", "--from", middle], middle)]:
        direct = any_site.cli("lookup", path, "--format", "csv", *options)
        rows = csv_rows(direct.stdout)
        assert [row["line"] for row in rows] == sorted((row["line"] for row in rows), key=int)
        by_line = collections.defaultdict(list)
        for row in rows:
            by_line[int(row["line"]), row["listed"], row["list_value"]].append(
                (row["match"], row["serial"] if row["match"] == "none" else model.describe(row)))
        summary = any_site.rows("lookup", path, "--summary", *options)
        for line, ((entry, value), brief) in enumerate(zip(entries, summary, strict=True), 2):
            expected, times = expected_rows(entry, value, captures, bool(options), since)
            assert sorted(by_line[line, entry, value]) == expected, entry
            assert (brief["sightings"], brief["first_time"], brief["last_time"]) == (
                len(times), min(times, default=None), max(times, default=None))
        found = sum(brief["sightings"] > 0 for brief in summary)
        assert f"{found} found, {len(entries) - found} not found, 0 invalid" in direct.stderr
        queued = any_site.cli("lookup", path, "--format", "csv", "--priority", "low", *options)
        assert queued.stdout == direct.stdout
    assert {row["match"] for row in rows} == {"exact", "possible", "different", "none"}


@pytest.fixture
def police(site, tmp_path):
    site.deliver(write_captures(tmp_path / "in", [SEEN]))
    path = tmp_path / "police.csv"
    path.write_text("Case 7\nFirst serial;Last serial;币种;Card no;Remark\n"
                    "ab 12345678;;RMB;6222 0212 3456 7890;=1+1\n"
                    "AB12345600;AB12345699;USD;;涉案\n"
                    "AB12345699;AB12345600;;;<r>&</r>\n;;;;lost\nTotal;;;;\n", encoding="utf-8")
    return path


def test_every_line_is_accounted_for_with_its_own_columns(site, police):
    result = site.cli("lookup", police, "--format", "json")
    rows = json_lines(result.stdout)
    assert [(row["line"], row["match"]) for row in rows] == [
        (3, "exact"), (4, "different"), (4, "none"), (5, "invalid"), (6, "invalid"), (7, "invalid")]
    assert list(rows[0].items())[-4:] == [
        ("listed", "ab 12345678"), ("币种", "RMB"), ("Card no", "****7890"), ("list_Remark", "=1+1")]
    assert "reversed" in rows[3]["remark"] and "1 found, 1 not found, 3 invalid" in result.stderr
    assert site.http("/v1/lookup", police.read_bytes())[1].decode() == result.stdout
    assert site.http("/v1/lookup", b"\0list\1\1\5a")[0] == 400
    words = ["AB12345678", "TOTAL", "Sum 12", "Page 1 of 2", "12", "??", "AB12345600-AB12345699"]
    assert [row["match"] for row in site.lookup(words)] == ["exact", *["invalid"] * 5, "exact"]


def test_files_open_in_a_spreadsheet(site, police, tmp_path):
    plain = site.cli("lookup", police, "--format", "csv").stdout
    site.cli("lookup", police, "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbf" + plain.encode()
    site.cli("lookup", police, "--format", "xlsx", "--output", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book["Results"].values
    assert list(header) == next(csv.reader([plain.splitlines()[0]])) and len(rows) == 6
    first = dict(zip(header, rows[0]))
    assert (first["branch"], first["value"], first["list_Remark"]) == ("东城支行", 100, "=1+1")
    assert {cell.data_type for row in book["Results"] for cell in row} <= {"s", "n"}
    assert ("not_found", 1) in [row[:2] for row in book["Summary"].values]

    site.cli("lookup", "-", "--output", tmp_path / "out.csv", stdin="", status=2)
    assert [path.stat().st_size > 3 for path in tmp_path.glob("out.csv*")] == [True]


def test_a_manifest_vouches_for_list_and_result(site, new_site, police, tmp_path):
    out, sealed = tmp_path / "out.csv", tmp_path / "manifest"
    site.cli("lookup", police, "--output", out, "--manifest", sealed)
    manifest = json.loads(sealed.read_text())
    assert [manifest["list_sha256"], manifest["result_sha256"]] == [
        hashlib.sha256(path.read_bytes()).hexdigest() for path in (police, out)]
    assert manifest["who"] == "admin" and manifest["counts"]["entries"] == 5
    assert manifest["coverage"]["devices"] >= 1
    verify = ["manifest", "verify", sealed]
    site.cli(*verify, "--result", out, "--list", police)
    assert "not the result" in site.cli(*verify, "--result", police, status=2).stderr
    assert "not the list" in site.cli(*verify, "--list", out, status=2).stderr
    assert "not this sink's" in new_site().start_sink().cli(*verify, status=2).stderr
    run("notetrail", "-c", "/dev/null", *verify, "--key", manifest["key"], "--result", out)
    sealed.write_text(json.dumps(manifest | {"who": "other"}))
    assert "changed" in site.cli(*verify, status=2).stderr


def job(site, job_id):
    return json.loads(site.http(f"/v1/jobs/show?id={job_id}")[1])


def queue(site, listed, *options):
    return site.cli("lookup", "-", "--background", *options, stdin=listed).stdout.strip()


def slow_job(site, count):
    """Looking for possible captures takes long enough to catch the job half done."""
    serials = [f"AB{12300000 + i}" for i in range(count)]
    job_id = queue(site, "\n".join(serials), "--possible", "--priority", "low")
    wait_until(lambda: job(site, job_id)["done"] > 0)
    return job_id, serials


def test_a_job_yields_and_goes_on_after_a_crash(site):
    slow, serials = slow_job(site, 40_000)
    urgent = queue(site, "AB12345678\n", "--priority", "high")
    wait_until(lambda: job(site, urgent)["state"] == "done")
    before = job(site, slow)["done"]
    site.sink.kill()
    site.sink.wait()
    site.start_sink()
    assert 0 < before <= job(site, slow)["done"] < len(serials)
    assert [row["serial"] for row in site.rows("jobs", "fetch", slow)] == serials
    assert site.rows("jobs", "show", slow)[0]["not_found"] == len(serials)


def test_a_job_is_cancelled_or_fails_with_its_cause(site):
    slow, _ = slow_job(site, 200_000)
    site.cli("jobs", "cancel", slow)
    assert "cancelled" in site.cli("jobs", "fetch", slow, status=2).stderr
    broken = queue(site, 'serial,value\n"AB12345678,1\n')
    assert "line 2: a quoted cell" in site.cli("jobs", "wait", broken, status=2).stderr
    assert [row["state"] for row in site.rows("jobs")] == ["cancelled", "failed"]


def test_an_auditor_uploads_in_parts_and_sees_only_their_own_jobs(site, police):
    others = queue(site, "AB12345678\n")
    site.cli("users", "add", "ann", "--role", "auditor", stdin="a long enough phrase\n")
    token = json.loads(site.http("/v1/tokens/create?label=t&user=ann", b"")[1])["token"]

    def ask(path, body=None, status=200):
        answer = site.http("/v1/jobs" + path, body, token=token)
        assert answer[0] == status, answer[1]
        return answer[1]

    own, listed = json.loads(ask("/create", b""))["id"], police.read_bytes()
    ask(f"/upload?id={own}&offset=0", listed[:35])
    ask(f"/upload?id={own}&offset=0", listed[:35], 409)
    ask(f"/start?id={own}&bytes={len(listed)}", b"", 409)
    ask(f"/upload?id={own}&offset=35", listed[35:])
    ask(f"/result?id={own}", status=409)
    ask(f"/start?id={own}&bytes={len(listed)}", b"")
    site.cli("jobs", "wait", own)
    assert ask(f"/result?id={own}&format=csv").decode() == "\ufeff" + site.cli(
        "lookup", police, "--format", "csv").stdout
    assert [row["id"] for row in json_lines(ask(""))] == [own] and len(site.rows("jobs")) == 2
    for path, body in [("show", None), ("result", None), ("manifest", None), ("cancel", b"")]:
        ask(f"/{path}?id={others}", body, 404)


def test_an_upload_leaves_no_card_number_in_the_store(site):
    job = json.loads(site.http("/v1/jobs/create", b"")[1])["id"]
    card = b"6222021834567890"
    assert site.http(f"/v1/jobs/upload?id={job}&offset=0", b"serial,card\nAB1," + card)[0] == 200
    stored = b"".join(path.read_bytes() for path in (site.dir / "store").glob("*.*"))
    assert job.encode() in stored and card not in stored
