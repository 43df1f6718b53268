"""Ways in which similar systems have failed their users. docs/guarantees.md lists them."""

import contextlib
import json
import os
import signal
import socket
import struct
import subprocess
import threading
import time

import pytest

from clusterlib import probes
from clusterlib.commands import wait_until_ready
from clusterlib.components import Flume, Gateway
from clusterlib.settings import Settings
from faultlib.disk import NO_LIMIT, Disk
from harness import BIN, stop, wait_until, write_captures
from test_agent import configure, notes, status, submit, wait_for_sightings

MIB = 1024 * 1024
YEAR_SECONDS = 365 * 24 * 3600
both_set_ups = pytest.mark.parametrize("any_site", ["embedded-salted", "hbase-salted"],
                                       indirect=True)


@pytest.fixture
def disk(tmp_path):
    return Disk(tmp_path / "disk")


@pytest.fixture
def faulty_site(new_site, disk):
    site = new_site()
    site.edit("sink.conf", 'path = "store"', f'path = "{disk.files}/store"')
    return site.start_sink(env=disk.environment)


@pytest.fixture
def cluster_site(cluster, tmp_path):
    """Its sink is not started yet. The cluster is whole again afterwards."""
    site = cluster.new_site(tmp_path / "site")
    configure(site, "retry_max_seconds = 1;")
    yield site
    cluster.control("start")
    site.close()


def devices_url(site):
    return (site.dir / "agent.conf").read_text().split('urls = ["')[1].split('"')[0]


def post_block(site, body):
    return site.http("/v1/blocks?agent=x", body, token=None, url=devices_url(site))[0]


@both_set_ups
@pytest.mark.parametrize("chunked", [False, True])
def test_a_70_mb_post_is_refused_and_delivery_goes_on(any_site, chunked):
    with socket.create_connection(("127.0.0.1", int(devices_url(any_site).split(":")[2])),
                                  timeout=60) as device:
        with contextlib.suppress(ConnectionError):  # the refusal may come before the end
            size = b"Transfer-Encoding: chunked" if chunked else b"Content-Length: %d" % (70 * MIB)
            device.sendall(b"POST /v1/blocks?agent=x HTTP/1.1\r\nHost: x\r\n%s\r\n\r\n" % size)
            for _ in range(70):
                device.sendall(b"%x\r\n%s\r\n" % (MIB, bytes(MIB)) if chunked else bytes(MIB))
            device.sendall(b"0\r\n\r\n" if chunked else b"")
        assert device.recv(12) == b"HTTP/1.1 413"
    assert post_block(any_site, bytes(2 * MIB)) == 200
    submit(any_site, 0)
    any_site.agent("flush", "--timeout", 120)
    assert any_site.sightings() == 10


def test_junk_cannot_fill_the_disk(site):
    for _ in range(40):
        assert post_block(site, os.urandom(2 * MIB)) == 200
    submit(site, 0)
    site.agent("flush")
    assert site.sightings() == 10 and "no room to set more events aside" in site.log()
    # The quota is 32 MiB, which may lie both in the store's log and in its tables.
    assert sum(path.stat().st_size for path in (site.dir / "store").iterdir()) < 70 * MIB


def test_a_slow_store_acknowledges_nothing_early_and_sigterm_drains(faulty_site, disk):
    site = faulty_site
    site.cli("import", write_captures(site.dir / "first", notes(0, 10)))
    disk.knobs.sync_us = 60_000_000
    logs = list((disk.files / "store").glob("*.log"))
    written = sum(log.stat().st_size for log in logs)
    importing = site.spawn("notetrail", "-c", site.dir / "client.conf", "import",
                           write_captures(site.dir / "second", notes(10, 1000)))
    wait_until(lambda: sum(log.stat().st_size for log in logs) > written + 10_000)
    submit(site, 2000)
    assert "timed out" in site.agent("flush", "--timeout", 1, status=2).stderr
    site.sink.send_signal(signal.SIGTERM)
    wait_until(lambda: "stopping" in site.log())
    assert importing.poll() is None and site.sink.poll() is None

    disk.knobs.sync_us = 0
    assert importing.wait(60) == 0 and site.sink.wait(60) == 0
    disk.cut_power()
    site.start_sink().agent("flush")
    assert site.sightings() == 1020


