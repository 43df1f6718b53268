"""Withdrawals, the dispute check, and cases."""

import base64
import collections
import concurrent.futures
import functools
import json
import random
import shutil
import sqlite3

from harness import csv_rows, simulate, write_captures

STRANGER = "ZY98765432"
OWN = ["AB11111111", "CD22222222", "EF33333333"]
DAY = ["--from", "2024-05-02", "--to", "2024-05-02"]


def note(serial, device, time="10:00:00", day=2, **fields):
    return {"serial": serial, "device": device, "time": f"2024-05-{day:02}T{time}+08:00",
            "event": "withdrawal", "transaction": f"T-{device}", "currency": "CNY", "value": 100,
            "amount": 300, "account": "6222020000001234", **fields}


def payout(device, serials=OWN, **fields):
    return [note(serial, device, **fields) for serial in serials]


def deliver(site, records):
    site.deliver(write_captures(site.dir / "captures", records))


def dispute(site, serial, *options):
    return json.loads(site.cli("dispute", serial, *options, "--format", "json").stdout)


def verdict(site, serial, device, *options):
    """The verdict on the device's first withdrawal of the day, and then its reasons."""
    reference = site.rows("withdrawals", "--device", device, *DAY)[0]["reference"]
    answer = dispute(site, serial, "--withdrawal", reference, "--dry-run", *options)
    return " ".join([answer["verdict"], *(reason["code"] for reason in answer["reasons"])])


@functools.cache
def distance(one, other):
    if not one or not other:
        return len(one + other)
    if other[0] in ("?", one[0]):
        return distance(one[1:], other[1:])
    return 1 + min(distance(one[1:], other[1:]), distance(one[1:], other), distance(one, other[1:]))


def model_verdict(serial, rows):
    paid = [row for row in rows if not row["outcome"]]
    serials = [row["serial"] for row in paid]
    if serial in serials:
        return "paid-out"
    if any(distance(serial, read) <= (2 if read.count("?") <= 3 else 0) for read in serials):
        return "possibly"
    adds_up = sum(int(row["value"]) for row in paid) == int(rows[0]["amount"])
    is_clean = "?" not in "".join(serials) and len(set(serials)) == len(serials)
    return "not-paid-out" if adds_up and is_clean else "cannot-tell"


def test_withdrawals_and_verdicts_equal_the_model(any_site, tmp_path):
    traffic = simulate(tmp_path / "traffic.csv", 4000, "--devices", 7, "--days", 2)
    any_site.deliver(traffic)
    model = collections.defaultdict(list)
    for row in csv_rows(traffic.read_text()):
        if row["event"] == "withdrawal":
            model[row["transaction"]].append(row)
    listed = any_site.rows("withdrawals", "--branch", "BR-001", "--from", "2025-06-28",
                           "--to", "2025-06-30")
    listed = [row for row in listed if row["direction"] == "out"]
    sizes = sorted((row["transaction"], row["notes"] + row["kept_back"]) for row in listed)
    assert sizes == sorted((transaction, len(rows)) for transaction, rows in model.items())

    chance, seen = random.Random(1), set()
    for row in sorted(listed, key=lambda row: (not row["unread"], row["notes"]))[:14]:
        rows = model[row["transaction"]]
        own = chance.choice(rows)["serial"].replace("?", "0")
        for serial in own, own[:4] + "XX" + own[6:], STRANGER:
            path = f"/v1/dispute?serial={serial}&withdrawal={row['reference']}"
            answer = json.loads(any_site.http(path)[1])
            assert answer["verdict"] == model_verdict(serial, rows), answer
            seen.add(answer["verdict"])
    assert len(seen) == 4

    for number in 1, 2:
        assert dispute(any_site, own, "--withdrawal", row["reference"])["case"] == number
    any_site.cli("cases", "close", 1, "--result", "refunded")
    any_site.cli("backup", tmp_path / "backup")
    any_site.cli("restore", tmp_path / "backup")
    assert [(case["number"], case["status"]) for case in any_site.rows("cases")] == [
        (2, "open"), (1, "closed")]


