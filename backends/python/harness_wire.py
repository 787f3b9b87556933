"""The frames and records of the worker protocol; see docs/worker-protocol.md."""

import os
import struct
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum

SOCKET = 0


class Tag(IntEnum):
    PROTOCOL, NAME, VERSION, FAILURE, PID, END_STATUS, NEWEST_OPSET = range(1, 8)
    PASS = 10
    ONE_LEVEL, REWRITES, READS_FILES = 13, 14, 16
    MODEL, LEVEL, DISABLE = range(20, 23)
    RUN, INPUT, TIMED, FOLDER = 25, 26, 28, 29
    STATUS, MESSAGE = 40, 41
    RUNTIME_NANOSECONDS, WORKER_NANOSECONDS, LACKS_KERNEL = range(43, 46)
    ROUNDS_TO, ROUNDED_OPERATOR, CALIBRATES = range(54, 57)
    TAKES_MAPS = 59
    TENSOR, SEQUENCE, OPTIONAL, OTHER, MAP = range(60, 65)


class Status(IntEnum):
    OK, UNSUPPORTED, ERROR = range(3)


Record = tuple[Tag, bytes | str | int]


def encode(tag: Tag, payload: bytes | str | int) -> bytes:
    if isinstance(payload, int):
        payload = struct.pack("=Q", payload)
    elif isinstance(payload, str):
        payload = payload.encode(errors="replace")
    return struct.pack("=II", tag, len(payload)) + payload


def send(records: Iterable[Record]) -> None:
    message = b"".join(encode(*record) for record in records)
    with open(SOCKET, "wb", closefd=False) as stream:
        stream.write(struct.pack("=Q", len(message)) + message)


def refuse_to_start(spelled: str, error: Exception) -> None:
    """Here, where it needs no package, since the one that is missing may be onnx."""
    options = dict(option.split("=", 1) for option in spelled.split(","))
    problem = f"{sys.executable}: {error}"
    if isinstance(error, ImportError) and "packages" in options:
        problem += f"; run 'pip install {options['packages']}' for it, or give python=PATH"
    send([(Tag.PROTOCOL, 1), (Tag.FAILURE, problem)])


def read_exactly(size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        part = os.read(SOCKET, min(size - len(data), 1 << 20))
        if not part:
            raise EOFError
        data += part
    return bytes(data)


def receive() -> bytes:
    return read_exactly(struct.unpack("=Q", read_exactly(8))[0])


def records_of(message: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(message):
        tag, size = struct.unpack_from("=II", message, at)
        at += 8 + size
        yield tag, message[at - size : at]
