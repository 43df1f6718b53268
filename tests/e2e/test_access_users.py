"""Logins, roles, tokens, rate limits and the audit log."""

import json
import os
import pty
import resource
import select
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import BIN, wait_until

PASSWORD = "correct horse 电池"
TRACE = "/v1/trace?serial=A1"


def add(site, name, role="teller"):
    site.cli("users", "add", name, "--role", role, stdin=PASSWORD + "\n")
    (site.dir / f"{name}.conf").write_text(f'url = "{site.url}"; token_file = "{name}.token";')
    return f"{name}.conf"


def login(site, name, password=PASSWORD):
    status, body, _ = site.http(
        "/v1/login", json.dumps({"user": name, "password": password}).encode(), token=None)
    return status, json.loads(body)


def with_access(new_site, settings):
    site = new_site()
    site.edit("sink.conf", "first:", f"access: {{ {settings} }};\nfirst:")
    return site.start_sink()


def test_roles_and_the_life_of_a_login(site):
    config = add(site, "ann")
    assert "login" in site.cli("trace", "A1", config=config, status=2).stderr
    site.cli("login", "ann", config=config, stdin=PASSWORD)
    assert stat.S_IMODE((site.dir / "ann.token").stat().st_mode) == 0o600
    token = (site.dir / "ann.token").read_text().strip()
    site.cli("trace", "A1", config=config, status=1)
    assert "auditor role" in site.cli("audit-log", config=config, status=2).stderr
    site.cli("users", "set", "ann", "--role", "auditor")
    site.cli("audit-log", config=config)
    for command in (["users"], ["agents"], ["set-aside"], ["devices", "pending"],
                    ["users", "set", "ann", "--role", "administrator"]):
        assert "administrator role" in site.cli(*command, config=config, status=2).stderr
    assert [row["user"] for row in site.rows("tokens", config=config)] == ["ann"]
    site.cli("tokens", "revoke", site.rows("tokens")[0]["id"], config=config, status=2)

    site.cli("password", config=config, stdin="not the current\nanother password\n", status=2)
    site.cli("password", config=config, stdin=f"{PASSWORD}\nanother password\n")
    assert site.http(TRACE, token=token)[0] == 401 and login(site, "ann")[0] == 403
    site.cli("login", "ann", config=config, stdin="another password\r\n")
    second = (site.dir / "ann.token").read_text().strip()
    site.cli("logout", config=config)
    assert site.http(TRACE, token=second)[0] == 401 and not (site.dir / "ann.token").exists()

    third = login(site, "ann", "another password")[1]["token"]
    site.cli("users", "disable", "ann")
    assert login(site, "ann", "another password")[0] == 403
    site.cli("users", "set", "ann", "--enable")
    assert site.http(TRACE, token=third)[0] == 401

    login(site, "another password", "typed in the wrong box")
    site.cli("tokens", "revoke", token, status=2)
    entries = site.rows("audit-log")
    assert not any(row["body_digest"] for row in entries)
    site.stop_sink()
    kept = site.log().encode() + json.dumps(entries, ensure_ascii=False).encode() + b"".join(
        path.read_bytes() for path in (site.dir / "store").iterdir() if path.is_file())
    assert b"$argon2id$" in kept
    for secret in PASSWORD, "another password", token, second, site.token:
        assert secret.encode() not in kept


def test_a_terminal_does_not_echo_the_password(site):
    config = add(site, "ann")
    ours, theirs = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", "--wait", BIN / "notetrail", "-c", site.dir / config,
                           "login", "ann"], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        shown = bytearray()

        def shows(text):
            if select.select([ours], [], [], 0)[0]:
                shown.extend(os.read(ours, 4096))
            return text in shown

        try:
            wait_until(lambda: shows(b"Password:"))
            os.write(ours, PASSWORD.encode() + b"\n")
            wait_until(lambda: shows(b"Logged in"))
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert b"horse" not in shown


def test_a_login_expires_and_a_script_token_can_be_revoked(new_site):
    site = with_access(new_site, "login_seconds = 2;")
    config = add(site, "ann")
    token_id = site.cli("tokens", "create", "nightly", "--user", "ann", "--output",
                        site.dir / "ann.token").stdout.strip()
    token = login(site, "ann")[1]["token"]
    assert site.http(TRACE, token=token)[0] == 200
    wait_until(lambda: site.http(TRACE, token=token)[0] == 401)
    site.cli("trace", "A1", config=config, status=1)
    site.cli("tokens", "revoke", token_id)
    site.cli("trace", "A1", config=config, status=2)


