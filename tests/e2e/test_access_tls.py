"""TLS on each hop, with verification on."""

import contextlib
import shutil

import pytest

from harness import run, wait_until

OPENSSL = shutil.which("openssl")
CAPTURE = "serial,time\nAB12345678,2024-05-01T10:00:00Z\n"


def certificate(folder, name, *options):
    run(OPENSSL, "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-days", 2, "-subj", f"/CN={name}", "-keyout", folder / f"{name}.key",
        "-out", folder / f"{name}.pem", *options)


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    certificate(folder, "bank")
    certificate(folder, "stranger")
    certificate(folder, "localhost", "-CA", folder / "bank.pem", "-CAkey", folder / "bank.key",
                "-addext", "subjectAltName=DNS:localhost",
                "-addext", "basicConstraints=critical,CA:FALSE")
    (folder / "chain.pem").write_text(
        (folder / "localhost.pem").read_text() + (folder / "bank.pem").read_text())
    return folder


@contextlib.contextmanager
def edited(site, name, old, new):
    before = (site.dir / name).read_text()
    site.edit(name, old, new)
    try:
        yield
    finally:
        (site.dir / name).write_text(before)


def tls_settings(pki):
    return "http: {", (f'http: {{ tls_certificate = "{pki}/chain.pem"; '
                       f'tls_key = "{pki}/localhost.key";')


def check_every_hop(site, pki, devices_port):
    site.edit("sink.conf", *tls_settings(pki))
    site.edit("client.conf", 'url = "http://127.0.0.1',
              f'ca_file = "{pki}/bank.pem";\nurl = "https://localhost')
    site.sink = site.spawn("notetrail-sink", "-c", site.dir / "sink.conf")
    wait_until(lambda: site.cli("agents", status=None).returncode == 0, 120, "a sink with TLS")
    config = "atm/agent.conf"
    site.cli("agents", "enrol", "atm", "--output", site.dir / "atm")
    assert f'"https://localhost:{devices_port}"' in (site.dir / config).read_text()
    site.agent("submit", "-", config=config, stdin=CAPTURE)

    for agent_change, client_change, words in [
        (("ca.pem", f"{pki}/stranger.pem"), ("bank.pem", "stranger.pem"), "certificate"),
        (("localhost", "127.0.0.1"), ("localhost", "127.0.0.1"), "subject name"),
    ]:
        with edited(site, "client.conf", *client_change):
            assert words in site.cli("agents", status=2).stderr
        with edited(site, config, *agent_change):
            assert words in site.agent("flush", "--timeout", 1, config=config, status=2).stderr
    assert site.rows("trace", "AB12345678") == []
    site.agent("flush", config=config)
    assert [row["device"] for row in site.rows("trace", "AB12345678")] == ["atm"]


def test_agent_and_client_to_sink(new_site, pki):
    site = new_site()
    check_every_hop(site, pki, site.port)


def test_agent_to_nginx(cluster, pki, tmp_path):
    site = cluster.new_site(tmp_path / "site")
    cluster.control("stop", "nginx")
    try:
        with edited(cluster.home, "sink.conf", *tls_settings(pki)):
            cluster.control("start", "nginx")
        check_every_hop(site, pki, site.port + 2)
    finally:
        cluster.control("stop", "nginx")
        cluster.control("start", "nginx")
        site.close()
