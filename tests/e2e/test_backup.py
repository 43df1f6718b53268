"""Backup, restore and verify."""

import shutil
import stat
import threading

import pytest

from harness import simulate, write_captures


def serials_of(path):
    return sorted({line.split(",")[0] for line in path.read_text().splitlines()[1:]} - {""})


def content(site, serials):
    return sorted(map(str, site.lookup(serials))), site.sightings()


def test_a_backup_moves_to_any_store_and_key_scheme(site, any_site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 30_000)
    with_images = simulate(tmp_path / "images.fsn", 3000, "--format", "fsn", "--images")
    site.deliver(traffic, with_images)
    site.cli("import", traffic)
    site.cli("backup", tmp_path / "backup")
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600

    serials = serials_of(traffic)
    for _ in range(2):
        any_site.cli("restore", tmp_path / "backup")
        assert content(any_site, serials) == content(site, serials)
    assert any_site.cli("verify").stderr == site.cli("verify").stderr
    any_site.deliver(write_captures(tmp_path / "new", [{"serial": "A1", "time": 1714557600}]))


def test_agents_heal_a_store_restored_from_a_backup_taken_under_load(site, tmp_path):
    files = [simulate(tmp_path / f"{seed}.csv", 20_000, "--seed", seed) for seed in range(6)]
    site.deliver(files[0])
    load = threading.Thread(target=lambda: [site.deliver(file) for file in files[1:]])
    load.start()
    site.cli("backup", tmp_path / "backup")
    site.cli("verify")
    load.join(timeout=120)
    expected = site.sightings()

    site.stop_sink()
    shutil.rmtree(site.dir / "store")
    site.start_sink().cli("restore", tmp_path / "backup")
    assert 0 < site.sightings() < expected
    site.agent("flush")
    assert site.sightings() == expected
    site.cli("verify")


@pytest.mark.parametrize("spoil, words", [
    (lambda data: data[:-1], "cut short"),
    (lambda data: data[:-36], "cut short"),
    (lambda data: data + b"x", "damaged"),
    (lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:], "damaged"),
    (lambda data: b"serial,time\n" * 9, "not a notetrail backup"),
])
def test_a_spoilt_backup_is_refused_and_vouches_for_nothing(site, new_site, tmp_path, spoil, words):
    site.deliver(simulate(tmp_path / "traffic.csv", 1000))
    site.cli("backup", tmp_path / "backup")
    (tmp_path / "backup").write_bytes(spoil((tmp_path / "backup").read_bytes()))
    target = new_site().start_sink()
    assert words in target.cli("restore", tmp_path / "backup", status=2).stderr
    assert not any(row["last_report"] for row in target.rows("devices"))


def test_a_failed_backup_leaves_the_last_one(site, tmp_path):
    (tmp_path / "out").mkdir()
    site.cli("backup", tmp_path / "out/backup")
    before = (tmp_path / "out/backup").read_bytes()
    site.stop_sink()
    site.cli("backup", tmp_path / "out/backup", status=2)
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [before]
