"""The commands as people use them, and misuse them."""

import os
import pty
import select
import socket
import subprocess

import pytest

from harness import BIN, csv_rows, json_lines, run, simulate, write_captures

FULL = {
    "serial": "аБ1234567", "time": "2024-05-01T10:00:00.250+03:00", "device": "点钞机 1",
    "event": "withdrawal", "currency": "RUB", "value": 0.5, "edition": "1997", "verdict": "unfit",
    "id": "7", "transaction": "=cmd|' /C calc'!A0", "branch": 'East, "old"', "operator": "+op",
    "container": "<b>", "account": "6222021234567890", "outcome": "rejected", "amount": 300,
}


def capture(serial, minute=0, **fields):
    return {"serial": serial, "time": f"2024-05-01T10:{minute:02}:00", **fields}


def test_every_field_comes_back_and_output_reads_as_input(any_site, tmp_path):
    any_site.deliver(write_captures(tmp_path / "in.jsonl", [FULL]))
    expected = FULL | {"account": "****7890", "match": "exact", "status": None, "remark": None}
    assert any_site.rows("trace", FULL["serial"]) == [expected]
    expected |= {"line": 1, "listed": FULL["serial"]}
    assert any_site.lookup([FULL["serial"]]) == [expected]

    as_csv = any_site.cli("trace", FULL["serial"], "--format", "csv").stdout
    assert csv_rows(as_csv)[0]["transaction"] == "'" + FULL["transaction"]
    any_site.cli("import", "-", stdin=as_csv)
    assert any_site.lookup([FULL["serial"]]) == [expected]


def test_trace_groups_notes_and_puts_the_newest_first(site, tmp_path):
    site.deliver(write_captures(tmp_path / "in", [
        capture("AB12345678", minute, value=value)
        for minute, value in [(1, 100), (2, 50), (3, 100), (3, 100)]
    ] + [capture("AB1234567"), capture("AB12345679"), capture("A812345678")]))

    rows = site.rows("trace", "ab", "1234", "５６７８", "--near")
    assert [(row["value"], row["time"][14:16]) for row in rows[:4]] == [
        (100, "03"), (100, "03"), (100, "01"), (50, "02")]
    assert [(row["serial"], row["remark"]) for row in rows[4:]] == [
        ("A812345678", "likely misread"), ("AB12345679", None)]
    assert rows[0]["device"] == "local" and rows[0]["time"].endswith("+08:00")
    table = site.cli("trace", "AB1234567").stdout.splitlines()
    assert table[0].split() == ["serial", "time", "device", "event", "match"] and len(table) == 2


def test_exit_status_tells_nothing_found_from_an_error(site):
    assert "not found" in site.cli("trace", "AB12345678", status=1).stderr
    assert 'cannot hold "#"' in site.cli("trace", "AB#", status=2).stderr
    site.stop_sink()
    result = site.cli("trace", "AB12345678", status=2)
    assert str(site.port) in result.stderr and result.stdout == ""


def test_lookup_accounts_for_every_line_in_order(site, tmp_path):
    site.deliver(write_captures(tmp_path / "in", [capture("AB12345678")]))
    result = site.cli("lookup", "-", "--format", "json",
                      stdin="ZZ00000001\r\nab12345678\r\n\r\n1.23E+09\r\nAB12345678")
    assert [(row["serial"], row["match"]) for row in json_lines(result.stdout)] == [
        ("ZZ00000001", "none"), ("AB12345678", "exact"), ("1.23E+09", "invalid"),
        ("AB12345678", "exact")]
    assert "2 found, 1 not found, 1 invalid" in result.stderr
    site.cli("lookup", "-", stdin="ZZ00000001\n", status=1)