def test_not_paid_out_needs_a_whole_and_fully_read_withdrawal(site):
    unbooked, bare = {"amount": None}, {"amount": None, "transaction": None, "account": None}
    situations = {
        "whole": (payout("whole"), "not-paid-out adds-up"),
        "hour": (payout("hour", OWN[:2], time="09:59:59") + payout("hour", OWN[2:]),
                 "not-paid-out adds-up"),
        "short": (payout("short", OWN[:2]), "cannot-tell shortfall"),
        "twice": (payout("twice", OWN[:2] + OWN[:1]), "cannot-tell shortfall"),
        "reused": (payout("reused", OWN[:2]) + payout("reused", OWN[2:], time="13:00:00"),
                   "cannot-tell shortfall"),
        "mixed": (payout("mixed", OWN[:2]) + payout("mixed", OWN[2:], amount=100),
                  "cannot-tell data-missing"),
        "smudged": (payout("smudged", OWN[:2] + ["EF3333333?"]), "cannot-tell not-fully-read"),
        "blank": (payout("blank", OWN[:2] + ["?" * 10]), "cannot-tell not-fully-read"),
        "heavy": (payout("heavy", OWN[:2] + ["????????32"]), "possibly similar"),
        "dropped": (payout("dropped", OWN[:2] + ["ZY9876432"]), "possibly similar"),
        "tails": (payout("tails", ["111111", "222222", "765432"]), "cannot-tell other-length"),
        "unbooked": (payout("unbooked", **unbooked), "cannot-tell data-missing"),
        "counted": (payout("counted", event="count"), "cannot-tell no-direction"),
        "run": (payout("run", **bare) + [note("ZY987654XX", "run", "10:03:00", **bare)],
                "cannot-tell data-missing related-match"),
        "jump": (payout("jump") + [note("ZY98??????", "jump", day=20)],
                 "cannot-tell related-match"),
    }
    deliver(site, [record for records, _ in situations.values() for record in records])
    assert {device: verdict(site, STRANGER, device) for device in situations} == {
        device: expected for device, (_, expected) in situations.items()}

    kept = "GH44444444"
    deliver(site, payout("kept") + [note(kept, "kept", outcome="rejected"),
                                    note(OWN[0], "kept", outcome="retracted")])
    assert verdict(site, kept, "kept") == "not-paid-out adds-up kept-back"
    assert verdict(site, OWN[0], "kept").startswith("possibly also-kept-back")
    assert verdict(site, "ab 1111 1111", "whole") == "paid-out in-withdrawal"
    assert verdict(site, OWN[0], "whole", "--value", 50) == "not-paid-out adds-up different-note"
    assert verdict(site, OWN[0], "counted").startswith("cannot-tell no-direction")


def test_coverage_vouches_until_a_block_is_lost(site, tmp_path):
    deliver(site, payout("atm", day=1, transaction="1"))
    deliver(site, payout("atm", amount=None))
    assert verdict(site, STRANGER, "atm") == "cannot-tell data-missing"
    site.cli("backup", tmp_path / "backup")
    deliver(site, payout("atm", day=3, transaction="3"))
    assert verdict(site, STRANGER, "atm") == "not-paid-out vouched-for"
    assert dispute(site, STRANGER, "--device", "atm", *DAY)["verdict"] == "not-paid-out"

    site.stop_sink()
    shutil.rmtree(site.dir / "store")
    site.start_sink().cli("restore", tmp_path / "backup")
    with sqlite3.connect(site.dir / "spool.db") as spool:  # as if the blocks had expired
        spool.executescript("DELETE FROM payloads; DELETE FROM positions; DELETE FROM blocks")
    spool.close()
    deliver(site, payout("atm", day=4, transaction="4"))
    assert verdict(site, STRANGER, "atm").startswith("cannot-tell blocks-lost")
    by_amount = dispute(site, STRANGER, "--device", "atm", *DAY, "--amount", 300)
    assert "unconfirmed-pick" in [reason["code"] for reason in by_amount["reasons"]]


def test_narrowing_leaves_one_withdrawal_none_or_several(site):
    deliver(site, payout("atm") + payout("atm", [STRANGER], time="10:20:00", transaction="2",
                                         amount=100, account="5678"))
    around = ["--device", "atm", "--around", "2024-05-02 10:05"]
    several = site.cli("dispute", STRANGER, *around, status=2)
    assert "T-atm" in several.stdout and "****5678" in several.stdout
    assert site.rows("cases") == []
    answer = dispute(site, STRANGER, *around, "--card", "6222 0200 0000 1234")
    assert answer["verdict"] == "not-paid-out"
    assert [(row["transaction"], bool(row["received"])) for row in answer["elsewhere"]] == [
        ("2", True)]
    assert dispute(site, STRANGER, *around, "--amount", 100)["verdict"] == "paid-out"
    for options, code in [(["--amount", 7], "no-withdrawal"),
                          (["--minutes", 6], "unconfirmed-pick")]:
        answer = dispute(site, STRANGER, *around, *options)
        assert (answer["verdict"], answer["reasons"][0]["code"]) == ("cannot-tell", code)

    deliver(site, [note("GH44444444", "atm", "09:59:58")])
    assert dispute(site, "GH44444444", "--withdrawal", answer["withdrawal"]["reference"])[
        "verdict"] == "paid-out"
    assert site.http("/v1/withdrawals?card=6222020000001234&colour=red")[0] == 400
    assert "6222" not in str([row["parameters"] for row in site.rows("audit-log")])


