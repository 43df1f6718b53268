"""Metrics, the alert rules and `notetrail doctor`, against the real programs."""

import contextlib
import os
import re
import shutil
import signal
import ssl
import time
import urllib.request

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import ROOT, csv_rows, json_lines, run, simulate, stop, wait_until

TOKEN = "a-token-for-prometheus"
CAPTURE = "serial,time\nAB12345678,2024-05-01T10:00:00Z\n"


class Metrics:
    def __init__(self, text):
        self.text = text
        self.families = list(text_string_to_metric_families(text))
        self.samples = [sample for family in self.families for sample in family.samples]
        assert all(family.documentation and family.type != "unknown" for family in self.families)

    def __call__(self, name, **labels):
        """The sum of the samples that fit, or None."""
        values = [sample.value for sample in self.samples
                  if re.fullmatch(f"notetrail_(sink|agent)_{name}", sample.name)
                  and labels.items() <= sample.labels.items()]
        return sum(values) if values else None


def scrape(site, token=None):
    status, body, _ = site.http("/metrics", token=token)
    assert status == 200, body
    return Metrics(body.decode())


def surveyed(site):
    """A scrape whose figures from the store were read after this call began."""
    for _ in range(2):  # a survey may be under way already
        began = time.time()
        wait_until(lambda: (scrape(site)("survey_timestamp_seconds") or 0) > began, what="a survey")
    return scrape(site)


def agent_metrics(site):
    return Metrics(site.agent("status", "--format", "prometheus").stdout)


def append(path, text):
    path.write_text(path.read_text() + text)


def set_metrics_token(site, token=TOKEN):
    (site.dir / "metrics.token").touch(0o600)
    (site.dir / "metrics.token").write_text(token + "\n")
    append(site.dir / "sink.conf", 'metrics: { token_file = "metrics.token"; };\n')


def test_the_sink_counts_what_it_does(site, tmp_path):
    assert surveyed(site)("agents_unheard") == 1
    site.agent("submit", simulate(tmp_path / "traffic.csv", 5000))
    spooled = agent_metrics(site)
    site.agent("flush")
    site.http("/v1/blocks", b"junk")
    site.cli("trace", "ZY98765432", status=1)
    site.http("/v1/trace?serial=ZY98765432", token=None)
    for number in range(3):
        site.http(f"/ZY98765432/{number}")
    logged = len(site.rows("audit-log"))

    metrics = surveyed(site)
    assert metrics("records_stored_total") == spooled("backlog_records") >= 5000
    assert metrics("blocks_stored_total") == spooled("backlog_blocks")
    assert metrics("events_set_aside_total") == metrics("set_aside_events", signed="false") == 1
    assert metrics("requests_total", route="/v1/trace", status="200") == 1
    assert metrics("requests_total", route="/v1/trace", status="401") == 1
    assert metrics("request_duration_seconds_bucket", route="/v1/trace", le="+Inf") == 2
    assert metrics("requests_total", route="other") == 3
    assert metrics("store_write_duration_seconds_count") >= 1
    assert (metrics("store_up"), metrics("agents"), metrics("agents_silent")) == (1, 1, 0)
    assert metrics("work_faults_total") == metrics("intake_faults_total") == 0
    assert 0 < metrics("disk_free_bytes") <= metrics("disk_size_bytes")
    assert not re.search("ZY98765432|admin|local", metrics.text)
    assert len(site.rows("audit-log")) == logged + 1  # the first listing, and no scrape


def test_who_may_scrape(new_site):
    site = new_site().start_sink()
    assert site.http("/metrics", headers={"X-Forwarded-For": "192.0.2.1"})[0] == 403
    site.stop_sink()
    set_metrics_token(site)
    site.start_sink()
    assert [site.http("/metrics", token=token)[0] for token in (None, "own", TOKEN)] == [
        403, 403, 200]
    assert site.http("/v1/me", token=TOKEN)[0] == 401


