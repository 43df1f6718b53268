"""A branch's agent with several inboxes, behind a real FTP server."""

import ftplib
import io
import json
import re
import subprocess
import sys
import tempfile
import time

import pytest

from harness import run, stop, wait_until

JUNK = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
CARD = "6222021234567890123"


def configure(site, text):
    with open(site.dir / "agent.conf", "a", encoding="utf-8") as config:
        config.write(f"heartbeat_seconds = 1;\n{text}\n")


def table(*numbers, hour=10):
    rows = "".join(f"2024-05-01 {hour}:00:00,OWN-ID,AB{number:08}\n" for number in numbers)
    return f"time,device,serial\n{rows}".encode()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def status(site):
    return json.loads(site.agent("status", "--format", "json").stdout)


def complete_hour(site, device):
    rows = [row for row in site.rows("devices") if row["device"] == device]
    through = rows and rows[0]["complete_through"]
    return int(through[11:13]) if through else None


@pytest.fixture
def ftp(tmp_path):
    put(tmp_path / "ftp" / ".keep", b"")
    log = tmp_path / "ftp.log"
    with open(log, "wb") as output:
        server = subprocess.Popen([sys.executable, "-m", "pyftpdlib", "-i", "127.0.0.1", "-p", "0",
                                   "-w", "-d", tmp_path / "ftp"], stderr=output)
    try:
        port = wait_until(lambda: re.search(r"127\.0\.0\.1:(\d+)", log.read_text()))[1]
        with ftplib.FTP(timeout=30) as client:
            client.connect("127.0.0.1", int(port))
            client.login()
            client.voidcmd("TYPE I")
            yield client
    finally:
        stop(server)


def test_slow_resumed_and_renamed_uploads_arrive_once_under_their_folders_rules(site, ftp):
    configure(site, """inboxes = ({ path = "../ftp"; branch = "North"; folders = (
        { path = "*/counter"; device = "C-1"; event = "sort"; },
        { path = "*/atm"; device = "A-1"; time_zone = "+09:00"; }); });""")
    site.start_agent()
    for folder in ("20240501", "20240501/Counter", "20240501/atm"):
        ftp.mkd(folder)
    ftp.storbinary("STOR 20240501/atm/c.csv.part", io.BytesIO(table(5)))
    resumed = table(3, 4)
    ftp.storbinary("STOR 20240501/atm/b.csv", io.BytesIO(resumed[:-3]))
    slow = table(1, 2)
    with ftp.transfercmd("STOR 20240501/Counter/a.csv") as data:
        for at in range(0, len(slow), 9):
            data.sendall(slow[at:at + 9])
            time.sleep(0.05)
    ftp.voidresp()
    wait_until(lambda: site.sightings() >= 3)
    assert site.sightings() == 3 and status(site)["unfinished_files"] == 1

    ftp.storbinary("STOR 20240501/atm/b.csv", io.BytesIO(resumed[-3:]), rest=len(resumed) - 3)
    ftp.rename("20240501/Counter/a.csv", "20240501/Counter/a-done.csv")
    ftp.rename("20240501/atm/c.csv.part", "20240501/atm/c.csv")
    wait_until(lambda: site.sightings() >= 5)
    rows = site.lookup(f"AB{number:08}" for number in range(1, 6))
    assert [(row["device"], row["event"], row["branch"], row["time"]) for row in rows] == (
        2 * [("C-1", "sort", "North", "2024-05-01T10:00:00+08:00")] +
        3 * [("A-1", "count", "North", "2024-05-01T10:00:00+09:00")])
    assert site.sightings() == 5