def test_a_serial_with_very_many_sightings_pages(any_site, tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("serial,time,id\n" + "".join(
        f"AA00000000,2024-05-01T10:00:00Z,{i}\n" for i in range(25_000)))
    any_site.cli("import", path)
    ids = sorted(map(str, range(25_000)))
    assert sorted(row["id"] for row in any_site.rows("trace", "AA00000000")) == ids
    assert sorted(row["id"] for row in any_site.lookup(["AA00000000"])) == ids
    assert len(any_site.http("/v1/trace?serial=AA00000000")[1].splitlines()) == 25_000


@pytest.mark.parametrize("through", ["import", "submit"])
def test_bad_files_are_named_and_good_records_kept(site, tmp_path, through):
    whole = simulate(tmp_path / "whole.fsn", 10, "--format", "fsn").read_bytes()
    (tmp_path / "cut.fsn").write_bytes(whole[:-30])
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (tmp_path / "rows.csv").write_text(
        "serial,time\nAB00000001,2024-05-01 10:00\nAB00000002,2024-02-30 10:00\n"
        "AB00000003,2024-05-01 10:00\n")
    send = site.cli if through == "import" else site.agent

    for name, words in [("cut.fsn", "short"), ("photo.png", "photo.png"), ("rows.csv", "line 3"),
                        ("absent.csv", "No such file")]:
        result = send(through, tmp_path / name, status=2)
        assert result.stderr.count(name) == 1 and words in result.stderr
    site.agent("flush")
    assert [row["match"] for row in site.lookup(f"AB0000000{i}" for i in (1, 2, 3))] == [
        "exact", "none", "exact"]
    assert site.sightings() == 9 + 2


@pytest.mark.parametrize("program, config, arguments", [
    ("notetrail-sink", "sink.conf", []),
    ("notetrail-agent", "agent.conf", ["status"]),
    ("notetrail", "client.conf", ["regions"]),
])
def test_an_unknown_key_is_named(new_site, program, config, arguments):
    path = new_site().dir / config
    path.write_text("\ncolour = 1;\n" + path.read_text())
    result = run(program, "-c", path, *arguments, status=2)
    assert result.stderr == f'{program}: {path}: line 2: unknown key "colour"\n'


def test_a_port_in_use_is_named(new_site):
    site = new_site()
    with socket.create_server(("127.0.0.1", site.port)):
        result = run("notetrail-sink", "-c", site.dir / "sink.conf", status=2)
    assert result.stderr.count("\n") == 1
    assert f"port {site.port}: Address already in use" in result.stderr


def test_the_store_refuses_another_key_scheme(any_site):
    any_site.stop_sink()
    text = (any_site.dir / "sink.conf").read_text()
    any_site.edit("sink.conf", *(("salted", "reversed") if '"salted"' in text
                                 else ('"reversed"', '"salted"')))
    result = run("notetrail-sink", "-c", any_site.dir / "sink.conf", status=2)
    assert "store.row_key" in result.stderr


def test_init_overwrites_nothing(new_site):
    folder = new_site().dir
    key = (folder / "sink.key").read_bytes()
    assert "exists already" in run("notetrail", "init", folder, status=2).stderr
    assert (folder / "sink.key").read_bytes() == key
    assert "Mars/Base" in run("notetrail", "init", folder / "x", "--time-zone", "Mars/Base",
                              status=2).stderr
    assert not (folder / "x").exists()


def test_every_command_has_help():
    listing = run("notetrail", "--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.strip().split("  ")[0] for line in listing.splitlines()]
    assert {"init", "trace", "lookup", "import", "regions"} <= set(names)
    for name in names:
        assert name in run("notetrail", *name.split(), "--help").stdout


def test_slow_work_shows_progress_on_a_terminal(site, tmp_path):
    ours, theirs = pty.openpty()
    path = simulate(tmp_path / "traffic.csv", 1_500_000)
    with subprocess.Popen([BIN / "notetrail", "-c", site.dir / "client.conf", "import", path],
                          stderr=theirs) as process:
        shown = select.select([ours], [], [], 60)[0]
        process.kill()
    assert shown
    assert b"\rimporting" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
