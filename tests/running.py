"""Runs the harness as a user does."""

import json
import os
import subprocess

from building import BUILD, ROOT

HARNESS = BUILD / "harness"
CORPUS = ROOT / "corpus/cases"
INT8_CASE = CORPUS / "headline/int8-negative-clamping"
OLD_ORT, NEW_ORT = "ort:version=1.25.1", "ort:version=1.31.1"
NEWEST_ORT = "ort:version=1.32.0"  # also that of the Python package, which reproducers run on
OPENVINO = "openvino:version=2026.5.1"
# Their folders in corpus/cases/found are replayed by test_tools.py.
TOOLS = [
    "onnx.inliner",
    "onnx.shape_inference",
    "onnx.version_converter",
    "onnxruntime.quantization",
    "onnxruntime.transformers.float16",
]


def faulty(fault):
    """The backend of tests/tools/faulty_worker.c."""
    return f"worker:command={BUILD / 'tests/faulty-worker'},fault={fault}"


def erring(*words, status=(0, 1), **variables):
    """The answer of a command on tests/tools/erring_runtime.py, which reads these variables."""
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests/tools")} | variables
    return answer(*words, "-b", "python:module=erring_runtime", status=status, env=env)


def harness(*words, status=0, **options):
    command = [HARNESS, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    wanted = status if isinstance(status, tuple) else (status,)
    assert done.returncode in wanted, done.stdout + done.stderr
    return done


def answer(*words, status=0, **options):
    return json.loads(harness(*words, "--json", status=status, **options).stdout)


def refusal(*words, **options):
    """The one line that a command prints when it cannot go on."""
    lines = harness(*words, status=2, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    return lines[0]


def findings(store):
    return answer("findings", "--store", store)["findings"]


def aimed(backend, store, ops, *words, status=(0, 1), seed=1, cases=40):
    """A short run whose cases depend on the seed alone."""
    aim = ["--ops", ops, "--nodes", 2, "--seed", seed, "--cases", cases, "--feedback", "off"]
    aim += ["--large", 0]
    return answer("fuzz", "-b", backend, *aim, "--store", store, *words, status=status)


def is_int8_clamping(finding):
    """On weights. On activations below opset 21 it is another finding, which 1.31.1 still has."""
    kind = (finding["culprit"], finding["symptom"], "Graph:activations" in finding["traits"])
    return kind == ("QDQPropagationTransformer", "wrong-value", False)