def test_a_bad_file_holds_back_only_its_own_device_and_shows_no_customer(site):
    configure(site, """settle_seconds = 1; name_patterns = ["^for-(?<customer>[a-z]+)"];
        inboxes = ({ path = "share"; read_only = true; device = "A"; ignore = ["*.log"]; },
                   { path = "drop"; folders = ({ path = "b"; device = "B"; },
                                               { path = "c"; device = "C"; }); });
        device = "OTHER";""")
    share, drop = site.dir / "share", site.dir / "drop"
    for number, folder in enumerate((share, drop / "b", drop / "c")):
        put(folder / "good.csv", table(number))
    put(share / "upload.LOG", JUNK)
    bad = [share / f"x_{CARD}_张三.fsn", drop / "b" / "for-zhangsan.fsn"]
    for path in bad:
        put(path, JUNK)
    before = {path: path.stat().st_ctime_ns for path in [share, *share.rglob("*")]}
    site.start_agent()
    wait_until(lambda: status(site)["refused_files"] == 2 and complete_hour(site, "C") == 10)
    assert complete_hour(site, "A") is None and complete_hour(site, "B") is None
    assert before == {path: path.stat().st_ctime_ns for path in [share, *share.rglob("*")]}
    moved = drop / "refused" / "b" / bad[1].name
    assert moved.read_bytes() == JUNK and not bad[1].exists()

    [reason] = (site.dir / "reasons").iterdir()
    assert b"0123" in reason.read_bytes()
    shown = [reason, moved.with_suffix(".fsn.reason"), *site.dir.glob("spool.db*"),
             site.dir / "notetrail-agent.log"]
    for text in [reason.name.encode(), *(path.read_bytes() for path in shown)]:
        assert not any(secret.encode() in text for secret in (CARD, "张三", "zhangsan"))

    bad[0].unlink()
    moved.unlink()
    wait_until(lambda: complete_hour(site, "A") == complete_hour(site, "B") == 10)


def test_a_missing_or_empty_share_is_an_error_that_holds_coverage(site):
    configure(site, 'inboxes = ({ path = "share"; read_only = true; });')
    put(site.inbox / "a.csv", table(1))
    site.start_agent()
    wait_until(lambda: "No such file" in (status(site)["intake_error"] or ""))
    (site.dir / "share").mkdir()
    wait_until(lambda: "not mounted" in status(site)["intake_error"])
    site.agent("flush")
    assert site.sightings() == 1 and complete_hour(site, "OWN-ID") is None
    put(site.dir / "share" / "b.csv", table(2, hour=11))
    wait_until(lambda: complete_hour(site, "OWN-ID") == 11 and not status(site)["intake_error"])


def test_a_plain_inbox_that_turns_into_an_empty_mount_point_is_an_error(site):
    site.inbox.rename(site.dir / "mount-point")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as share:
        if len(set(run("/usr/bin/stat", "-fc%t", share, site.dir).stdout.split())) == 1:
            pytest.skip("there is no second kind of file system")
        site.inbox.symlink_to(share)
        put(site.inbox / "a.csv", table(1))
        agent = site.start_agent()
        wait_until(lambda: complete_hour(site, "OWN-ID"))
        assert stop(agent) == 0
    site.inbox.unlink()
    site.start_agent()
    wait_until(lambda: "not mounted" in (status(site)["intake_error"] or ""))


def test_top_level_settings_apply_to_submit(site):
    configure(site, 'device = "D-1"; branch = "South"; event = "deposit"; encoding = "GB18030";'
                    'columns = ["serial=甲", "time=乙"]; date_order = "dmy";')
    put(site.dir / "in.csv", "甲,乙\nAB00000001,01/05/2024 10:00:00\n".encode("gb18030"))
    site.deliver(site.dir / "in.csv")
    [row] = site.lookup(["AB00000001"])
    assert (row["device"], row["branch"], row["event"]) == ("D-1", "South", "deposit")
    assert row["time"] == "2024-05-01T10:00:00+08:00"


def test_mistakes_in_the_inboxes_are_named(new_site):
    site = new_site()
    original = (site.dir / "agent.conf").read_text()
    for setting, message in [
        ('({ path = "a"; folders = ({ path = "b"; devise = "x"; }); })', "devise"),
        ('({ path = "inbox/a"; })', "overlaps"),
        ('({ device = "x"; })', "path: this key is required"),
        ('["a"]', "expected a list of groups"),
        ('({ path = "a"; folders = ({ path = "../b"; }); })', "inside the folder"),
        ('({ path = "a"; name_patterns = ["("]; })', "name_patterns"),
        ('({ path = "a"; encoding = "nonsense"; })', "encoding"),
        ('({ path = "a"; event = "theft"; })', "is not one of"),
    ]:
        (site.dir / "agent.conf").write_text(f"{original}inboxes = {setting};\n")
        assert message in site.agent("status", status=2).stderr
