"""The bundle's script, on the emulator and a mock of compute-sanitizer."""

import json
import os
import shutil
import subprocess
import sys
import tarfile

from building import BUILD, NODE_TESTS, ROOT

CUDA = ROOT / "backends/cuda"
TOOLS = ["memcheck", "racecheck", "synccheck", "initcheck"]
# It runs the program once, and racecheck has something to report.
SANITIZER = """#!/bin/bash
echo "$*" >>calls
tool=$2 log=${8/\\%p/$$}
echo "========= COMPUTE-SANITIZER" >"$log"
[[ $tool == racecheck ]] && echo "========= Error: Race reported" >>"$log"
[[ $tool != memcheck ]] || "${@:9}" --filter generated
"""
QUICK_WORKLOADS = """
REPEATS = (1, 2)
SIZES = {"small": Workloads([product("int8", 1, 300, 1)], [convolution("float16", 1, 4, 3)], [])}
"""


def test_the_script_goes_on_after_a_failure_and_keeps_its_reports(tmp_path):
    shutil.copy(CUDA / "bundle-run", tmp_path / "run")
    (tmp_path / "harness").symlink_to(BUILD / "harness")
    with tarfile.open(tmp_path / "node-tests.tar.gz", "w:gz") as archive:
        archive.add(NODE_TESTS / "test_add", "node/test_add")
    workloads = shutil.copytree(CUDA / "workloads", tmp_path / "workloads")
    with (workloads / "gpu_workloads.py").open("a") as source:
        source.write(QUICK_WORKLOADS)
    subprocess.run([sys.executable, workloads / "onnx_net.py"], check=True)
    sanitizer = tmp_path / "sanitizer"
    sanitizer.write_text(SANITIZER)
    sanitizer.chmod(0o755)

    env = os.environ | {"COMPUTE_SANITIZER": str(sanitizer)}
    command = [tmp_path / "run", "cuda-emu", "1"]
    done = subprocess.run(command, capture_output=True, text=True, env=env)

    text = (tmp_path / "result.txt").read_text()
    assert done.returncode == 1 and "\n1 steps failed" in text, text
    assert "EMULATED" in text and "Race reported" in text
    assert text.index("racecheck has reports") < text.index("against the emulator: exit status 0")
    calls = (tmp_path / "calls").read_text().splitlines()
    assert [call.split()[1] for call in calls] == TOOLS
    assert all("cuda-emu:allocate=each" in call for call in calls)
    results = tmp_path / "results"
    for name in ("alone.db", "beside.db", "alone/index.html", "conformance.xml"):
        assert (results / name).stat().st_size
    timing = json.loads((results / "timing.json").read_text())
    assert not timing["on_gpu"] and timing["rows"][0]["name"] == "MatMulInteger-int8-1x300-300x1"


def test_a_program_without_kernels_makes_no_bundle(tmp_path):
    command = [sys.executable, CUDA / "make_bundle.py", shutil.which("true"), tmp_path / "bundle"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "without nvcc" in done.stderr
    assert not (tmp_path / "bundle").exists()
