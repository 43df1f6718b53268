"""Archives, parcels, file names and ATM formats going in, and FSN coming out."""

import base64
import io
import json
import struct
import subprocess
import zipfile

import pytest

from harness import BIN, SAMPLES, write_captures

TIME = "2021-02-24T13:13:00+08:00"
CARD = "6222021234567890"
RECORD_BYTES = 1644


def units(text, count):
    return text.encode("utf-16-le").ljust(2 * count, b"\0")


def fsn(serials):
    head = struct.pack("<10HI4H", 20, 10, 7, 26, 0, 1, 0x2E, *b"SNo", len(serials), 0, 1, 2, 3)
    return head + b"".join(
        struct.pack("<6H", 0x5258, 0x69A0 + 32 * (number % 40), 1, 0x5555, number, 0x8005)
        + units("CNY", 4) + struct.pack("<3H", 3, 100, 12) + units(serial + "  ", 12)
        + units("M1", 24) + b"\x5d\x21" + serial.encode().ljust(1544, b"\x3c")
        for number, serial in enumerate(serials))


def records(data):
    assert len(data) == 32 + RECORD_BYTES * struct.unpack_from("<I", data, 20)[0]
    return sorted(data[at:at + RECORD_BYTES] for at in range(32, len(data), RECORD_BYTES))