@pytest.mark.parametrize("count", [10, 10_000])
def test_a_full_store_refuses_writes_and_resumes_by_itself(faulty_site, disk, count):
    site = faulty_site
    site.cli("import", write_captures(site.dir / "first", notes(0, 10)))
    disk.knobs.room = 5 * count
    second = write_captures(site.dir / "second", notes(10, count))
    assert "No space" in site.cli("import", second, status=2).stderr
    wait_until(lambda: site.http("/healthz")[0] == 503)
    disk.knobs.room = NO_LIMIT
    wait_until(lambda: site.cli("import", second, status=None).returncode == 0, 60)
    site.sink.kill()
    site.sink.wait()
    disk.cut_power()
    assert site.start_sink().sightings() == 10 + count


def test_a_store_that_is_down_or_frozen_gives_errors_and_no_receipts(cluster, cluster_site):
    site = cluster_site.start_sink()
    submit(site, 0)
    site.agent("flush", "--timeout", 120)
    site.stop_sink()
    site.edit("sink.conf", "hbase: {", "hbase: { timeout_seconds = 2;")
    site.start_sink()
    submit(site, 10)

    def check_outage():
        result = site.cli("trace", "AB00000001", status=2)
        assert "HBase gateway" in result.stderr and not result.stdout
        assert site.http("/healthz")[0] == 503
        site.agent("flush", "--timeout", 1.5, status=2)
        assert status(site)["backlog_records"] == 10

    gateway = int(cluster.control("pid", "gateway").stdout)
    os.kill(gateway, signal.SIGSTOP)
    try:
        check_outage()
    finally:
        cluster.control("kill", "gateway")
    check_outage()
    cluster.control("start")
    site.agent("flush", "--timeout", 120)
    wait_until(lambda: site.http("/healthz")[0] == 200)
    assert len(site.rows("trace", "AB00000011")) == 1


@pytest.fixture
def start_flume(cluster, cluster_site, tmp_path):
    """Kills Flume, and starts it on a channel of this test's own, with these settings."""
    flume = Flume(cluster.home.dir / "cluster", Settings(cluster.home.dir))

    def start(*settings):
        flume.process.kill()
        command = flume.prepare()
        with open(flume.process.folder / "conf" / "flume.conf", "a") as config:
            config.writelines(f"notetrail.channels.disk.{line}\n" for line in (
                f"dataDirs = {tmp_path}/data", f"checkpointDir = {tmp_path}/checkpoint", *settings))
            config.writelines(f"notetrail.sinks.sink{n}.batch-size = 3\n" for n in range(1, 5))
        flume.process.launch(command)
        wait_until(lambda: probes.http_status(flume.settings.flume_port), 240, "Flume")

    yield start
    flume.process.kill()


def test_a_full_channel_refuses_more_and_outlives_a_kill(cluster, cluster_site, start_flume):
    site = cluster_site
    room_for_three = "capacity = 3", "transactionCapacity = 3", "keep-alive = 0"
    start_flume(*room_for_three)
    for first in range(0, 50, 10):
        submit(site, first)
    agent = site.start_agent()
    flume_log = cluster.home.dir / "cluster" / "flume.log"
    wait_until(lambda: "reached it's capacity" in flume_log.read_text(), 60, "a full channel")
    assert stop(agent) == 0 and status(site)["backlog_blocks"] == 5

    start_flume(*room_for_three)
    site.start_sink()
    wait_until(lambda: site.sightings() == 30, 120, "the channel's blocks, with no agent")
    site.agent("flush", "--timeout", 120)
    assert site.sightings() == 50


def test_flume_on_a_full_disk_takes_nothing_and_the_agent_says_so(cluster_site, start_flume):
    site = cluster_site.start_sink()
    start_flume(f"minimumRequiredSpace = {2 ** 60}")
    submit(site, 0)
    site.start_agent()
    wait_until(lambda: "refused the request" in (status(site)["last_error"] or ""), 60)
    assert status(site)["backlog_records"] == 10
    start_flume()
    wait_until(lambda: site.sightings() == 10, 120)


