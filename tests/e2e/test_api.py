"""The HTTP API, and what stands in front of it."""

import json
import subprocess

import pytest

from harness import ROOT, write_captures

CAPTURE = {"serial": "AB12345678", "time": "2024-05-01T10:00:00Z"}


@pytest.mark.parametrize("token", [None, "guess"])
def test_queries_need_a_token(site, token):
    for path, body in [("/v1/trace?serial=A1", None), ("/v1/lookup", b"A1"), ("/v1/regions", None),
                       ("/v1/import", b"x")]:
        assert site.http(path, body, token=token)[0] == 401


@pytest.mark.parametrize("path, status, words", [
    ("/v1/trace", 400, '"serial" is required'),
    ("/v1/trace?serial=A1&naer=1", 400, '"naer" is not known'),
    ("/v1/trace?serial=A1&limit=0", 400, "from 1 to"),
    ("/v1/trace?serial=A1&position=zz", 400, "position"),
    ("/v1/trace?serial=%FF", 400, "UTF-8"),
    ("/v1/trace?serial=A1&format=xml", 400, "csv or json"),
    ("/v2/trace", 404, "/v2/trace"),
])
def test_a_bad_request_says_why(site, path, status, words):
    answer = site.http(path)
    assert answer[0] == status and words in json.loads(answer[1])["error"]


def test_junk_and_forgeries_do_not_block_the_way(any_site, new_site, tmp_path):
    devices_url = (any_site.dir / "agent.conf").read_text().split('urls = ["')[1].split('"')[0]
    for junk in (b"", b"[]", b"NTRL\x01\x01" + bytes(200), bytes(2_000_000)):
        assert any_site.http("/v1/blocks?agent=x", junk, token=None, url=devices_url)[0] == 200

    forger = new_site()
    forger.edit("agent.conf", forger.url, devices_url)
    forger.agent("submit", write_captures(tmp_path / "forged", [CAPTURE | {"serial": "FORGED1"}]))
    assert "another key" in forger.agent("flush", status=2).stderr

    any_site.deliver(write_captures(tmp_path / "good", [CAPTURE]))
    assert [row["match"] for row in any_site.lookup(["AB12345678", "FORGED1"])] == ["exact", "none"]


def test_the_store_contract_holds_on_hbase(cluster):
    environment = {"NOTETRAIL_TEST_HBASE_PORT": str(cluster.home.port + 4),
                   "NOTETRAIL_TEST_HBASE_FRAMED": "1"}
    result = subprocess.run([ROOT / "build/tests/test-store", "--jobs", "2"], env=environment,
                            capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