def test_a_short_metrics_token_is_refused(new_site):
    site = new_site()
    set_metrics_token(site, "short")
    assert "metrics.token_file" in run("notetrail-sink", "-c", site.dir / "sink.conf",
                                       status=2).stderr


def test_a_sink_that_never_reached_its_store_still_answers(new_site):
    site = new_site(store="hbase")
    set_metrics_token(site)
    site.spawn("notetrail-sink", "-c", site.dir / "sink.conf")
    wait_until(lambda: "waiting for the store" in site.log(), what="the sink")
    assert site.http("/metrics")[0] == 403
    assert scrape(site, TOKEN)("store_up") == 0
    assert failing_hop(site)["hop"] == "store"


def test_the_rules_and_the_manual_name_real_metrics(new_site):
    site = new_site()
    certificate, key = site.dir / "sink.pem", site.dir / "sink.pem.key"
    run(shutil.which("openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", 2,
        "-subj", "/CN=localhost", "-keyout", key, "-out", certificate)
    append(site.dir / "sink.conf", f'webhook: {{ url = "http://127.0.0.1:{site.port + 28}"; }};\n')
    site.start_sink().cli("watchlists", "add", "stolen", "AB12345678")
    site.agent("submit", "-", stdin=CAPTURE)
    site.agent("flush")
    site.stop_sink()
    site.edit("sink.conf", "http: {",
              f'http: {{ tls_certificate = "{certificate}"; tls_key = "{key}";')
    site.spawn("notetrail-sink", "-c", site.dir / "sink.conf")
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate)))

    def whole_scrape():
        with contextlib.suppress(OSError), opener.open(
                f"https://localhost:{site.port}/metrics", timeout=30) as answer:
            got = Metrics(answer.read().decode())
            return got("webhook_backlog") and got("requests_total") and got

    sink, agent = wait_until(whole_scrape, what="a scrape"), agent_metrics(site)
    assert sink("webhook_backlog") == 1
    assert sink("certificate_expiry_timestamp_seconds") == pytest.approx(
        time.time() + 2 * 86400, abs=600)
    rules = ROOT / "etc" / "alerts.yml"
    used = set(re.findall(r"notetrail_\w+", rules.read_text()))
    assert used and used <= {sample.name for sample in sink.samples + agent.samples}
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    names = re.findall(r"# TYPE notetrail_(?:sink|agent)_(\w+)", sink.text + agent.text)
    assert [name for name in names if f"`{name}`" not in manual] == []
    if promtool := shutil.which("promtool"):
        run(promtool, "check", "rules", rules)
        run(promtool, "check", "metrics", stdin=sink.text + agent.text)


def test_the_agents_file_follows_its_backlog(new_site):
    site = new_site()
    path = site.dir / "collector" / "agent.prom"
    append(site.dir / "agent.conf",
           f'metrics_file = "{path}"; heartbeat_seconds = 1; retry_max_seconds = 1;\n'
           'settle_seconds = 1;\n')
    site.agent("submit", "-", stdin=CAPTURE)
    agent = site.start_agent(umask=0o077)
    wait_until(lambda: "metrics_file" in site.log("notetrail-agent"), what="the complaint")
    path.parent.mkdir()
    (site.inbox / "noise.fsn").write_bytes(bytes(range(256)))

    def written(name, value):
        wait_until(path.exists, what="the file")
        return wait_until(lambda: (got := Metrics(path.read_text()))(name) == value and got,
                          what=f"{name} of {value}")

    written("delivery_failing", 1)
    behind = written("refused_files", 1)
    assert behind("backlog_records", agent="local") == 1 and behind("backlog_age_seconds") > 0
    assert behind("confirmation_timestamp_seconds") == 0
    assert path.stat().st_mode & 0o777 == 0o644
    site.start_sink()
    drained = written("backlog_blocks", 0)
    assert drained("backlog_age_seconds") == 0
    assert drained("confirmation_timestamp_seconds") == pytest.approx(time.time(), abs=120)
    wait_until(lambda: scrape(site)("files_refused") == 1, what="the sink's count")
    assert stop(agent) == 0
    assert site.log("notetrail-agent").count("metrics_file") == 1
    assert list(path.parent.iterdir()) == [path]


