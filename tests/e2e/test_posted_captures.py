"""A device with no agent posts its captures."""

import json

from harness import run, wait_until

CARD = 6222021234567890123


def note(number, **fields):
    return {"serial": f"AB{number:08}", "time": "2024-05-01 10:00:00", **fields}


def make_token(site):
    made = site.cli("tokens", "create", "lobby", "--device", "ATM-7", "--output", site.dir / "t")
    return made.stdout.strip(), (site.dir / "t").read_text().strip()


def post(site, token, text):
    status, body, _ = site.http("/v1/captures", text.encode(), token)
    return status, json.loads(body)


def test_each_shape_is_stored_once_masked_and_alerted(site):
    _, token = make_token(site)
    site.cli("watchlists", "add", "robbery", "AB00000002")
    notes = [note(1, account=CARD, operator='a"],\\'), note(2), note(2)]
    for text, count in [(json.dumps(notes[0], indent=2), 1), (json.dumps(notes, indent=2), 3),
                        ("\n".join(map(json.dumps, notes)), 3), ("[]", 0)]:
        assert post(site, token, text) == (
            200, {"records": count, "bad_records": 0, "problems": []})
    site.sink.kill()
    site.sink.wait(30)
    assert site.start_sink().sightings() == 3
    [row] = site.lookup(["AB00000001"])
    assert (row["device"], row["account"], row["time"]) == (
        "ATM-7", "****0123", "2024-05-01T10:00:00+08:00")
    wait_until(lambda: len(site.rows("alerts", "--kind", "watchlist")) == 2)
    assert not any(row["complete_through"] for row in site.rows("devices"))

    mixed = [note(3), note(4, device="ATM-8"), note(5, time=str(CARD), account=CARD)]
    status, answer = post(site, token, json.dumps(mixed))
    assert (status, answer["records"], answer["bad_records"]) == (200, 1, 2)
    assert "ATM-8" in answer["problems"][0] and "line 3" in answer["problems"][1]
    assert post(site, token, json.dumps(mixed[1]))[0] == 403
    for text in (json.dumps(mixed[2]), f'[{{"account": {CARD}', "", "serial,time\n"):
        assert post(site, token, text)[0] == 400
    assert site.sightings() == 4
    assert str(CARD) not in site.cli("audit-log", "--format", "json").stdout + site.log()


def test_a_devices_token_is_good_for_nothing_else_and_can_be_revoked(site):
    token_id, token = make_token(site)
    text = json.dumps(note(1))
    assert {row["id"]: row["user"] for row in site.rows("tokens")}[token_id] == "device:ATM-7"
    for path, body in [("/v1/trace?serial=AB00000001", None), ("/v1/tokens", None),
                       ("/v1/import", b""), ("/v1/logout", b"")]:
        assert site.http(path, body, token)[0] == 403
    assert [post(site, other, text)[0] for other in (None, "own", token)] == [401, 403, 200]
    site.cli("tokens", "revoke", token_id)
    assert post(site, token, text)[0] == 401


def test_curl_reaches_the_sink_through_nginx(cluster, tmp_path):
    site = cluster.new_site(tmp_path / "site")
    try:
        _, token = make_token(site.start_sink())
        url = (site.dir / "agent.conf").read_text().split("urls")[1].split('"')[1]
        assert url != site.url
        run("/usr/bin/curl", "--fail", "--noproxy", "*", "-H", f"Authorization: Bearer {token}",
            "--data-binary", json.dumps(note(1)), f"{url}/v1/captures")
        assert site.sightings() == 1
    finally:
        site.close()
