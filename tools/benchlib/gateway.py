"""A client of HBase's thrift2 gateway, in the compact protocol.

A request is bytes, so that a benchmark can encode it before it starts the clock. Thrift's C
accelerator decodes the replies. Give each thread a Gateway of its own."""

import contextlib
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from thrift.protocol.TCompactProtocol import TCompactProtocolAccelerated
from thrift.Thrift import TApplicationException, TMessageType, TType
from thrift.transport import TSocket, TTransport

# Types of the compact protocol. A field's header is its type and the step from the last field's id.
I32, BINARY, LIST, STRUCT = 5, 8, 9, 12
STOP = b"\x00"

FSYNC_WAL = 4
PREAD = 3
ROW_INDEX_V1 = 7
BLOCK_BYTES = 16 * 1024


class GatewayError(RuntimeError):
    pass


def varint(number: int) -> bytes:
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    digits.append(number)
    return bytes(digits)


_SHORT_LENGTHS = [varint(length) for length in range(128)]


def sized(data: bytes) -> bytes:
    return (_SHORT_LENGTHS[len(data)] if len(data) < 128 else varint(len(data))) + data


def _header(step: int, kind: int) -> bytes:
    return bytes([step << 4 | kind])


def _binary(step: int, data: bytes) -> bytes:
    return _header(step, BINARY) + sized(data)


def _i32(step: int, number: int) -> bytes:
    return _header(step, I32) + varint(2 * number)


def _list_start(step: int, kind: int, count: int) -> bytes:
    size = _header(count, kind) if count < 15 else _header(15, kind) + varint(count)
    return _header(step, LIST) + size


def _structs(step: int, structs: Sequence[bytes]) -> bytes:
    return _list_start(step, STRUCT, len(structs)) + b"".join(structs)


def _call(method: str) -> bytes:
    return b"\x82\x21\x00" + sized(method.encode())


def _table_name(table: str) -> bytes:
    namespace, _, name = table.rpartition(":")
    return _binary(1, namespace.encode() or b"default") + _binary(1, name.encode()) + STOP


_ONE_CELL = _list_start(1, STRUCT, 1)
_SYNCED = _i32(4, FSYNC_WAL)


def put(row: bytes, family: bytes, qualifier: bytes, value: bytes = b"") -> bytes:
    """One cell for put_multiple, synced to disk as the sink's are."""
    return b"\x18%b%b\x18%b\x18%b\x18%b\x00%b\x00" % (
        sized(row), _ONE_CELL, sized(family), sized(qualifier), sized(value), _SYNCED)


def put_multiple(table: str, puts: Sequence[bytes]) -> bytes:
    """A framed gateway takes at most 2 MiB in a request."""
    return _call("putMultiple") + _binary(1, table.encode()) + _structs(1, puts) + STOP


def get_multiple(table: str, rows: Sequence[bytes]) -> bytes:
    """The answer has a Row for each key, in order. A missing one has no cells."""
    gets = [b"\x18%b\x00" % sized(row) for row in rows]
    return _call("getMultiple") + _binary(1, table.encode()) + _structs(1, gets) + STOP


def scan(table: str, start: bytes = b"", stop: bytes = b"", *, limit: int, family: bytes = b"",
         filter_text: bytes = b"", row_filter: bytes = b"") -> bytes:
    """Rows from `start` up to `stop`, or the end, in one family or all, read as the sink does.

    `filter_text` is in HBase's filter language, and `row_filter` is its protobuf Filter.
    The gateway reserves memory for `limit` rows, and a huge one ends it."""
    columns = [_binary(1, family) + STOP] if family else []
    fields = _binary(1, start) + _binary(1, stop) + _structs(1, columns) + _i32(1, limit)
    fields += _binary(3, filter_text) + _i32(7, PREAD) if filter_text else _i32(10, PREAD)
    fields += _i32(1, limit)
    if row_filter:
        fields += _binary(3, row_filter)
    return (_call("getScannerResults") + _binary(1, table.encode())
            + _header(1, STRUCT) + fields + STOP + _i32(1, limit) + STOP)


def fuzzy_filter(row: bytes, open_places: Sequence[bool]) -> bytes:
    """A row_filter that skips to the rows which equal `row` outside its open places."""
    fixed = bytes(0 if is_open else byte for byte, is_open in zip(row, open_places, strict=True))
    pair = b"\x0a" + sized(fixed) + b"\x12" + sized(bytes(open_places))
    settings = b"\x0a" + sized(pair) + b"\x10\x01"
    return (b"\x0a" + sized(b"org.apache.hadoop.hbase.filter.FuzzyRowFilter")
            + b"\x12" + sized(settings))


def _spec(*fields: tuple[int, int, str, Any]) -> tuple[Any, ...]:
    """Describes a struct to the accelerator, which wants each field at the index of its id."""
    by_id = {each[0]: (*each, None) for each in fields}
    return tuple(by_id.get(number) for number in range(max(by_id) + 1))


def _list_of(struct: Any) -> tuple[Any, ...]:
    return TType.STRUCT, [struct, struct.thrift_spec], False


