"""--check, --check-connection, SIGHUP, readiness and logs, of both daemons."""

import contextlib
import os
import signal
import socket
import ssl
import subprocess

import pytest

from harness import BIN, run, stop, wait_until, write_captures
from test_access_tls import certificate, edited

SINK, AGENT = "notetrail-sink", "notetrail-agent"


def check(site, program, option="--check", status=0):
    result = run(program, "-c", site.dir / f"{program.split('-')[1]}.conf", option, status=status)
    return result.stdout + result.stderr


def append(site, name, text):
    with open(site.dir / name, "a") as file:
        file.write(text + "\n")


def reload(site, process, program, words="reloaded"):
    before = site.log(program).count(words)
    process.send_signal(signal.SIGHUP)
    wait_until(lambda: site.log(program).count(words) > before, 30, words)


def capture(serial):
    return {"serial": serial, "time": "2024-05-01T10:00:00+08:00"}


def test_a_check_changes_nothing_and_works_beside_the_daemons(new_site):
    site = new_site()
    before = sorted(site.dir.rglob("*"))
    assert "is good" in check(site, SINK) and "is good" in check(site, AGENT)
    assert "synced write" in check(site, SINK, "--check-connection")
    assert "no connection" in check(site, AGENT, "--check-connection", status=2)
    assert sorted(site.dir.rglob("*")) == before

    site.start_sink().start_agent()
    check(site, SINK, "--check-connection")
    assert 'accepts agent "local"' in check(site, AGENT, "--check-connection")


@pytest.mark.parametrize("program, text, words", [
    (SINK, "colour = 1;", 'unknown key "colour"'),
    (SINK, 'webhook: { url = "https://localhost/"; ca_file = "gone.pem"; };', "gone.pem"),
    (AGENT, 'ca_file = "agent.conf";', "no PEM certificate"),
    (AGENT, 'socket = "gone/socket";', "gone"),
    (AGENT, 'metrics_file = "inbox/agent.prom";', "must not lie in the inbox"),
])
def test_a_check_names_file_line_and_cause(new_site, program, text, words):
    site, name = new_site(), f"{program.split('-')[1]}.conf"
    append(site, name, text)
    line = len((site.dir / name).read_text().splitlines())
    said = check(site, program, status=2)
    assert f"{name}: line {line}" in said and words in said


@pytest.mark.parametrize("text", ["colour = 1;", "colour = ;", "retention: { days = -1; };"])
def test_a_fault_in_an_included_file_names_that_file(new_site, text):
    site = new_site()
    append(site, "more.conf", "\n" + text)
    append(site, "sink.conf", f'@include "{site.dir}/more.conf"')
    assert "more.conf: line 2" in check(site, SINK, status=2)


def test_the_agents_check_tells_a_refusal_from_another_sink(site, new_site):
    with edited(site, "agent.conf", '"local"', '"stranger"'):
        assert "refuses this agent" in check(site, AGENT, "--check-connection", status=2)
    own, other = (next(line for line in (each.dir / "agent.conf").read_text().splitlines()
                       if line.startswith("sink_public_key")) for each in (site, new_site()))
    site.edit("agent.conf", own, other)
    assert "not the configured sink" in check(site, AGENT, "--check-connection", status=2)


def test_the_sinks_check_of_hbase_makes_nothing(cluster, tmp_path):
    site = cluster.new_site(tmp_path / "site")
    try:
        for _ in range(2):
            assert "is not there" in check(site, SINK, "--check-connection")
        with edited(site, "sink.conf", f"port = {site.port + 4}", f"port = {site.port + 29}"):
            assert "HBase gateway" in check(site, SINK, "--check-connection", status=2)
        site.start_sink()
        assert "has every table" in check(site, SINK, "--check-connection")
        site.edit("sink.conf", '"salted"', '"reversed"')
        assert "has salted row keys" in check(site, SINK, "--check-connection", status=2)
    finally:
        site.close()


def test_the_sink_reloads_limits_and_keeps_the_old_file_over_a_bad_one(site):
    append(site, "sink.conf", "access: { requests_per_second = 1; };")
    site.edit("sink.conf", '"salted"', '"reversed"')
    append(site, "sink.conf", "retention: { days = 1; };")
    reload(site, site.sink, SINK)
    assert "need a restart: store.row_key, retention.days" in site.log()
    assert "retention is off" in site.cli("retention", "run", status=2).stderr

    def is_limited():
        return 429 in [site.http("/v1/me")[0] for _ in range(5)]

    wait_until(is_limited)
    site.edit("sink.conf", "requests_per_second = 1;", "requests_per_second = ;")
    reload(site, site.sink, SINK, "not reloaded")
    wait_until(is_limited)


