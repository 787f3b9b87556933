#!/usr/bin/env -S python3 -IS
"""A worker that answers each model as the file of its option `script` says.

That holds a JSON list. A graph named line_N_ gets item N as its error, or a wrong result for null.
"""

import json
import re
import struct
import sys

with open(dict(word.split("=", 1) for word in sys.argv[1:])["script"]) as file:
    script = json.load(file)


def send(*records):
    message = b""
    for tag, value in records:
        payload = struct.pack("=Q", value) if isinstance(value, int) else value
        message += struct.pack("=II", tag, len(payload)) + payload
    sys.stdout.buffer.write(struct.pack("=Q", len(message)) + message)
    sys.stdout.buffer.flush()


def count_runs(request):
    at = runs = 0
    while at < len(request):
        tag, size = struct.unpack_from("=II", request, at)
        at, runs = at + 8 + size, runs + (tag == 25)
    return runs


send((1, 1), (13, 1))
while header := sys.stdin.buffer.read(8):
    request = sys.stdin.buffer.read(*struct.unpack("=Q", header))
    line = re.search(rb"line_(\d+)_", request)
    error = script[int(line[1])] if line else "this is no model of the script"
    if error:
        send((40, 2), (41, error.encode()))
    else:
        send(*[(25, b"")] * count_runs(request))
