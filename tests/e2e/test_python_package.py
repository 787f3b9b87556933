"""The package onnx_harness. Each function as a backend costs the start of a Python."""

import importlib
import os
import threading
import time

import ml_dtypes
import numpy as np
import onnx
import pytest
from building import ROOT, f32
from running import CORPUS, HARNESS, OLD_ORT

import onnx_harness
from onnx_harness import HarnessError, Tool, assert_conforms, assert_same, fuzz, minimize, replay

X = {"x": f32(1, -2)}


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.setenv("HARNESS_PROGRAM", str(HARNESS))


def model_of(nodes, signature="(float[2] x) => (float[2] y)"):
    head = '<ir_version: 9, opset_import: ["" : 19]>'
    return onnx.parser.parse_model(f"{head} g {signature} {{ {nodes} }}")


RELU = model_of("y = Relu(x)")


def test_minimize_gives_a_case_that_replays(tmp_path):
    found = minimize(
        CORPUS / "found/onnxruntime/pad-maxpool-zeros", backends=[OLD_ORT], out=tmp_path / "-a, b"
    )
    assert (found.verdict, found.culprit) == ("bug", "Pad_Fusion")
    assert found.inputs["x"].max() < 0
    assert found.id in str(found) and found.id in repr(found) and "raw_data" not in repr(found)
    assert (tmp_path / "-a, b/repro.py").exists()
    got = replay(found.model, found.inputs, ["cpu", OLD_ORT])
    assert [got.verdict, *(each.verdict for each in got.results)] == ["bug", "pass", "bug"]
    assert "culprit  Pad_Fusion" in str(got)
    with pytest.raises(TypeError, match="verdict"):
        bool(got)


def test_names_and_paths_stay_text(tmp_path, monkeypatch):
    names = ["-a=b, c", "-a", "--json"]
    model = model_of("y = Sum(a, b, c)", "(float[2] a, float[2] b, float[2] c) => (float[2] y)")
    for index, name in enumerate(names):
        model.graph.input[index].name = model.graph.node[0].input[index] = name
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t, =p").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "t, =p"))
    onnx.save(model, "--json", "protobuf")
    values = [f32(1, 2), [3, 4], np.array([5.0, 6.0])]
    got = replay("--json", dict(zip(names, values, strict=True)), "cpu")
    assert got.verdict == "pass" and not got.generated_inputs
    assert all(f"{{{first}, {first + 1}}}" in str(got) for first in (1, 3, 5))
    assert not list((tmp_path / "t, =p").iterdir())


def test_inputs_may_be_a_list_of_any_kinds():
    model = model_of(
        "n = SequenceLength(s) u = Identity(t) v = Identity(b)",
        "(seq(float[1]) s, string[1] t, bfloat16[1] b) => (int64 n, string[1] u, bfloat16[1] v)",
    )
    inputs = [[f32(7), f32(8)], np.array(["é"], object), np.array([1.5], ml_dtypes.bfloat16)]
    got = replay(model, inputs, "reference")
    assert got.verdict == "pass" and not got.generated_inputs and "{1.5}" in str(got)


def test_assert_same_says_what_differs():
    scaled = model_of("k = Constant<value_float = 1.01>() t = Relu(x) y = Mul(t, k)")
    assert_same(RELU, scaled, X, "cpu", rtol=0.02)
    with pytest.raises(AssertionError, match=r"(?s)'y' differs by up to 0.01.*y = Relu\(x\)"):
        assert_same(RELU, scaled, X, "cpu")


