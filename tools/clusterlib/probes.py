"""Round trips that tell whether a server is ready. None of them changes anything."""

import http.client
import socket
import ssl
import struct

LOOPBACK = "127.0.0.1"


def port_is_free(port: int) -> bool:
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def accepts(port: int) -> bool:
    with socket.socket() as client:
        client.settimeout(2)
        return client.connect_ex((LOOPBACK, port)) == 0


def http_status(port: int, tls: bool = False, path: str = "/", host: str = LOOPBACK) -> int | None:
    """The status of a GET."""
    connection = http.client.HTTPConnection(host, port, timeout=5)
    if tls:
        # Nothing is sent or believed here, so the certificate does not matter.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        connection = http.client.HTTPSConnection(host, port, timeout=5, context=context)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def gateway_reaches_hbase(port: int, framed: bool, compact: bool) -> bool:
    """Asks for the namespaces, which the master lists only once it has initialised."""
    method = b"listNamespaceDescriptors"
    if compact:
        name = b"\x00" + bytes([len(method)]) + method
        call, success = b"\x82\x21" + name, b"\x82\x41" + name + b"\x09\x00"
    else:
        name = struct.pack(">I", len(method)) + method + bytes(4)
        call, success = b"\x80\x01\x00\x01" + name, b"\x80\x01\x00\x02" + name + b"\x0f\x00\x00"
    call += b"\x00"
    prefix = struct.pack(">I", len(call)) if framed else b""
    try:
        with socket.create_connection((LOOPBACK, port), timeout=5) as client:
            client.sendall(prefix + call)
            with client.makefile("rb") as reply:
                return reply.read(len(prefix) + len(success))[len(prefix):] == success
    except OSError:
        return False