def archive(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        for name, content in members.items():
            opened.writestr(name, content)
    return out.getvalue()


def load(site, name, content):
    (site.dir / name).write_bytes(content)
    return site.cli("import", site.dir / name, status=None)


def export(site, *command):
    result = site.cli(*command, "--format", "fsn", "--output", site.dir / "out.fsn")
    return records((site.dir / "out.fsn").read_bytes()), result.stderr


def test_a_name_gives_context_but_no_identity_and_is_masked(site):
    name = f"CNY15_20210224131300_00012345AD_00000007_QK_{CARD}_张三.FSN"
    load(site, "plain.fsn", fsn(["AB00000001"]))
    said = load(site, name, fsn(["AB00000001"]) + b"cut").stderr
    said += load(site, "a.zip", archive({name: f"boun_no={CARD}\nname=张三\n"})).stderr
    assert "cut short" in said and "not an FSN file" in said
    assert CARD not in said and "张" not in said
    [row] = site.rows("trace", "AB00000001")
    assert (row["event"], row["branch"], row["account"]) == ("withdrawal", "00012345", "****7890")

    load(site, name, f"serial,time,event,branch\nC1,{TIME},count,own\nC2,{TIME},,\n".encode())
    assert [(row["event"], row["branch"]) for row in site.lookup(["C1", "C2"])] == [
        ("count", "own"), ("withdrawal", "00012345")]


def test_a_nested_parcel_is_found_by_bundle_and_bag_and_folds_with_its_files(site):
    twice = fsn(["AB00000001"] + [f"AB1000{n:04}" for n in range(39)] + ["AB00000001"])
    parcel = archive({"1_K7.FSN": twice, "1_K8.FSN": fsn(["AB00000002"]), "x.png": b"\x89PNG\0",
                      "p.GZH": "20210224131300:BANK:B9:1:003:T:1:BAG1:CNY:0\r\n"})
    said = load(site, "outer.zip", archive({"bad.zip": parcel[:90], "p.zip": parcel})).stderr
    assert "outer.zip/bad.zip" in said and "p.zip/x.png" in said and "counts 3 FSN files" in said
    load(site, "loose.fsn", twice)
    assert len(site.rows("trace", "AB00000001")) == 2
    assert len(site.rows("container", "K7")) == 41
    assert {row["container"] for row in site.rows("transaction", "BAG1")} == {"K7", "K8"}


def test_a_member_takes_the_encoding_and_the_archives_name(site):
    table = f"冠字号码,交易时间\nAB1,{TIME}\n".encode("gb18030")
    path = site.dir / "CNY13_K_20210224131300_B1_CR_M_0_CK_T77.zip"
    path.write_bytes(archive({"a.csv": table, "b.fsn": fsn(["AB2"])}))
    site.cli("import", "--encoding", "gb18030", path)
    assert {(row["serial"], row["event"]) for row in site.rows("transaction", "T77")} == {
        ("AB1", "deposit"), ("AB2", "deposit")}


def test_a_member_with_a_wrong_checksum_gives_nothing(site):
    good, bad = fsn(["AB00000001"]), fsn(["AB00000002"])
    data = archive({"bad.fsn": bad, "good.fsn": good})
    checksum = struct.pack("<I", zipfile.crc32(bad))
    assert "bad.fsn: cannot unpack" in load(site, "a.zip", data.replace(checksum, b"1234")).stderr
    assert [row["serial"] for row in site.rows("search", "--prefix", "AB")] == ["AB00000001"]


def test_archives_past_a_limit_are_refused(site):
    deep = fsn(["AB00000001"])
    for _ in range(5):
        deep = archive({"a.zip": deep})
    bomb = archive({"a.zip": archive({"zeros": bytes(60 << 20)})})
    for content, cause in [(deep, "nested deeper"), (bomb, "expands past"),
                           (archive({str(n): "" for n in range(20001)}), "20000 members"),
                           (archive({f"{n:060000}": "" for n in range(80)}), "20000 members")]:
        result = load(site, "a.zip", content)
        assert result.returncode == 2 and cause in result.stderr


def test_ten_times_the_archive_takes_no_more_memory(site):
    def peak_kb(members):
        member = fsn([f"AB{members:04}{n:04}" for n in range(1000)])
        (site.dir / "a.zip").write_bytes(archive({f"{n}.fsn": member for n in range(members)}))
        # The peak of a forked child starts at its parent's, so a small parent measures it.
        result = subprocess.run(
            ["/usr/bin/python3", "-Sc", "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, "
             "sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)", BIN / "notetrail-agent", "-c",
             site.dir / "agent.conf", "submit", site.dir / "a.zip"],
            capture_output=True, check=True, text=True, timeout=120)
        assert str(members * 1000) in result.stderr.replace(",", "")
        return int(result.stdout.split()[-1])

    if b"__asan_init" in (BIN / "notetrail-agent").read_bytes():
        pytest.skip("the sanitizer keeps freed memory")
    small, large = peak_kb(5), peak_kb(50)
    assert large < small + 8 * 1024


def test_an_item_list_keeps_its_image_and_its_transactions_apart(site):
    image = b"\xff\xd8\xff\xe0 a picture"
    item = {"noteType": "type20USD1", "level": "fit", "serialNumber": "AB12345678C",
            "image": base64.b64encode(image).decode()}
    for number in ["1", "2", "2"]:
        message = {"id": number, "payload": {"itemsList": [item]}}
        assert load(site, "items.json", json.dumps(message, indent=1).encode()).returncode == 0
    assert len(export(site, "trace", "AB12345678C")[0]) == 2
    site.cli("image", "AB12345678C", "--output", site.dir / "out.jpg")
    assert (site.dir / "out.jpg").read_bytes() == image


def test_generated_fsn_comes_out_byte_for_byte_over_several_pages(site):
    data = fsn([f"AB{n % 9000:08}" for n in range(10300)])
    load(site, "in.fsn", data)
    assert export(site, "journal", "M1")[0] == records(data)
    assert export(site, "search", "--prefix", "AB")[0] == records(data)
    assert export(site, "trace", "AB00000007")[0] == [
        record for record in records(data) if b"AB00000007" in record]
    assert records(site.http("/v1/search?prefix=AB&format=fsn")[1]) == records(data)


@pytest.mark.skipif(not SAMPLES.exists(), reason="the real machines' samples are absent")
def test_real_fsn_comes_out_byte_for_byte(site):
    files = [path for path in (SAMPLES / "fsn").iterdir() if path.stat().st_size]
    site.cli("import", *files)
    expected = sorted(record for path in files for record in records(path.read_bytes()))
    assert export(site, "events", "--notes")[0] == expected


def test_what_fsn_cannot_hold_is_counted_and_named(site):
    notes = [{"serial": "аБ1234567"}, {"serial": "AB12345678901"}, {"event": "status"},
             {"serial": "AB1", "value": 100000, "verdict": "counterfeit"}]
    site.cli("import", write_captures(site.dir / "in.jsonl",
                                      [{"time": TIME, "device": "D", **note} for note in notes]))
    written, said = export(site, "journal", "D")
    assert len(written) == 1
    for part in ["аБ1234567", "AB12345678901", "1 of 4", "1 left out: status", "above 65535",
                 "written as suspect"]:
        assert part in said
    assert "needs --output" in site.cli("journal", "D", "--format", "fsn", status=2).stderr
    site.cli("journal", "D", "--events", "--format", "fsn", "--output", site.dir / "e", status=2)
    assert not list(site.dir.glob("e*"))