BAD_INPUT = [
    (["A1?", "--device", "a", *DAY], "every character"),
    (["A1", *DAY], "a branch or a device"),
    (["A1", "--device", "a"], "both from and to"),
    (["A1", "--device", "a", "--around", "2024-02-30 10:00"], "2024-02-30"),
    (["A1", "--device", "a", *DAY, "--card", "12"], "four digits"),
    (["A1", "--withdrawal", "1-00000000-a"], "no withdrawal"),
]


def test_bad_input_is_named(site):
    for options, message in BAD_INPUT:
        assert message in site.cli("dispute", *options, status=2).stderr


def test_an_atm_with_no_reader_answers_from_its_cassettes(site):
    def moved(serial, event, container, time, device="atm"):
        return note(serial, device, time, 1, event=event, container=container, transaction=None,
                    amount=None, account=None)

    deliver(site, [
        moved(OWN[0], "load", "A", "08:00:00"), moved(OWN[0], "unload", "A", "09:00:00"),
        moved(OWN[1], "load", "A", "09:05:00"), moved("GH44444444", "unload", "bin", "09:30:00"),
        moved(OWN[2], "sort", "B", "07:00:00", "sorter"),
        {**moved(None, "status", "B", "09:06:00"), "status": "load"},
        note(None, "atm", event="status", status="withdrawal", value=None)])
    for options in DAY, [*DAY, "--amount", 7]:
        answers = [dispute(site, serial, "--device", "atm", *options) for serial in OWN]
        assert {answer["verdict"] for answer in answers} == {"cannot-tell"}
        assert [answer["cassettes"]["answer"] for answer in answers] == [
            "not-in-cassettes", "in-cassettes", "in-cassettes"]
    assert verdict(site, STRANGER, "atm") == "cannot-tell no-serials"
    unheard_of = dispute(site, OWN[1], "--device", "x", *DAY)
    assert unheard_of["cassettes"]["answer"] == "cassettes-unknown"


def test_a_case_is_commented_checked_closed_and_printed(site):
    deliver(site, payout("atm", branch="<script>x</script>"))
    path = "/v1/dispute?serial=AB11111111&device=atm&around=2024-05-02"
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        numbers = pool.map(lambda _: json.loads(site.http(path, b"")[1])["case"], range(12))
    assert sorted(numbers) == list(range(1, 13))
    assert json.loads(site.http("/v1/cases?limit=5")[2]["Notetrail-Summary"])["next"] == "7"

    site.cli("cases", "comment", 1, "card 6222 0200 0000 1234 seen")
    assert "another user" in site.cli("cases", "check", 1, status=2).stderr
    site.cli("users", "add", "second", stdin="a long enough passphrase\n")
    token = json.loads(site.http("/v1/tokens/create?user=second&label=t", b"")[1])["token"]
    assert site.http("/v1/cases/check?number=1", b"", token=token)[0] == 200
    assert site.http("/v1/clones", token=token)[0] == 403
    site.cli("cases", "close", 1, "--result", "<b>refunded")
    assert "closed already" in site.cli("cases", "close", 1, "--result", "no", status=2).stderr
    assert "no case 99" in site.cli("cases", "show", 99, status=2).stderr
    shown = site.cli("cases", "show", 1).stdout
    assert all(text in shown for text in ["Paid out by us", "second", "card ****1234 seen"])
    for language, words in ("en", "Paid out by us"), ("zh", "系本行付出"):
        notice = site.cli("cases", "notice", 1, "--language", language).stdout
        assert all(text in notice for text in [words, *OWN, "&lt;script&gt;", "&lt;b&gt;refunded"])
        assert "<script" not in notice


def test_a_backup_carries_cases_with_their_images_into_a_store_in_use(site, new_site, tmp_path):
    site.deliver(simulate(tmp_path / "a.fsn", 60, "--format", "fsn2018", "--images"))
    sighting = site.rows("search", "?" * 10)[0]
    run = site.rows("withdrawals", "--device", sighting["device"], "--around", sighting["time"],
                    "--minutes", 0)[0]
    answer = dispute(site, sighting["serial"], "--withdrawal", run["reference"])
    assert (run["direction"], answer["verdict"]) == ("unknown", "cannot-tell")
    image = answer["matches"][0]["image"]
    assert base64.b64decode(image.split(",")[1]).startswith(b"\x89PNG")
    site.cli("cases", "comment", 1, "kept")
    site.cli("backup", tmp_path / "backup")

    [case] = site.rows("cases", "show", 1)
    empty, used = new_site().start_sink(), new_site().start_sink()
    dispute(used, STRANGER, "--device", "atm", *DAY)
    for other in empty, used, used:
        other.cli("restore", tmp_path / "backup")
    assert empty.rows("cases", "show", 1) == [case]
    assert used.rows("cases", "show", 2) == [{**case, "number": 2, "former_number": 1}]
    assert [row["serial"] for row in used.rows("cases")] == [sighting["serial"], STRANGER]
    assert image in empty.cli("cases", "notice", 1).stdout