def failing_hop(site, *options):
    *passed, failed = json_lines(site.cli("doctor", "--format", "json", *options, status=2).stdout)
    assert all(row["state"] == "ok" for row in passed) and failed["state"] == "failed"
    return failed


def traces(site):
    return [site.sightings(), *map(site.rows, ["devices", "gaps", "alerts", "set-aside", "agents"])]


def test_doctor_on_the_direct_path(site):
    before = traces(site)
    rows = csv_rows(site.cli("doctor", "--format", "csv").stdout.lstrip("\ufeff"))
    assert [(row["hop"], row["state"]) for row in rows] == [
        (hop, "ok") for hop in "sink store login address intake delivery receipts".split()]
    assert len(site.cli("doctor").stdout.splitlines()) == 1 + len(rows)
    assert traces(site) == before
    assert scrape(site)("blocks_stored_total") == 0

    assert failing_hop(site, "--url", f"http://127.0.0.1:{site.port + 28}")["hop"] == "address"
    assert "--timeout" in site.cli("doctor", "--timeout", "soon", status=2).stderr
    (site.dir / "client.token").write_text("wrong\n")
    assert failing_hop(site)["hop"] == "login"
    site.stop_sink()
    assert failing_hop(site)["hop"] == "sink"


def test_only_the_sinks_own_probes_count(site, new_site):
    other = new_site().start_sink()
    assert "another key_file" in failing_hop(site, "--url", other.url)["detail"]
    assert other.rows("set-aside") == []

    assert site.http("/v1/probes", b"", token=None)[0] == 401
    probe = json_lines(site.http("/v1/probes", b"")[1].decode())[0]["probe"]
    altered = bytearray.fromhex(probe)
    altered[25] ^= 1
    site.http("/v1/blocks", bytes(altered), token=None)
    assert len(site.rows("set-aside")) == 1
    assert site.http(f"/healthz?probe={altered.hex()}", token=None)[0] == 403
    assert b'"probe_stored":false' in site.http(f"/healthz?probe={probe}", token=None)[1]


@contextlib.contextmanager
def frozen(cluster, name):
    group = int(cluster.control("pid", name).stdout)
    os.killpg(group, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(group, signal.SIGCONT)


@pytest.mark.parametrize("any_site", ["hbase-salted"], indirect=True)
def test_doctor_names_the_hop_that_fails_in_a_cluster(any_site, cluster):
    site = any_site
    site.cli("doctor", "--timeout", 120)
    before = traces(site)

    cluster.control("stop", "nginx")
    try:
        assert failing_hop(site)["hop"] == "nginx"
    finally:
        cluster.control("start", "nginx")
    with frozen(cluster, "flume"):
        assert failing_hop(site, "--timeout", 3)["hop"] == "flume"
    with frozen(cluster, "gateway"):
        time.sleep(1)  # for which the last good write stands
        assert failing_hop(site, "--timeout", 2)["hop"] == "store"
        assert scrape(site)("requests_total", route="/v1/probes") == 3

    ports = f"port = {site.port + 1};", f"port = {site.port + 28};"
    site.stop_sink()
    site.edit("sink.conf", *ports)
    failed = failing_hop(site.start_sink(), "--timeout", 3)
    assert failed["hop"] == "delivery" and "does not deliver" in failed["detail"]
    site.stop_sink()
    site.edit("sink.conf", *reversed(ports))

    # Flume now hands over the abandoned probes too.
    rows = site.start_sink().rows("doctor", "--timeout", 120)
    assert [row["hop"] for row in rows][3:] == ["nginx", "flume", "delivery", "receipts"]
    assert traces(site) == before