@dataclass(slots=True)
class Cell:
    qualifier: bytes = b""
    value: bytes = b""
    thrift_spec: ClassVar = _spec((2, TType.STRING, "qualifier", "BINARY"),
                                  (3, TType.STRING, "value", "BINARY"))


@dataclass(slots=True)
class Row:
    key: bytes = b""
    cells: Sequence[Cell] = ()
    thrift_spec: ClassVar = _spec((1, TType.STRING, "key", "BINARY"),
                                  (2, TType.LIST, "cells", _list_of(Cell)))


@dataclass
class _Failure:
    message: str = "no cause given"
    thrift_spec: ClassVar = _spec((1, TType.STRING, "message", "UTF8"))


@dataclass
class _Region:
    start: bytes = b""
    thrift_spec: ClassVar = _spec((3, TType.STRING, "start", "BINARY"))


@dataclass
class _Location:
    region: _Region = field(default_factory=_Region)
    thrift_spec: ClassVar = _spec((2, TType.STRUCT, "region", [_Region, _Region.thrift_spec]))


@dataclass
class _Reply:
    items: Sequence[Any] = ()
    failure: _Failure | None = None


def _read_reply(transport: Any, item: type) -> Sequence[Any]:
    protocol = TCompactProtocolAccelerated(transport, fallback=False)
    method, kind, _ = protocol.readMessageBegin()
    if kind == TMessageType.EXCEPTION:
        refusal = TApplicationException()
        refusal.read(protocol)
        raise GatewayError(f"{method}: {refusal}")
    reply = _Reply()
    protocol._fast_decode(reply, protocol, [_Reply, _spec(
        (0, TType.LIST, "items", _list_of(item)),
        (1, TType.STRUCT, "failure", [_Failure, _Failure.thrift_spec]))])
    if reply.failure:
        raise GatewayError(f"{method}: {reply.failure.message}")
    return reply.items


def decode(reply: bytes) -> Sequence[Row]:
    """The rows in what Gateway.exchange returned; none for a write. Raises what HBase refused."""
    return _read_reply(TTransport.TMemoryBuffer(reply), Row)


class Gateway:
    def __init__(self, link: socket.socket, framed: bool) -> None:
        self._link = link
        self._framed = framed
        stream = TSocket.TSocket()
        stream.setHandle(link)
        self._input = TTransport.TBufferedTransport(stream, 1 << 16)

    def send(self, *frames: bytes) -> None:
        if self._framed:
            frames = tuple(len(frame).to_bytes(4, "big") + frame for frame in frames)
        self._link.sendall(b"".join(frames))

    def receive(self) -> bytes:
        """The next reply, left for `decode`. Only a frame tells where it ends."""
        if not self._framed:
            raise GatewayError("replies cannot be kept undecoded: the gateway is not framed")
        return bytes(self._input.readAll(int.from_bytes(self._input.readAll(4), "big")))

    def exchange(self, request: bytes) -> bytes:
        self.send(request)
        return self.receive()

    def _ask(self, item: type, *frames: bytes) -> Sequence[Any]:
        self.send(*frames)
        reply = TTransport.TMemoryBuffer(self.receive()) if self._framed else self._input
        return _read_reply(reply, item)

    def call(self, *frames: bytes) -> Sequence[Row]:
        return self._ask(Row, *frames)

    def splits_of(self, table: str) -> list[bytes]:
        """Where each region but the first starts."""
        request = _call("getAllRegionLocations") + _binary(1, table.encode()) + STOP
        return sorted(location.region.start for location in self._ask(_Location, request))[1:]

    def create_table(self, table: str, family: bytes, splits: Sequence[bytes] = ()) -> None:
        """With the block size and encoding of the sink's own tables."""
        column = _binary(1, family) + _i32(3, BLOCK_BYTES) + _i32(4, ROW_INDEX_V1) + STOP
        frames = [_call("createTable") + _header(1, STRUCT) + _header(1, STRUCT)
                  + _table_name(table) + _structs(1, [column]) + STOP]
        if splits:
            frames[-1] += _list_start(1, BINARY, len(splits))
        # The gateway takes the whole frame for a key, unless it had to copy the key from the next.
        for key in splits:
            frames[-1] += varint(len(key))
            frames.append(key)
        frames[-1] += STOP
        self.call(*frames)

    def _administer(self, method: str, table: str) -> None:
        self.call(_call(method) + _header(1, STRUCT) + _table_name(table) + STOP)

    def flush_table(self, table: str) -> None:
        """Moves the rows from memory to store files. The gateway has no call but this for it."""
        self._administer("disableTable", table)
        self._administer("enableTable", table)

    def drop_table(self, table: str) -> None:
        self._administer("disableTable", table)
        self._administer("deleteTable", table)


@contextlib.contextmanager
def connect(port: int, *, framed: bool) -> Iterator[Gateway]:
    """`framed` is store.hbase.framed of sink.conf. The gateway drops a link idle for a minute."""
    with socket.create_connection(("127.0.0.1", port), timeout=300) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Gateway(link, framed)
