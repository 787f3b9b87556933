"""Runs nvcc's PTX for the CUDA engine on the host: ptx_route.py BUILD [CASES [ARCHITECTURE...]]

For each architecture it reports spills, runs the node tests, and fuzzes. No result is a GPU's.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from ptx_translation import translate

ROOT = Path(__file__).parents[3]


def compile_ptx(folder, architecture):
    ptx = folder / f"compute_{architecture}.ptx"
    source = ROOT / "backends/cuda/device/launch.cu"
    command = ["nvcc", "-ptx", "-O2", f"-arch=compute_{architecture}", "-I", ROOT, source]
    subprocess.run([*command, "-o", ptx], check=True)
    return ptx


def spilled_bytes(ptx, architecture):
    """For each kernel of products and convolutions. Its stack counts, since it should need none."""
    entries = re.findall(r"\.entry (\w*(?:multiply|taps|windows)\w*)", ptx.read_text())
    command = ["ptxas", "-v", f"-arch=sm_{architecture}", "-e", ",".join(entries), ptx]
    command += ["-o", ptx.with_suffix(".cubin")]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    reports = dict(re.findall(r"Function properties for (\w+)\n(.*)", log))
    return {name: sum(map(int, re.findall(r"(\d+) bytes", reports[name]))) for name in entries}


def translated_backend(build, ptx, *flags):
    """The words for -b. Only what the PTX fuses is fused."""
    source, library = ptx.with_suffix(".c"), ptx.with_suffix(".so")
    source.write_text(translate(ptx.read_text()))
    exact = ["-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno"]
    command = ["clang", "-shared", "-fPIC", "-w", *exact, *flags, "-I", ROOT, source, "-lm"]
    subprocess.run([*command, "-o", library], check=True)
    return f"worker:command={build / 'tests/cuda/ptx-worker'},module={library}"


def failed_node_tests(harness, backend):
    command = [harness, "conform", "node-tests", "-b", backend, "--json"]
    run = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    print(f"Node tests, {backend}: {run['passed']} passed, {run['failed']} failed", flush=True)
    return {case["name"] for case in run["results"] if case["result"] == "failed"}


def check(build, cases, architecture):
    harness, folder = build / "harness", build / "ptx"
    folder.mkdir(exist_ok=True)
    ptx = compile_ptx(folder, architecture)
    spills = spilled_bytes(ptx, architecture)
    print(f"Compute {architecture}: {sum(spills.values())} bytes spill in {len(spills)} kernels")
    backend = translated_backend(build, ptx, "-O1", "-march=native")
    conforms = failed_node_tests(harness, backend) <= failed_node_tests(harness, "reference")
    store = folder / f"compute_{architecture}.db"
    store.unlink(missing_ok=True)
    fuzz = [harness, "fuzz", "-b", backend, "--seed", architecture, "--cases", cases]
    clean = subprocess.run([*fuzz, "--store", store], check=False).returncode == 0
    return conforms and clean and not any(spills.values())


if __name__ == "__main__":
    cases = sys.argv[2] if sys.argv[2:] else "50000"
    results = [check(Path(sys.argv[1]).resolve(), cases, a) for a in sys.argv[3:] or ["75", "90"]]
    sys.exit(not all(results))
