"""The line between the agents and the devices' address."""

import collections
import contextlib
import http.client
import http.server
import random
import threading
import time
from collections.abc import Iterator

STALL_SECONDS = 1.5


class Proxy(http.server.ThreadingHTTPServer):
    """`mode` is "open", "down", "cut", "stall" or "duplicate"."""

    request_queue_size = 64

    def __init__(self, target_port: int, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.target_port = target_port
        self.chance = random.Random(seed)
        self.mode = "open"
        self.spoilt = 0
        self.earlier: collections.deque[tuple[str, bytes]] = collections.deque(maxlen=200)
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    @contextlib.contextmanager
    def set_to(self, mode: str) -> Iterator[None]:
        before, self.mode = self.mode, mode
        try:
            yield
        finally:
            self.mode = before

    def forward(self, path: str, body: bytes, cut_at: int | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.target_port, timeout=60)
        with contextlib.closing(connection):
            connection.connect()
            # The line may have gone down while this request was stalled.
            if self.mode == "down":
                raise ConnectionAbortedError
            connection.request("POST", path, body[:cut_at], {
                "Content-Type": "application/octet-stream", "Content-Length": str(len(body))})
            if cut_at is not None:
                raise ConnectionAbortedError
            reply = connection.getresponse()
            return reply.status, reply.read()


class Relay(http.server.BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            super().handle()

    def do_POST(self) -> None:
        proxy, chance, mode = self.server, self.server.chance, self.server.mode
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        on_the_way_there = chance.random() < 0.5
        proxy.spoilt += mode != "open"
        if len(body) < length:
            raise ConnectionAbortedError
        if mode == "stall" and on_the_way_there:
            time.sleep(chance.uniform(0, STALL_SECONDS))
        if mode == "duplicate":
            proxy.forward(self.path, body)
            if proxy.earlier:
                proxy.forward(*chance.choice(proxy.earlier))
        cut_at = chance.randrange(length) if mode == "cut" and on_the_way_there else None
        status, answer = proxy.forward(self.path, body, cut_at)
        proxy.earlier.append((self.path, body))

        if mode == "stall" and not on_the_way_there:
            time.sleep(chance.uniform(0, STALL_SECONDS))
        if mode == "cut" and not answer:
            raise ConnectionAbortedError
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer[:chance.randrange(len(answer))] if mode == "cut" else answer)
        self.close_connection = mode == "cut"

    def log_message(self, format: str, *arguments: object) -> None:
        pass
