"""Workbooks, encodings and chosen columns, through the commands and the API."""

import datetime
import re
import zipfile

import openpyxl
import pytest

from harness import BIN, csv_rows, json_lines, run, simulate

WHEN = datetime.datetime(2024, 5, 1, 10, 30, 15)
TABLE = "serial,time,branch\nAB12345678,2024-05-01 10:30:15,农业\nAB12345679,2024-05-01 10:31,东区\n"


def save_book(path, sheets, hidden=()):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def matches(rows):
    return [(row["serial"], row["match"]) for row in rows]


def test_every_sheet_is_read_or_named(site, tmp_path):
    book = save_book(tmp_path / "in.xlsx", {
        "说明": [["Exported on 2024-07-15"]],
        "May": [["Report"], [], ["冠字号码", "交易时间", "面额"], ["AB12345678", WHEN, 100],
                ["合计", None, 100]],
        "June": [["Date", "Time", "Serial No."], [WHEN.date(), WHEN.time(), "AB12345679"]],
        "Old": [["serial", "time"], ["AB12345670", WHEN]],
    }, hidden=["Old"])
    said = site.cli("import", book, "--event", "deposit", "--branch", "East", status=2).stderr
    assert "2 records imported; 1 bad" in said
    assert 'sheet "说明" is skipped' in said and 'sheet "Old" is skipped: it is hidden' in said
    rows = site.lookup(["AB12345678", "AB12345679"])
    assert [(row["time"][:19], row["event"], row["branch"]) for row in rows] == [
        (WHEN.isoformat(), "deposit", "East")] * 2

    found = [("AB12345678", "exact"), ("合计", "invalid"), ("AB12345679", "exact")]
    for options in [], ["--priority", "high"]:
        result = site.cli("lookup", book, "--format", "json", *options)
        assert matches(json_lines(result.stdout)) == found
        assert 'sheet "Old" is skipped' in result.stderr
    said = site.cli("watchlists", "add", "stolen", "--file", book, "--skip-invalid").stderr
    assert "2 added" in said and 'sheet "说明" is skipped' in said


@pytest.mark.parametrize("encoding", ["GB18030", "UTF-16"])
def test_another_encoding_needs_its_setting(site, tmp_path, encoding):
    path = tmp_path / "in.csv"
    path.write_bytes(TABLE.encode(encoding))
    assert site.cli("import", path, status=2).stderr.count("--encoding") == 1
    assert site.sightings() == 0
    assert "--encoding" in site.cli("lookup", path, status=2).stderr

    site.cli("import", path, "--encoding", encoding)
    for options in [], ["--priority", "high"]:
        rows = site.rows("lookup", path, "--encoding", encoding, *options)
        assert [row["branch"] for row in rows] == ["农业", "东区"]
    status, body, _ = site.http(f"/v1/lookup?encoding={encoding}", path.read_bytes())
    assert status == 200 and "东区" in body.decode()
    site.cli("watchlists", "add", "stolen", "--file", path, "--encoding", encoding)


def test_columns_and_the_order_of_dates_can_be_chosen(site):
    def load(text, *options, status=0):
        return site.cli("import", "-", *options, stdin=text, status=status).stderr

    table = "Report\nNote;When, local;serial\nAB12345678;01/02/2024 10:00;7\n"
    chosen = ["--column", "serial=note", "--column", "time=When, local"]
    assert "--column" in load(table, status=2)
    assert "--column value=Worth" in load(table, *chosen, "--column", "value=Worth", status=2)
    assert "--date-order" in load(table, *chosen, status=2)
    load(table, *chosen, "--date-order", "dmy")
    headless = "2024-03-01 10:00,AB12345679\n2024-03-02 10:00,AB12345670\n"
    load(headless, "--column", "time=1", "--column", "serial=2")

    rows = site.rows("lookup", "-", "--column", "serial=2", stdin=headless)
    rows += site.rows("lookup", "-", "--column", "serial=Note", stdin=table)
    assert [row["time"][:10] for row in rows] == ["2024-03-01", "2024-03-02", "2024-02-01"]
    assert "serial=Nr" in site.cli(
        "lookup", "-", "--column", "serial=Nr", stdin=table, status=2).stderr


def test_a_machines_file_is_a_list(site, tmp_path):
    fsn = tmp_path / "in.fsn"
    simulate(fsn, 50, "--format", "fsn")
    site.cli("import", fsn)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.write(fsn, "in.fsn")
    rows = site.rows("lookup", fsn)
    assert len(rows) >= 50 and "none" not in {row["match"] for row in rows}
    assert site.rows("lookup", tmp_path / "in.zip") == rows


def test_other_spreadsheets_say_what_to_save_as(site, tmp_path):
    (tmp_path / "old.xls").write_bytes(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1" + bytes(600))
    with zipfile.ZipFile(tmp_path / "open.ods", "w") as archive:
        archive.writestr("content.xml", "<a/>")
        archive.writestr("META-INF/manifest.xml", "<a/>")
    for name in "old.xls", "open.ods":
        for command in "import", "lookup":
            assert "save it as .xlsx" in site.cli(command, tmp_path / name, status=2).stderr


def test_what_we_write_is_text_in_a_spreadsheet_and_reads_back(site, tmp_path):
    site.cli("import", "-", stdin="serial,time,branch,id\nAB12345678,2024-05-01 10:30,东区,=1+1\n")
    site.cli("trace", "AB12345678", "--output", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert text[0] == "\ufeff"
    assert [(row["branch"], row["id"]) for row in csv_rows(text[1:])] == [("东区", "'=1+1")]

    site.cli("lookup", "-", "--output", tmp_path / "out.xlsx", stdin="AB12345678\n")
    cells = {cell.value: cell.data_type
             for cell in openpyxl.load_workbook(tmp_path / "out.xlsx")["Results"][2]}
    assert cells["东区"] == cells["=1+1"] == "s"
    site.cli("import", tmp_path / "out.csv", tmp_path / "out.xlsx")
    assert site.sightings() == 1


def save_long_book(path, count):
    """Each serial is a shared string, as Excel saves it. With no header, nothing is sent."""
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.xml", "<w><sheet name='S' id='a'/></w>")
        book.writestr("xl/_rels/workbook.xml.rels", "<r><r Id='a' Type='/worksheet' Target='s'/>"
                      "<r Id='b' Type='/sharedStrings' Target='t'/></r>")
        book.writestr("xl/t", "<t>%s</t>" % "".join(
            f"<si><t>AB{i:08}</t></si>" for i in range(count)))
        book.writestr("xl/s", "<s>%s</s>" % "".join(
            f"<row><c t='s'><v>{i}</v></c></row>" for i in range(count)))
    return path


@pytest.mark.skipif("asan" in str(BIN), reason="the sanitizer keeps freed memory")
def test_ten_times_the_workbook_takes_no_more_memory(site, tmp_path):
    def peak_kib(count):
        book = save_long_book(tmp_path / "long.xlsx", count)
        said = run("/usr/bin/time", "-f", "peak %M", BIN / "notetrail", "-c",
                   site.dir / "client.conf", "import", book, status=2).stderr
        assert "no header row" in said
        return int(re.search(r"peak (\d+)", said)[1])

    assert peak_kib(400_000) < peak_kib(40_000) + 2048
