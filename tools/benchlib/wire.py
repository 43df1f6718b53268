"""Clients that only send ready bytes and await the answer's end, so that their own time is nil."""

import socket
import time
from collections.abc import Callable, Iterable

from .site import Site


def receive(connection: socket.socket) -> bytes:
    chunk = connection.recv(1 << 16)
    if not chunk:
        raise ConnectionError("the server closed the connection")
    return chunk


class ThinHttp:
    def __init__(self, site: Site) -> None:
        self.socket = socket.create_connection((site.connection.host, site.connection.port))
        self.authorization = site.headers["Authorization"]

    def close(self) -> None:
        self.socket.close()

    def request(self, path: str) -> bytes:
        return (f"GET {path} HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: {self.authorization}\r\n\r\n").encode()

    def trace_request(self, serial: str) -> bytes:
        return self.request(f"/v1/trace?serial={serial}&format=csv")

    def exchange(self, request: bytes) -> bytes:
        """The answer's body."""
        self.socket.sendall(request)
        answer = receive(self.socket)
        while b"\r\n\r\n" not in answer:
            answer += receive(self.socket)
        head, _, body = answer.partition(b"\r\n\r\n")
        length = int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0])
        while len(body) < length:
            body += receive(self.socket)
        if not head.startswith(b"HTTP/1.1 200"):
            raise ConnectionError(f"{head!r} {body!r}")
        return body


def time_each(exchange: Callable[[bytes], bytes],
              requests: Iterable[bytes]) -> tuple[list[float], list[bytes]]:
    """Each request's milliseconds, and its answer."""
    times_ms, answers = [], []
    for request in list(requests):
        start = time.perf_counter()
        answers.append(exchange(request))
        times_ms.append((time.perf_counter() - start) * 1000)
    return times_ms, answers