def test_assert_conforms_fails_on_what_was_not_checked():
    assert_conforms(RELU, X, "cpu")
    newest = onnx.ModelProto()
    newest.CopyFrom(RELU)
    newest.opset_import[0].version = 28
    with pytest.raises(AssertionError, match=r"1\.25\.1: unsupported.*not checked"):
        assert_conforms(newest, X, ["cpu", OLD_ORT])
    past_the_end = model_of(
        "i = Constant<value_ints = [0]>() j = Add(i, k) y = Gather(x, j)",
        "(float[2] x, int64[1] k) => (float[1] y)",
    )
    with pytest.raises(AssertionError, match="not checked"):
        assert_conforms(past_the_end, X | {"k": [5]}, OLD_ORT)
    left_open = model_of("y = Cast<to = 2>(x)", "(float[2] x) => (uint8[2] y)")
    with pytest.raises(AssertionError, match="not checked"):
        assert_conforms(left_open, {"x": f32(-300, 1e9)}, "cpu")


def nap():
    raise ImportError("the worker has imported this module, and so lost the test's patch")


def stall():
    nap()


def test_a_lambda_that_hangs_is_a_finding(monkeypatch):
    monkeypatch.setitem(globals(), "nap", lambda: time.sleep(60))
    (got,) = replay(RELU, X, lambda model, inputs: stall(), timeout=0.3).results
    assert (got.backend, got.verdict, got.symptom) == ("python:callable=lambda", "bug", "hang")


def test_a_function_gets_a_fresh_model_and_may_name_its_outputs(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "backends/python")
    bridge = importlib.import_module("harness_callables")
    target = bridge.as_runtime(lambda model, inputs: {"z": 0, "y": model.graph.node.pop().op_type})
    session = target.load(RELU)
    assert [session(X), session(X)] == [["Relu"], ["Relu"]]


def test_fuzz_finds_the_wrong_result_and_the_crash_of_a_pass():
    def drop_relu(model):
        for node in model.graph.node:
            if node.op_type == "Abs":
                os._exit(3)
            node.op_type = node.op_type.replace("Relu", "Identity")
        return model

    aim = {"ops": ["Relu", "Abs"], "types": ["float32"], "opset": 17}
    got = fuzz(backends=[Tool(drop_relu)], cases=4, seed=1, **aim)
    wrong, crash = got.findings
    assert (got.verdict, got.cases, crash.symptom) == ("bug", 4, "crash")
    assert [node.op_type for node in wrong.model.graph.node] == ["Relu"]
    assert wrong.culprit == "drop_relu" and "negative" in wrong.headline
    assert wrong.headline in str(got) and "y = Relu" in str(wrong)


def test_fuzz_takes_pieces_of_a_model():
    got = fuzz(RELU, X, "cpu", cases=3, seed=1, ops=["Relu"])
    assert (got.verdict, got.findings, got.seed) == ("pass", (), 1)


def test_a_call_from_a_workers_import_is_refused(monkeypatch):
    monkeypatch.setenv("HARNESS_IMPORTING", "my_pass")
    with pytest.raises(HarnessError, match="move that call into a function"):
        replay(RELU)


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: replay(b"bytes"), TypeError, "ModelProto or a path"),
        (lambda: replay("cafe"), HarnessError, "cafe: No such file"),
        (lambda: replay(RELU, {"X": f32(1, 2)}), HarnessError, "^unknown input 'X'"),
        (lambda: replay(RELU, f32(1, 2)), TypeError, "dict of arrays"),
        (lambda: replay(RELU, []), ValueError, r"takes the inputs \['x'\]"),
        (lambda: replay(RELU, {"x": None}), TypeError, "input 'x'"),
        (lambda: replay(RELU, X, []), ValueError, "empty"),
        (lambda: replay(RELU, X, lambda model: model), TypeError, r"Tool\(function\)"),
        (lambda: replay(RELU, X, Tool(lambda model: LOCK)), TypeError, "cannot be copied"),
        (lambda: fuzz(ops="Relu"), ValueError, "a list"),
        (lambda: minimize(RELU, X, Tool(print), out="x"), ValueError, "your function"),
        (lambda: onnx_harness.compare(RELU, RELU, X, Tool(print)), TypeError, "runs models"),
    ],
)
def test_bad_input_gets_a_clear_error(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
