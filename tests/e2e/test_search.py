"""Search and statistics against a brute-force model."""

import collections
import datetime
import json
import random
import re
import urllib.parse

import pytest

from harness import csv_rows, json_lines, simulate, write_captures


def ask(site, path, **parameters):
    status, body, headers = site.http(f"{path}?{urllib.parse.urlencode(parameters)}")
    assert status == 200, body
    return json_lines(body), json.loads(headers["Notetrail-Summary"])


def search(site, **parameters):
    """Follows the pages, which are small so that every kind of step is resumed."""
    rows = []
    while True:
        page, summary = ask(site, "/v1/search", limit=97, **parameters)
        rows += page
        if "next" not in summary:
            return sorted((row["id"], row["match"]) for row in rows)
        parameters["position"] = summary["next"]


def readings(capture):
    """Enough readings of a capture to decide any query that these tests make."""
    if "?" not in capture:
        return [capture]
    return [reading for character in "012345ABC*я"
            for reading in readings(capture.replace("?", character, 1))]


def in_range(first, last, serial):
    start = next(i for i in range(len(first)) if first[i] != last[i])
    tail = re.search(r"\D*$", first).group()
    shape = re.escape(first[:start]) + rf"\d{{{len(first) - start - len(tail)}}}" + re.escape(tail)
    return bool(re.fullmatch(shape, serial)) and first <= serial <= last


def test_search_agrees_with_the_model(any_site, tmp_path):
    rng = random.Random(1)
    shapes = ["AB0###", "AB0###C", "AB0##*", "A#B###", "#####", "AB", "яB0###", "AB0###CA"]
    plain = ["".join(rng.choice("0123") if c == "#" else c for c in rng.choice(shapes))
             for _ in range(1200)]

    def masked(serial, count):
        places = rng.sample(range(len(serial)), min(count, len(serial) - 1))
        return "".join("?" if i in places else c for i, c in enumerate(serial))

    captures = plain + [masked(serial, rng.randint(1, 2)) for serial in plain[:150]]
    any_site.deliver(write_captures(tmp_path / "in", [
        {"serial": serial, "time": 1714557600, "id": str(i)} for i, serial in enumerate(captures)]))

    queries = [({"range": f"{first}..{last}"}, lambda s, f=first, la=last: in_range(f, la, s), None)
               for first, last in [("AB0010", "AB0023"), ("AB0010C", "AB0231C"),
                                   ("00000", "31000")]]
    for count in [0, 1, 2, 3, 3, 4, 5] * 2:
        text = masked(rng.choice(plain), count)
        prefix, suffix = text[:rng.randint(1, 4)], text[-rng.randint(1, 4):]
        for name, part, shape in [("pattern", text, "{}"), ("prefix", prefix, "{}.*"),
                                  ("suffix", suffix, ".*{}")]:
            expression = re.compile(shape.format(re.escape(part).replace(r"\?", ".")))
            queries.append(({name: part}, expression.fullmatch, expression.fullmatch))

    for number, (query, holds, surely_holds) in enumerate(queries):
        possible = number % 2 == 0 or not surely_holds
        expected = [(str(i), "possible" if "?" in capture else "exact")
                    for i, capture in enumerate(captures)
                    if (any(map(holds, readings(capture))) if possible else surely_holds(capture))]
        assert search(any_site, possible=str(possible).lower(), **query) == sorted(expected), query


def test_filters_narrow_a_search(site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 5000)
    site.deliver(traffic)
    records = [row for row in csv_rows(traffic.read_text())
               if row["serial"] and row["serial"].count("?") <= 3]
    for options, wanted in [
        (["--from", "2025-06-10", "--to", "2025/6/12"],
         lambda row: "2025-06-10" <= row["time"] < "2025-06-13"),
        (["--to", records[900]["time"]], lambda row: row["time"] <= records[900]["time"]),
        (["--device", "ATM-0004"], lambda row: row["device"] == "ATM-0004"),
        (["--branch", "BR-002", "--currency", "cny", "--value", "100.00"],
         lambda row: row["branch"] == "BR-002" and row["value"] == "100"),
        (["--verdict", "unfit,suspect"], lambda row: row["verdict"] in ("unfit", "suspect")),
    ]:
        found = site.rows("search", "?" * 10, *options)
        assert found and sorted((row["serial"], row["time"]) for row in found) == sorted(
            (row["serial"], row["time"]) for row in records if wanted(row))


