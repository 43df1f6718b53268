"""From a machine's file to an answer, on both stores and with both key schemes."""

import csv
import itertools
import random
import shutil

import pytest

import model
from harness import SAMPLES, csv_rows, memory_mb, run, simulate


def assert_resubmitting_changes_nothing(site, files, serials, folder):
    before = site.lookup(serials), site.sightings()
    renamed = [shutil.copy(file, folder / f"copy{i}.dat") for i, file in enumerate(files)]
    site.deliver(*files, *renamed)
    site.remove_spool()
    site.deliver(*reversed(renamed))
    site.cli("import", *files)
    assert (site.lookup(serials), site.sightings()) == before


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the real machines' files are not here")
def test_real_machines_files(any_site, tmp_path):
    files = sorted((SAMPLES / "fsn").iterdir())
    any_site.deliver(*files)
    records = csv_rows((SAMPLES / "expected.csv").read_text())
    readable = [record for record in records if "?" not in record["serial"]]
    serials = sorted({record["serial"] for record in readable})

    def expected(record):
        time = record["local_time"].replace(" ", "T") + "+08:00"
        time = "undated" if "-00-" in time else time
        return record["serial"], time, record["machine"], record["currency"], int(record["value"])

    def found(row):
        time = "undated" if "no valid date" in (row["remark"] or "") else row["time"]
        return row["serial"], time, row["device"], row["currency"], row["value"]

    assert sorted(map(found, any_site.lookup(serials))) == sorted(map(expected, readable))
    traced = any_site.rows("trace", "X2H5150633")
    assert [row["serial"] for row in traced if row["match"] == "possible"] == ["???5150633"]
    assert_resubmitting_changes_nothing(any_site, files, serials, tmp_path)


def test_simulated_machines_files(any_site, tmp_path):
    table = simulate(tmp_path / "all.csv", 3000, "--devices", 1)
    files = [simulate(tmp_path / f"{layout}{len(images)}.fsn", 3000, "--devices", 1,
                      "--format", layout, *images)
             for layout in ("fsn", "fsn2018") for images in ([], ["--images"])]
    any_site.deliver(*files)

    counts = {serial: len(seen) for serial, seen in model.sightings_by_serial(table).items()
              if "?" not in serial}
    rows = any_site.lookup(counts)
    assert {serial: len(list(group))
            for serial, group in itertools.groupby(row["serial"] for row in rows)} == counts
    assert {row["match"] for row in rows} == {"exact"}
    assert_resubmitting_changes_nothing(any_site, files, counts, tmp_path)


def test_consecutive_serials_spread_evenly(any_site, tmp_path):
    before = [0] * len(any_site.rows("regions"))
    for shape in ("FA{:08}", "MB{:08}C"):
        path = tmp_path / "run.csv"
        path.write_text("serial,time\n" + "".join(
            shape.format(31415926 + i) + ",2024-05-01 10:00:00\n" for i in range(100_000)))
        any_site.deliver(path)
        after = [region["sightings"] for region in any_site.rows("regions")]
        added = [now - then for now, then in zip(after, before, strict=True)]
        assert len(added) >= 16 and sum(added) == 100_000
        assert max(added) <= 1.1 * sum(added) / len(added)
        before = after


def test_trace_agrees_with_the_model(any_site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 20_000, "--examples", tmp_path / "examples")
    any_site.deliver(traffic)
    seen = model.sightings_by_serial(traffic)
    examples = [line.split('"')[7] for line in (tmp_path / "examples").read_text().splitlines()]
    plain = [serial for serial in seen if "?" not in serial]

    kinds = set()
    for serial in examples[:20] + random.Random(1).sample(plain, 10):
        expected = []
        for other, sightings in seen.items():
            if other == serial:
                expected += [("exact", sighting) for sighting in sightings]
            elif 1 <= other.count("?") <= 3 and model.fits(other, serial):
                expected += [("possible", sighting) for sighting in sightings]
            elif "?" not in other and model.differences(other, serial) == 1:
                expected += [("near", sighting) for sighting in sightings]
        rows = any_site.rows("trace", serial.lower(), "--near")
        assert sorted((row["match"], model.describe(row)) for row in rows) == sorted(expected)
        order = [["exact", "possible", "near"].index(row["match"]) for row in rows]
        assert order == sorted(order)
        kinds |= {row["match"] for row in rows}
    assert kinds == {"exact", "possible", "near"}


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    traffic = simulate(tmp_path_factory.mktemp("million") / "traffic.csv", 1_000_000)
    return traffic, model.sightings_by_serial(traffic)


@pytest.mark.parametrize("any_site", ["embedded-reversed", "hbase-salted"], indirect=True)
def test_a_million_notes_agree_with_the_model(any_site, million, tmp_path):
    traffic, seen = million
    any_site.deliver(traffic)

    listed = [serial for serial in seen if "?" not in serial] + [f"ZZ{i:07}" for i in range(50_000)]
    random.Random(2).shuffle(listed)
    (tmp_path / "list").write_text("\n".join(listed))
    output = any_site.cli("lookup", tmp_path / "list", "--format", "csv").stdout
    groups = itertools.groupby(csv.DictReader(output.splitlines()), lambda row: row["serial"])
    for serial, (answered, group) in zip(listed, groups, strict=True):
        rows = list(group)
        assert answered == serial
        if serial in seen:
            assert sorted(map(model.describe, rows)) == sorted(seen[serial])
            times = [row["time"] for row in rows]
            assert times == sorted(times, reverse=True)
        else:
            assert [row["match"] for row in rows] == ["none"]


@pytest.mark.parametrize("any_site", ["embedded-salted", "hbase-reversed"], indirect=True)
def test_the_sinks_memory_stays_flat(any_site, tmp_path):
    """The first rounds fill buffers that have a fixed size. After them, nothing may grow."""
    sizes_mb = []
    for seed in range(6):
        run("notetrail-simulate", "--notes", 500_000, "--seed", seed, "--output", tmp_path / "in")
        any_site.deliver(tmp_path / "in")
        sizes_mb.append(memory_mb(any_site.sink))
    assert max(sizes_mb[3:]) < max(sizes_mb[:3]) + 48, sizes_mb
