"""The benchmark's frame and its check of answers. Nothing here asserts a speed."""

import pytest

from benchlib import commands, embedded, growth
from benchlib.embedded.answers import Answers
from benchlib.report import Figures, Target
from harness import free_ports


@pytest.fixture(autouse=True)
def without_waiting_for_other_tests_files(monkeypatch):
    monkeypatch.setattr("os.sync", lambda: None)


def run_suite(suite, tmp_path, *arguments):
    folder = tmp_path / "suite"
    folder.mkdir()
    return suite.run(commands.parse([*arguments, "--port", str(free_ports())]), folder)


def test_sqlite_gives_our_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded.rounds, "TRACES", 20)
    text = run_suite(embedded, tmp_path, "--notes", "20000", "--rounds", "1", "--peer", "sqlite")
    assert "| Job | notetrail | SQLite | Ratio | Target | Result |" in text
    compared = text.partition(" rows of the peers' answers")[0].split()[-1]
    assert int(compared.replace(",", "")) > 2000


def test_growth_reports_each_step(tmp_path, monkeypatch):
    monkeypatch.setattr(growth, "STEPS", 2)
    monkeypatch.setattr(growth, "TRACES", 20)
    text = run_suite(growth, tmp_path, "--notes", "10000")
    assert "\n| 5,000 | " in text and "\n| 10,000 | " in text


@pytest.mark.parametrize("lines, fault", [
    ([("A", 1), ("C", 2), ("B", 2)], None),
    ([("A", 1), ("B", 2)], "differ"),
    ([("A", 1), ("B", 2), ("B", 2)], "differ"),
    ([("B", 2), ("C", 2), ("A", 1)], "order"),
])
def test_a_wrong_answer_is_noticed(tmp_path, lines, fault):
    def check(system, rows):
        path = tmp_path / system
        path.write_text("serial,line\n" + "".join(f"{a}{',' * 19}{b}\n" for a, b in rows))
        answers.check_lookup("list", system, path)

    answers = Answers()
    check("ours", [("A", 1), ("B", 2), ("C", 2)])
    check("peer", lines)
    assert [fault in text for text in answers.faults] == ([True] if fault else [])


def test_verdicts_follow_from_medians():
    figures = Figures()
    for system, values in {"notetrail": [1, 6, 9], "slow": [2], "quick": [4]}.items():
        for value in values:
            figures.add("job", value, system)
    rows = figures.comparison([
        Target("job", 2), Target("job", 2, "slow"), Target("job", 1, lower_is_better=True),
        Target("job", 1, "absent")]).splitlines()[2:]
    assert [row.removeprefix("| job | 6 (1 to 9) | 2 | 4 | ") for row in rows] == [
        "1.5x quick | 2x the best peer | **missed** |",
        "3x slow | 2x slow | met |",
        "0.333x slow | 1x the best peer | **missed** |",
        " | 1x absent | not measured |"]
