#!/usr/bin/env python3
"""A tool that answers each request with one model, which a test has written.

Its options are `model`, `rounds_to` (a DataType), `operators` (with + between) and `calibrates`.
`seen` is a file with the one output that its calibration saw.
"""

import struct
import sys
from pathlib import Path

options = dict(word.split("=", 1) for word in sys.argv[1:])


def send(*records):
    message = b""
    for tag, value in records:
        payload = struct.pack("=Q", value) if isinstance(value, int) else value
        message += struct.pack("=II", tag, len(payload)) + payload
    sys.stdout.buffer.write(struct.pack("=Q", len(message)) + message)
    sys.stdout.buffer.flush()


send(
    (1, 1),
    (13, 1),
    (14, 1),
    (54, int(options.get("rounds_to", 0))),
    *((55, op.encode()) for op in options.get("operators", "").split("+") if op),
    (56, int(options.get("calibrates", 0))),
)
while (header := sys.stdin.buffer.read(8)) and sys.stdin.buffer.read(*struct.unpack("=Q", header)):
    seen = [(25, b""), (60, Path(options["seen"]).read_bytes())] if "seen" in options else []
    send((20, Path(options["model"]).read_bytes()), *seen)