@pytest.mark.parametrize("framed", ["true", "false"])
def test_either_gateway_makes_split_tables_and_may_drop_idle_connections(
        cluster, cluster_site, framed):
    site = cluster_site
    site.edit("sink.conf", "framed = true", f"framed = {framed}")
    gateway = Gateway(cluster.home.dir / "cluster", Settings(site.dir))
    gateway.process.kill()
    try:
        gateway.process.launch([*gateway.prepare(), "-t", "500"])
        wait_until_ready([gateway])
        assert len(site.start_sink().rows("regions")) == 16
        time.sleep(1.5)
        site.cli("trace", "AB00000001", status=1)
    finally:
        gateway.process.kill()


def test_unframed_thrift_and_a_thrift1_gateway_are_named(new_site):
    site = new_site(store="hbase")
    name = b"getThriftServerType"

    def answer_as_thrift1():
        with gateway.accept()[0] as connection:
            with socket.create_connection(("127.0.0.1", site.port + 1), timeout=30) as peer:
                peer.sendall(struct.pack(">I", 0x80010001))
                peer.recv(1)
            connection.recv(100)
            reply = b"\x82\x41\x00" + bytes([len(name)]) + name + b"\x05\x00\x02\x00"
            connection.sendall(struct.pack(">I", len(reply)) + reply)

    with socket.create_server(("127.0.0.1", site.port + 4)) as gateway:
        threading.Thread(target=answer_as_thrift1, daemon=True).start()
        assert site.spawn("notetrail-sink", "-c", site.dir / "sink.conf").wait(60) == 2
    assert "framed transport" in site.log() and "speaks thrift1" in site.log()


def test_clock_steps_change_nothing(site, disk):
    configure(site, "settle_seconds = 1; heartbeat_seconds = 1; retry_max_seconds = 1;")
    site.start_agent(env=disk.environment)
    for step, years in enumerate([0, -10, 10, 0]):
        site.stop_sink()
        (site.inbox / f"{step}.csv").write_text(f"serial,time\nAB{step},2024-05-01T10:00:00Z")
        wait_until(lambda: status(site)["last_error"])
        disk.knobs.clock_step_seconds = years * YEAR_SECONDS
        site.start_sink()
        wait_for_sightings(site, step + 1)

    submit(site, 0)
    site.stop_sink()
    submit(site, 10)
    disk.knobs.clock_step_seconds = YEAR_SECONDS
    stepped = subprocess.run([BIN / "notetrail-agent", "-c", site.dir / "agent.conf", "status",
                              "--format", "json"], env=disk.environment, capture_output=True)
    assert json.loads(stepped.stdout)["oldest_age_seconds"] >= YEAR_SECONDS, "no step was seen"


def test_a_file_that_takes_anothers_name_and_inode_arrives_whole(site):
    site.start_agent()
    total = 0
    for count in 10, 5, 5, 20:
        write_captures(site.inbox / "today.jsonl", notes(total, count))
        total += count
        wait_for_sightings(site, total)


def test_a_serial_is_not_taken_for_the_longer_ones_that_share_its_salt(site):
    site.cli("import", write_captures(site.dir / "longer", notes(0, 5000)))
    assert site.rows("trace", "AB0000") == []


def test_a_serial_with_a_million_sightings_pages(site, tmp_path):
    count = int(os.environ.get("NOTETRAIL_TEST_WIDE_ROW", 50_000))
    path = tmp_path / "wide.csv"
    path.write_text("serial,time,id\n" + "".join(
        f"AA00000000,2024-05-01T10:00:00Z,{i}\n" for i in range(count)))
    site.cli("import", path)
    ids, position = [], ""
    while position is not None:
        _, page, headers = site.http(f"/v1/trace?serial=AA00000000&limit=10000{position}")
        ids += [int(json.loads(line)["id"]) for line in page.splitlines()]
        following = json.loads(headers["Notetrail-Summary"]).get("next")
        position = following and f"&position={following}"
    assert sorted(ids) == list(range(count))
