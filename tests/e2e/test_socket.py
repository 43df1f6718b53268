"""The agent's local socket, and the example that uses it."""

import grp
import io
import json
import os
import socket
import zipfile

from harness import csv_rows, run, simulate, wait_until


def capture(serial, **fields):
    return json.dumps({"serial": serial, "time": "2024-05-01T10:00:00Z", **fields}) + "\n"


def connect(site):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(30)
    if client.connect_ex(str(site.dir / "s")) == 0:
        return client
    client.close()


def start(site):
    agent = site.start_agent()
    wait_until(lambda: connect(site)).close()
    return agent


def framed(content):
    data = content.encode() if isinstance(content, str) else content
    return len(data).to_bytes(4, "big") + data


def answer(client):
    def receive(count):
        data = b""
        while len(data) < count:
            data += (part := client.recv(count - len(data)))
            assert part, "the agent hung up"
        return data
    return json.loads(receive(int.from_bytes(receive(4), "big")))


def test_the_example_gets_hits_and_bad_records_and_an_answer_outlives_a_kill(site):
    site.edit("agent.conf", "inbox =", 'socket = "s"; inbox =')
    site.cli("watchlists", "add", "robbery", "AB00000002")
    wait_until(lambda: site.agent("flush") and (site.dir / "spool.db.watchlist").exists())
    site.stop_sink()
    agent = start(site)
    assert (site.dir / "s").stat().st_mode & 0o777 == 0o600

    def send(text, status=0):
        return json.loads(run("send-capture", site.dir / "s", stdin=text, status=status).stdout)

    both = capture("AB00000001") + capture("AB00000002")
    first = send(both)
    assert (first["status"], first["added"], first["watchlist_hits"]) == ("accepted", 2, 1)
    assert first["hits"] == [
        {"serial": "AB00000002", "match": "exact", "list": "robbery", "entry": "AB00000002"}]
    agent.kill()
    agent.wait(30)
    start(site)
    assert send(both) == first | {"added": 0}
    partly = send("serial,time\nAB00000003,2024-05-01 10:00\nAB00000004,never\n", 2)
    assert (partly["status"], partly["records"]) == ("bad-records", 1)
    assert "line 3" in partly["problems"][0]
    assert send("\x01\x02\x00\x03", 2)["status"] == "refused"
    site.start_sink().agent("flush")
    assert site.sightings() == 3


def test_stalled_vanished_and_oversize_clients_harm_nobody(site):
    group = grp.getgrgid(os.getgid()).gr_name
    site.edit("agent.conf", "inbox =", f'socket = "s"; socket_group = "{group}"; inbox =')
    start(site)
    assert (site.dir / "s").stat().st_mode & 0o777 == 0o660
    stalled = [connect(site) for _ in range(40)]
    for client in stalled[-20:]:
        client.sendall(framed(capture("AB00000009"))[:-1])
    with connect(site) as client:
        client.sendall(framed(capture("AB00000001")))
    with connect(site) as client:
        client.sendall(framed(capture("AB00000001")) + framed("") + b"\xff\xff\xff\xff")
        assert [answer(client)["records"] for _ in range(2)] == [1, 0]
        assert "larger than the limit" in answer(client)["error"]
        assert client.recv(1) == b""
    for client in stalled:
        client.close()
    site.agent("flush")
    assert site.sightings() == 1


def test_a_zip_is_read_like_the_file_in_it(site):
    site.edit("agent.conf", "inbox =", 'socket = "s"; inbox =')
    start(site)
    traffic = simulate(site.dir / "traffic.csv", 5000, "--no-status")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(traffic, traffic.name)
    with connect(site) as client:
        for content in (packed.getvalue(), traffic.read_bytes()):
            client.sendall(framed(content))
            got = answer(client)
            assert (got["status"], got["records"]) == ("accepted", 5000), got
    site.agent("flush")
    whole = sum("?" not in row["serial"] for row in csv_rows(traffic.read_text()))
    assert site.sightings() == whole


def test_a_file_in_the_sockets_place_is_left_alone(new_site):
    site = new_site()
    site.edit("agent.conf", "inbox =", 'socket = "s"; inbox =')
    (site.dir / "s").write_text("mine")
    assert "in use" in site.agent("run", status=2, timeout=30).stderr
    assert (site.dir / "s").read_text() == "mine"