@pytest.mark.parametrize("arguments, words", [
    (["search", "--range", "AB9..AB1"], 'range "AB9..AB1": the range is reversed'),
    (["search", "--range", "AB1..AB10"], "equally long"),
    (["search", "--range", "AB1"], "FIRST..LAST"),
    (["search", "AB%"], 'pattern "AB%"'),
    (["search", "AB?", "--prefix", "A"], "one of"),
    (["search", "AB?", "--from", "2024-02-30"], 'from "2024-02-30"'),
    (["trace", "AB1", "--from", "2024-03-01", "--to", "2024-02-01"], "reversed"),
    (["trace", "AB1", "--verdict", "fake"], '"fake" is not one of genuine'),
    (["statistics", "--from", "2024-03-01 10:07"], "quarters"),
])
def test_a_bad_question_is_named(site, arguments, words):
    assert words in site.cli(*arguments, status=2).stderr


def test_odd_serials_are_stored_and_flagged(site, tmp_path):
    notes = [("P36007033744", "EUR", None), ("P36007033743", "EUR", "fails the euro checksum"),
             ("B12345678*", "USD", None),
             ("F5F838536", "CNY", "not a valid serial for its currency"),
             ("аБ1234567", "RUB", None), ("F5F8385368", "CNY", None)]
    site.deliver(write_captures(tmp_path / "in", [
        {"serial": serial, "currency": currency, "time": 1714557600}
        for serial, currency, _ in notes]))
    for serial, _, remark in notes:
        assert [row["remark"] for row in site.rows("trace", serial)] == [remark]
    assert [(row["serial"], row["match"]) for row in site.rows("trace", "аб1234567", "--near")] == [
        ("аБ1234567", "possible")]


def expected_statistics(records, zone, keys, length):
    sums = collections.defaultdict(lambda: [0, 0, 0, 0])
    for row in records:
        if row["serial"]:
            local = datetime.datetime.fromisoformat(row["time"]).astimezone(zone).isoformat()
            counts = sums[local[:length], *(row[key] for key in keys), row["currency"]]
            for i, more in enumerate([1, int(row["value"] or 0), "?" in row["serial"],
                                      row["verdict"] in ("suspect", "counterfeit")]):
                counts[i] += more
    return dict(sums)


@pytest.mark.parametrize("any_site", ["embedded-salted", "hbase-reversed"], indirect=True)
def test_statistics_stay_right_with_late_and_repeated_blocks(any_site, tmp_path):
    zone = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
    any_site.edit("sink.conf", "Asia/Shanghai", "Asia/Kolkata")
    lines = simulate(tmp_path / "all.csv", 6000, "--days", 3).read_text().splitlines(keepends=True)

    def check(delivered):
        records = csv_rows("".join(delivered))
        for by, keys, per, length, since in [
            ("device", ["device", "branch"], "hour", 13, "2025-06-29"),
            ("branch", ["branch"], "day", 10, ""), ("bank", [], "total", 0, ""),
        ]:
            rows = any_site.rows("statistics", "--by", by, "--per", per,
                                 *(["--from", since, "--to", "2025-07-01"] if since else []))
            assert {((row["period"] or "")[:length], *(row[key] for key in keys), row["currency"]):
                    [row["notes"], row["value"], row["unread"], row["suspect"]] for row in rows
                    } == {key: counts for key, counts in
                          expected_statistics(records, zone, keys, length).items()
                          if key[0] >= since}
            assert all(abs(row["unread_rate"] - row["unread"] / row["notes"]) < 1e-6
                       for row in rows)

    for delivered in (lines[:1] + lines[1::2], lines):
        any_site.cli("import", "-", stdin="".join(delivered))
        any_site.stop_sink()
        any_site.start_sink()  # which starts a recount
        check(delivered)
    any_site.deliver(tmp_path / "all.csv")
    check(lines)
