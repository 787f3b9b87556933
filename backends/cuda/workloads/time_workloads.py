"""Times a backend, beside PyTorch if that is installed: time_workloads.py BACKEND SIZE JSON

It runs in the bundle's folder. With the size `small`, PyTorch runs on the CPU.
"""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from gpu_workloads import REPEATS, SIZES, Model, Operation


def bench(backend: str, folder: str) -> float:
    command = ["./harness", "bench", folder, "-b", backend, "--time", "0.1s", "--timeout", "30s"]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return float(json.loads(done.stdout)["results"][0]["run_seconds"])


def engine_seconds(workload: Operation | Model, backend: str, size: str) -> float | None:
    """None if it is lost in the noise."""
    folder = f"workloads/{size}/timed/{workload.name}"
    if isinstance(workload, Model):
        return bench(backend, folder)
    few, many = (bench(backend, f"{folder}-{repeats}") for repeats in REPEATS)
    return (many - few) / (REPEATS[1] - REPEATS[0]) if many > few else None


def torch_seconds(workload: Operation | Model, size: str) -> float | None:
    if not find_spec("torch"):
        return None
    from torch_net import seconds_of

    try:
        return seconds_of(workload, "cuda" if size == "full" else "cpu")
    except (RuntimeError, AssertionError) as error:  # the second is of a build without CUDA
        print(f"PyTorch cannot run {workload.name}: {error}")
        return None


def describe(workload: Operation | Model, seconds: float | None) -> str:
    if not seconds:
        return f"{'-':>25}"
    rate = (
        f"{workload.flops / seconds / 1e12:.1f} TFLOP/s" if isinstance(workload, Operation) else ""
    )
    return f"{seconds * 1e3:8.3f} ms{rate:>14}"


def main() -> int:
    backend, size, report = sys.argv[1:]
    rows = []
    workloads: list[Operation | Model] = [*SIZES[size].timed, *SIZES[size].models]
    print(f"{'':42}{'engine':>25}{'PyTorch':>25}  share of PyTorch's speed")
    for workload in workloads:
        try:
            own = engine_seconds(workload, backend, size)
        except RuntimeError as error:
            print(f"{workload.name} FAILED: {error}", flush=True)
            continue
        other = torch_seconds(workload, size)
        share = f"  {other / own:.2f}" if own and other else ""
        print(f"{workload.name:42}{describe(workload, own)}{describe(workload, other)}{share}")
        sys.stdout.flush()
        # What is measured must outlast a step that runs out of time.
        rows.append({"name": workload.name, "seconds": own, "pytorch_seconds": other})
        Path(report).write_text(
            json.dumps({"backend": backend, "on_gpu": size == "full", "rows": rows})
        )
    return len(rows) < len(workloads)


if __name__ == "__main__":
    sys.exit(main())