def test_the_last_administrator_cannot_be_locked_out(site):
    add(site, "ann")
    own = site.rows("tokens")[0]["id"]
    for command in (["users", "disable", "admin"], ["users", "set", "admin", "--role", "teller"],
                    ["tokens", "revoke", own]):
        assert "last administrator" in site.cli(*command, status=2).stderr
    for command in ["logout"], ["login", "ann"]:
        assert "has no password" in site.cli(*command, stdin=PASSWORD, status=2).stderr
    assert site.http("/v1/logout", b"")[0] == 409
    site.cli("password", stdin=PASSWORD)
    site.cli("logout")
    site.cli("login", "admin", stdin=PASSWORD)
    site.cli("users", "set", "ann", "--role", "administrator")
    site.cli("users", "disable", "admin")


def test_guessing_is_throttled_alike_for_known_and_unknown_names(site):
    add(site, "ann")
    with ThreadPoolExecutor(6) as threads:
        known, unknown = (
            sorted(threads.map(lambda name: str(login(site, name, "guess")), [name] * 12))
            for name in ("ann", "nobody"))
    assert known == unknown and [text[1:4] for text in known] == ["403"] * 10 + ["429"] * 2
    site.stop_sink()
    site.start_sink()
    assert login(site, "ann")[0] == 429
    site.cli("users", "set", "ann", "--enable")
    assert login(site, "ann")[0] == 200


def test_junk_is_throttled_without_locking_out_its_neighbours(new_site):
    site = with_access(new_site, "failures_per_minute = 5; failed_logins_per_minute = 2;")
    assert [login(site, name)[0] for name in "abc"] == [403, 403, 429]
    assert [site.http(TRACE, token="guess")[0] for _ in range(30)] == [401] * 2 + [429] * 28
    site.agent("submit", "-", stdin="serial,time\nA1,2024-05-01T10:00:00Z\n")
    site.agent("flush")
    assert [row["status"] for row in site.rows("audit-log")] == [429, 401, 401, 429, 403, 403]


def test_a_user_past_the_rate_gets_429(new_site):
    site = with_access(new_site, "requests_per_second = 2;")
    wait_until(lambda: site.http(TRACE)[0] == 429)
    wait_until(lambda: site.http(TRACE)[0] == 200)


def test_the_audit_log_holds_every_request_across_a_crash(site):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: site.http(f"/v1/trace?serial=A{n}"), range(100)))
    site.http("/v1/lookup", b"A1\nA2\n")
    site.http("/v1/trace?serial=B1", token="guess")
    site.sink.kill()
    site.sink.wait(timeout=30)
    site.start_sink()

    refused, lookup, *traces = site.rows("audit-log")
    assert (refused["user"], refused["status"], refused["parameters"]) == (
        None, 401, '{"serial":"B1"}')
    assert (lookup["user"], lookup["address"], lookup["route"]) == (
        "admin", "127.0.0.1", "POST /v1/lookup")
    assert len(lookup["body_digest"]) == 64 and json.loads(lookup["counts"])["rows"] == 2
    assert [row["entry"] for row in traces] == list(range(100, 0, -1))

    paged, position = [], ""
    while position is not None:
        _, body, headers = site.http(f"/v1/audit-log?limit=7&user=admin{position}")
        paged += map(json.loads, body.splitlines())
        following = json.loads(headers["Notetrail-Summary"]).get("next")
        position = following and f"&position={following}"
    assert paged[1:] == [lookup, *traces]
    assert lookup in site.rows("audit-log", "--from", lookup["time"], "--to", lookup["time"])
    assert site.rows("audit-log", "--to", "2001-01-01") == []
    assert len(site.rows("audit-log", "--limit", 3)) == 3
    assert [row["state"] for row in site.rows("audit-log", "verify")] == ["intact"] * 2


def test_a_kept_report_shows_that_the_store_was_rolled_back(site):
    site.stop_sink()
    subprocess.run(["cp", "-a", site.dir / "store", site.dir / "old"], check=True, timeout=30)
    site.start_sink().http(TRACE)
    report = site.dir / "report.txt"
    report.write_text(site.cli("audit-log", "verify").stdout)
    assert "1 kept heads" in site.cli("audit-log", "verify", "--against", report).stderr
    site.stop_sink()
    site.edit("sink.conf", '"store"', '"old"')
    site.start_sink().cli("audit-log", "verify")
    refusal = site.cli("audit-log", "verify", "--against", report, status=2)
    assert "entry 1 is missing" in refusal.stdout


def test_what_cannot_be_logged_is_not_answered(new_site):
    site = new_site().start_sink(restore_signals=False)  # so SIGXFSZ stays ignored
    assert site.http(TRACE)[0] == 200
    resource.prlimit(site.sink.pid, resource.RLIMIT_FSIZE, (1, 1))
    status, body, _ = site.http(TRACE)
    assert status == 503 and b"audit log cannot be written" in body
    site.sink.kill()
    site.sink.wait(timeout=30)
    site.start_sink().cli("audit-log", "verify")
