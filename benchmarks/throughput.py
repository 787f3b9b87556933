"""Fuzzing beside a bare loop, and on two cores: throughput.py STORE

STORE holds the common findings of onnxruntime 1.25.1, and is left as it is.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measuring import BUILD, OLD_ORT, harness


def fuzz(jobs: int, cores: list[int]) -> dict[str, Any]:
    os.sched_setaffinity(0, cores[:jobs])
    with tempfile.TemporaryDirectory() as scratch:
        store = shutil.copy(sys.argv[1], Path(scratch))
        flags = ["--time=2m", "--seed=9", "--regress=off", "-j", jobs, "--store", store]
        # The bare loop has these cases, and no kept ones to replay.
        flags += ["--large=0", "--domains=ai.onnx"]
        return harness("fuzz", "-b", OLD_ORT, *flags).answer


def bare_rate(core: int) -> float:
    os.sched_setaffinity(0, [core])
    return float(subprocess.check_output([BUILD / "benchmarks/bare-loop", OLD_ORT, "5000"]))


def main() -> None:
    subprocess.run(
        [Path(sys.executable).with_name("ninja"), "--quiet", "-C", BUILD, "benchmarks/bare-loop"],
        check=True,
    )
    cores = sorted(os.sched_getaffinity(0))
    # A shared machine drifts, so the bare loop is timed on both sides of the run.
    before = bare_rate(cores[0])
    one = fuzz(1, cores)
    bare = (before + bare_rate(cores[0])) / 2
    two = fuzz(2, cores)
    rate = one["cases"] / one["cpu_seconds"]
    print(f"cases per CPU-second: {rate:.0f}, or {rate / bare:.0%} of the bare loop's {bare:.0f}")
    print(f"inside onnxruntime: {one['backend_cpu_seconds'] / one['cpu_seconds']:.0%}")
    print(f"tight share: {one['tight_share']:.1%}")
    print(f"two jobs give {two['cases'] / one['cases']:.2f} times the cases of one")


if __name__ == "__main__":
    main()
