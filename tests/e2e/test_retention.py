"""Retention, with the sink's clock moved by the library of tests/faults."""

import json
import subprocess
import sys

import pytest

from browser import Page
from harness import BIN, ROOT, Site, simulate, wait_until, write_captures

sys.path.insert(0, str(ROOT / "tools"))
from faultlib.disk import Disk  # noqa: E402

DAY = 86400
MAY = ["--from", "2024-05-02", "--to", "2024-05-02"]


class Bank:
    """A site whose sink has a clock of its own."""

    def __init__(self, folder, cluster=None):
        self.disk = Disk(folder / "disk")
        self.disk.knobs.sync_us = 0
        self.site = cluster.new_site(folder / "site") if cluster else Site(self.disk.files / "site")
        self.plain_config = (self.site.dir / "sink.conf").read_text()

    def start(self, days=None):
        setting = f"retention: {{ days = {days}; }};\n" if days else ""
        (self.site.dir / "sink.conf").write_text(self.plain_config + setting)
        return self.site.start_sink(env=self.disk.environment)

    def wait(self, days):
        self.disk.knobs.clock_step_seconds += int(days * DAY)

    def load(self, *records):
        self.site.cli("import", write_captures(self.site.dir / "captures.jsonl", records))

    def retention(self, action, query=""):
        status, body, _ = self.site.http(f"/v1/retention/{action}?{query}", b"")
        assert status == 200, body
        return json.loads(body)

    def kept(self, *serials):
        return [serial for serial in serials if self.site.rows("trace", serial)]


@pytest.fixture
def bank(request, tmp_path):
    on_hbase = getattr(request, "param", None) == "hbase"
    made = Bank(tmp_path, request.getfixturevalue("cluster") if on_hbase else None)
    yield made
    made.site.close()


def note(serial, device, time="2024-05-02T10:00:00", **fields):
    return {"serial": serial, "device": device, "time": f"{time}+08:00", "event": "withdrawal",
            "transaction": f"T-{device}", "currency": "CNY", "value": 100, **fields}


def dispute(site, serial, *options):
    answer = json.loads(site.cli("dispute", serial, *options, "--format", "json").stdout)
    return answer["verdict"], [reason["code"] for reason in answer["reasons"]]


def test_nothing_expires_by_default_and_a_preview_deletes_nothing(bank):
    site = bank.start()
    bank.load(note("AA11111111", "A"))
    assert bank.retention("preview", "days=2")["records"] == 0
    site.stop_sink()
    bank.wait(5)
    bank.start()
    assert "would delete 1 records" in site.cli("retention", "preview", "--days", 2).stderr
    assert "retention is off" in site.cli("retention", "run", status=2).stderr
    assert bank.kept("AA11111111")
    assert "Retention" not in site.cli("trace", "ZZ1", status=1).stderr


@pytest.mark.parametrize("bank", ["embedded", "hbase"], indirect=True)
def test_only_what_was_stored_long_ago_and_is_not_wanted_goes(bank, tmp_path):
    site = bank.start(days=2)
    site.deliver(simulate(tmp_path / "traffic.csv", 3000, "--devices", 5, "--days", 1),
                 simulate(tmp_path / "images.fsn", 200, "--format", "fsn", "--images"))
    site.cli("watchlists", "add", "stolen", "WW11111111", "WX00000001..WX00000009")
    bank.load(note("AA11111111", "A"), note("AB1111?111", "A", container="BOX"),
              note("FF11111111", "future", "2099-01-01T10:00:00"),
              note("WW1111?111", "W"), note("WX00000005", "X"),
              note("CC11111111", "C"), note("CC22222222", "C", "2024-05-02T15:00:00"),
              note("CC33333333", "C", "2024-05-09T10:00:00"), note("DD11111111", "D"),
              note("GG11111111", "G"))
    dispute(site, "DD11111111", "--device", "C", "--around", "2024-05-02 10:00")
    bank.wait(3)
    bank.load(note("NN11111111", "past", "2001-01-01T10:00:00"), note("GG22222222", "G"))
    preview = bank.retention("preview")
    done = bank.retention("run")
    assert done["records"] == preview["records"] > 3200 and done["spared_records"] == 5

    stay = ["WW11111111", "WX00000005", "CC11111111", "CC22222222", "DD11111111", "NN11111111",
            "GG11111111", "GG22222222"]
    assert bank.kept("AA11111111", "AB11111111", "FF11111111", "CC33333333", *stay) == stay
    assert site.sightings() == len(stay) - 1  # one is partly read
    assert site.rows("journal", "A", *MAY) == site.rows("container", "BOX") == []
    counted = site.rows("statistics", "--from", "2024-05-01", "--to", "2025-12-31",
                        "--per", "total")
    assert sum(row["notes"] for row in counted) == len(stay) - 1  # one is of 2001
    site.cli("verify")
    entries = [row for row in site.rows("audit-log") if row["route"] == "retention"]
    assert sum(json.loads(row["counts"])["records"] for row in entries) == done["records"]
    for question in (["trace", "AA11111111"], ["search", "--prefix", "AA111"], ["lookup", "-"]):
        assert "may have been deleted" in site.cli(*question, stdin="AA11111111", status=1).stderr

    site.agent("flush")
    site.cli("cases", "close", 1, "--result", "done")
    site.cli("watchlists", "delete", "stolen")
    bank.retention("run")
    assert bank.kept(*stay) == ["NN11111111", "GG11111111", "GG22222222"]
    assert site.sightings() == 3
    site.cli("verify")