def test_the_sink_serves_a_renewed_certificate_and_never_a_misfit(new_site):
    site = new_site()
    certificate(site.dir, "own")
    site.edit("sink.conf", "http: {", 'http: { tls_certificate = "own.pem"; tls_key = "own.key";')
    sink = site.spawn(SINK, "-c", site.dir / "sink.conf")
    wait_until(lambda: "ready" in site.log(), 120)

    def served():
        return ssl.get_server_certificate(("127.0.0.1", site.port), timeout=30)

    first = served()
    certificate(site.dir, "own")
    renewed = (site.dir / "own.pem").read_text()
    reload(site, sink, SINK)
    assert served() == renewed != first

    (site.dir / "own.pem").write_text(first)
    assert "is not the key" in check(site, SINK, status=2)
    reload(site, sink, SINK, "not reloaded")
    assert served() == renewed


def test_the_agent_reloads_its_url_and_inbox_and_loses_nothing(site):
    right, wrong = f":{site.port}", f":{site.port + 29}"
    site.edit("agent.conf", right, wrong)
    append(site, "agent.conf", "settle_seconds = 1;")
    agent = site.start_agent()
    wait_until(lambda: "running as" in site.log(AGENT))
    site.agent("submit", write_captures(site.dir / "early.jsonl", [capture("AA00000001")]))

    with edited(site, "agent.conf", "settle_seconds = 1", "settle_seconds = soon"):
        reload(site, agent, AGENT, "not reloaded")
    site.edit("agent.conf", wrong, right)
    site.edit("agent.conf", '"inbox"', '"other"')
    reload(site, agent, AGENT, "reloaded; changed")
    write_captures(site.dir / "other" / "late.jsonl", [capture("AA00000002")])
    wait_until(lambda: site.sightings() == 2, 60)
    for _ in range(3):
        reload(site, agent, AGENT)
    assert stop(agent) == 0
    site.agent("flush")
    assert site.sightings() == 2


@pytest.mark.parametrize("program, arguments", [(SINK, ["sink.conf"]),
                                                (AGENT, ["agent.conf", "run"])])
def test_systemd_hears_of_each_state(new_site, program, arguments):
    site = new_site()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        name = f"notetrail-test-{site.port}"
        manager.bind("\0" + name)
        manager.settimeout(60)
        daemon = site.spawn(program, "-c", *arguments, cwd=site.dir,
                            env=os.environ | {"NOTIFY_SOCKET": "@" + name})

        def hear(state):
            assert any(state in manager.recv(4096).decode() for _ in range(100))

        hear("READY=1")
        assert program == AGENT or site.http("/healthz")[0] == 200
        daemon.send_signal(signal.SIGHUP)
        hear("RELOADING=1")
        hear("READY=1")
        daemon.terminate()
        hear("STOPPING=1")
        assert daemon.wait(60) == 0


def test_under_journald_a_line_has_a_priority_and_no_name():
    """GLib knows the journal by its socket's path, so one is made in a private /run."""
    script = """if True:
        import os, socket, subprocess, sys
        os.makedirs("/run/systemd/journal")
        with socket.create_server("/run/systemd/journal/stdout", family=socket.AF_UNIX) as journal:
            stream = socket.socket(socket.AF_UNIX)
            stream.connect("/run/systemd/journal/stdout")
            subprocess.run([sys.argv[1], "-c", "/gone.conf"], stderr=stream)
            print(journal.accept()[0].recv(4096).decode())"""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c",
               'mount -t tmpfs run /run && exec "$@"', "sh"]
    with contextlib.suppress(OSError):
        if subprocess.run([*private, "true"], timeout=30).returncode == 0:
            said = subprocess.run([*private, "/usr/bin/python3", "-c", script, BIN / SINK],
                                  capture_output=True, text=True, timeout=60).stdout
            assert said.startswith("<3>") and "/gone.conf" in said and SINK not in said
            return
    pytest.skip("this user cannot make a mount namespace")
