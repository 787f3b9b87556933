"""Runs the optimized harness, and takes its time and memory."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
BUILD = Path(__file__).resolve().parents[1] / "build"
HARNESS = BUILD / "harness"
OLD_ORT, NEW_ORT = "ort:version=1.25.1", "ort:version=1.31.1"


@dataclass
class Measured:
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float  # of all processes
    megabytes: float  # the peak of the largest process


def harness(*words: object) -> Measured:
    # GNU time starts small, where a fork of Python would count Python's memory.
    command = ["/usr/bin/time", "-qf", "%U %S %M", str(HARNESS), *map(str, words), "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds, answer = time.perf_counter() - start, json.loads(done.stdout)
    if "error" in answer:
        raise SystemExit(answer["error"])
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Measured(answer, seconds, user + system, kilobytes / 1024)