def test_no_verdict_rests_on_expired_data_even_after_a_restore(bank, new_site, tmp_path):
    site = bank.start(days=2)
    bank.load(note("AA11111111", "A", "2024-05-02T09:59:59", amount=200))
    bank.wait(3)
    bank.load(note("BB22222222", "A", amount=100), note("BB33333333", "B", amount=100))
    assert bank.retention("run")["records"] == 1
    site.cli("backup", tmp_path / "backup")
    restored = new_site().start_sink()
    restored.cli("restore", tmp_path / "backup")

    for asked in (site, restored):
        def verdict(device):
            [withdrawal] = asked.rows("withdrawals", "--device", device, *MAY)
            return dispute(asked, "AA11111111", "--withdrawal", withdrawal["reference"],
                           "--dry-run")

        assert verdict("A") == ("cannot-tell", ["expired"])
        assert verdict("B") == ("not-paid-out", ["adds-up"])
        assert "expired" in dispute(asked, "AA11111111", "--device", "A", "--dry-run",
                                    "--around", "2024-05-02 09:00")[1]
        [day] = asked.rows("coverage", "--device", "A", *MAY)
        assert (day["state"], day["reason"]) == ("gap", "deleted by retention")
        assert "may have been deleted" in asked.cli("trace", "AA11111111", status=1).stderr


def test_a_restored_record_is_new_and_a_jump_of_the_clock_needs_a_word(bank, tmp_path):
    site = bank.start(days=2)
    bank.load(note("AA11111111", "A"))
    site.cli("backup", tmp_path / "backup")
    bank.wait(400)
    assert "--accept-clock" in site.cli("retention", "run", status=2).stderr
    site.stop_sink()
    bank.start(days=2)
    wait_until(lambda: "nothing is deleted" in site.log(), what="the warning")
    assert bank.kept("AA11111111")
    assert "deleted 1 records" in site.cli("retention", "run", "--accept-clock").stderr
    site.cli("restore", tmp_path / "backup")
    assert bank.retention("run")["records"] == 0 and bank.kept("AA11111111")


def test_undated_records_expire(bank, tmp_path):
    site = bank.start(days=2)
    path = simulate(tmp_path / "one.fsn", 1, "--format", "fsn")
    data = path.read_bytes()
    path.write_bytes(data[:32] + bytes(4) + data[36:])
    site.deliver(path)
    assert site.sightings() == 1 and bank.retention("run")["records"] == 0
    bank.wait(3)
    assert bank.retention("run")["records"] == 1 and site.sightings() == 0
    site.cli("verify")


def start_slow_pass(bank):
    """Returns once the pass has taken the notes, which it does before the journal."""
    bank.wait(3)
    bank.disk.knobs.sync_us = 30_000
    command = [BIN / "notetrail", "-c", bank.site.dir / "client.conf", "retention", "run"]
    running = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    wait_until(lambda: not bank.kept("AA11111111"), what="the removal")
    return running


@pytest.mark.parametrize("moment", ["notes", "journal"])
def test_a_kill_in_mid_pass_leaves_nothing_wrong(bank, tmp_path, moment):
    site = bank.start(days=2)
    site.deliver(simulate(tmp_path / "images.fsn", 500, "--format", "fsn", "--images"))
    bank.load(note("AA11111111", "A"))
    running = start_slow_pass(bank)
    if moment == "journal":
        wait_until(lambda: not site.rows("journal", "A", *MAY), what="the journal's removal")
    site.sink.kill()
    site.sink.wait(timeout=30)
    assert running.wait(timeout=60) == 2
    bank.disk.knobs.sync_us = 0
    bank.wait(0.001)  # past the dead sink's lease

    bank.start()
    wait_until(lambda: site.cli("verify", status=None).returncode == 0, what="a sound store")
    assert bool(bank.kept("AA11111111")) == bool(site.rows("journal", "A", *MAY))
    site.stop_sink()
    bank.start(days=2)
    bank.retention("run")
    assert site.sightings() == 0
    assert "0 journal chunks and 0 cells" in site.cli("verify").stderr


def test_what_arrives_during_a_pass_stays_whole(bank):
    site = bank.start(days=2)
    old = [note("AA11111111", "A"), note("BB11111111", "B"), note("CC11111111", "C")]
    bank.load(*old)
    running = start_slow_pass(bank)
    bank.load(old[0], note("BB22222222", "B"))
    assert running.wait(timeout=60) == 0
    assert bank.kept("AA11111111", "BB22222222", "CC11111111") == ["AA11111111", "BB22222222"]
    assert site.rows("transaction", "T-B")
    site.cli("verify")


def test_the_page_says_that_data_may_have_been_deleted(bank, chromium):
    site = bank.start(days=2)
    bank.load(note("AA11111111", "A"))
    bank.wait(3)
    bank.retention("run")
    page = Page(chromium[0], site, chromium[1]).log_in("teller")
    page.open("trace?serial=AA11111111")
    page.see("may have been deleted")
    page.click("中文")
    page.see("可能已因超过保存期限而删除")
    page.click("English")
    page.driver.get("about:blank")
    assert page.faults() == []
