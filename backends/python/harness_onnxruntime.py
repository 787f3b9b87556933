"""onnxruntime as its own tools need it: to calibrate on the original, and to load the result."""

import importlib
import os
from typing import Any

import onnx
from harness_rewrites import Runs
from harness_targets import Session

PROBE = '<ir_version: 8, opset_import: ["" : {}]> g (float[1] x) => (float[1] y) {{ y = Neg(x) }}'
LONGEST_MESSAGE = 2000


def load(model: onnx.ModelProto) -> Session:
    ort: Any = importlib.import_module("onnxruntime")
    settings = ort.SessionOptions()
    settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads, settings.log_severity_level = 1, 4
    session = ort.InferenceSession(
        model.SerializeToString(), settings, ["CPUExecutionProvider"], enable_fallback=0
    )
    return lambda feeds: list(session.run(None, feeds))


def error_of(model: onnx.ModelProto, runs: Runs) -> str:
    """Empty if it loads and runs."""
    try:
        session = load(model)
        for feeds in runs:
            session(feeds)
    except Exception as error:
        return str(error) or type(error).__name__
    return ""


def trouble_with(model: onnx.ModelProto, runs: Runs) -> str:
    """As error_of, in a child process, so that a kernel's crash is not taken for the tool's."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, error_of(model, runs).encode(errors="replace")[:LONGEST_MESSAGE])
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, errors="replace") as pipe:
        message = pipe.read()
    return "it crashes" if os.waitpid(child, 0)[1] else message


def newest_opset() -> int:
    opsets = range(onnx.defs.onnx_opset_version(), 0, -1)
    return next(n for n in opsets if not error_of(onnx.parser.parse_model(PROBE.format(n)), []))
