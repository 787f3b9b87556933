"""A reproducer shows its failure without the harness, and `export` says whether it does."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from building import ROOT, f32, model_of_node, save_text, write_case
from running import (
    CORPUS,
    INT8_CASE,
    NEWEST_ORT,
    OLD_ORT,
    OPENVINO,
    aimed,
    answer,
    faulty,
    findings,
    harness,
)


def run_alone(*words):
    """The harness is on no PATH of the tests."""
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("name", "backend", "sign"),
    [
        ("onnxruntime/div-mul-integers", OLD_ORT, "WRONG"),
        ("onnxruntime/cast-least-float8e8m0-to-bool", NEWEST_ORT, "WRONG"),
        ("openvino/quantize-negative-scale", OPENVINO, "WRONG"),
        ("onnx.reference/grouped-convtranspose-bias", "python:module=onnx.reference", "WRONG"),
        ("onnxslim/symbolic-broadcast", "python:module=onnxslim", "refuses the inputs"),
    ],
)
def test_each_kind_of_backend(name, backend, sign, tmp_path):
    answer("minimize", CORPUS / "found" / name, "-b", backend, "--out", tmp_path, status=1)
    done = run_alone(tmp_path / "repro.py")
    assert done.returncode == 1 and sign in done.stdout + done.stderr, done.stdout + done.stderr
    assert "harness" not in (tmp_path / "repro.py").read_text()


@pytest.mark.parametrize("fault", ["fresh-memory", "second-run"])
def test_failures_that_a_plain_run_would_miss(fault, tmp_path):
    if fault == "fresh-memory":
        inputs = [np.zeros((40, 0), np.uint8), np.zeros((0, 40), np.uint8)]
        model = model_of_node("MatMulInteger", inputs)
    else:
        inputs = [f32([[1, 2]])]
        text = """g (float[1,1,2] x) => (float[1] y) {
            n, m, v = BatchNormalization<training_mode=1>(x, s, b, mean, var) y = Neg(m) }"""
        constants = {"s": f32(2), "b": f32(3), "mean": f32(4), "var": f32(5)}
        model = onnx.load(save_text(tmp_path / "m.onnx", text, **constants))
    case = write_case(tmp_path / "case", model, inputs)
    answer("minimize", case, "-b", OLD_ORT, "--out", tmp_path / "small", status=1)
    assert "WRONG" in run_alone(tmp_path / "small/repro.py").stdout


def test_export_runs_it_and_writes_a_test(tmp_path):
    store = tmp_path / "store.db"
    aim = ["--types", "float32,int64", "--opset", 19, "--nodes", 1]
    # The Python that runs the reproducers has this release.
    aimed(NEWEST_ORT, store, "MaxPool", *aim, cases=300, status=1)
    first = findings(store)[0]["id"]
    answer("bisect", first, "-b", OLD_ORT, "-b", NEWEST_ORT, "--store", store, status=(0, 1))
    export = ["export", "--top", 2, "--store", store, "--out", tmp_path / "top", "--python"]
    exported = answer(*export, sys.executable)["exported"]
    assert [each["reproduced"] for each in exported] == [True, True]
    report = (tmp_path / "top" / first / "report.md").read_text()
    assert "It fails on `ort 1." in report and "`ort 1.25.1" in report
    assert (
        "2 failed"
        in run_alone("-m", "pytest", "-q", "--rootdir", tmp_path, tmp_path / "top").stdout
    )
    assert answer(*export, "true")["exported"][0]["reproduced"] is False
    assert answer(*export, "false")["exported"][0]["reproduced"] is False
    assert answer(*export, tmp_path / "no-python")["exported"][0]["reproduced"] is None


def test_what_a_store_names_is_run_only_on_request(tmp_path):
    store = tmp_path / "store.db"
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests/tools"), "ERR": "y[0] = y[0] + 1"}
    aim = [
        "--ops",
        "Abs",
        "--types",
        "float32",
        "--opset",
        17,
        "--nodes",
        1,
        "--cases",
        2,
        "--seed",
        1,
    ]
    answer("fuzz", "-b", "python:module=erring_runtime", *aim, "--store", store, status=1, env=env)
    aimed(faulty("operands-swapped"), store, "Sub", status=1)
    export = ["export", "--top", 9, "--store", store, "--out", tmp_path / "top"]
    assert {each["reproduced"] for each in answer(*export, env=env)["exported"]} == {None}
    [got] = answer(*export, "--on", "erring*", "--top", 1, "--python", sys.executable, env=env)[
        "exported"
    ]
    assert got["reproduced"]


def test_a_report_names_no_folder_of_a_library(tmp_path):
    library = Path(harness("fetch", "ort", "1.25.1").stdout.splitlines()[-1])
    folder = tmp_path / "o'brien (old)/secret"
    folder.mkdir(parents=True)
    (folder / "libort.so").symlink_to(library)
    spec = "ort:lib=o'brien (old)/secret/libort.so"
    harness("minimize", INT8_CASE, "-b", spec, "--out", "out", cwd=tmp_path, status=(0, 1))
    report = (tmp_path / "out/report.md").read_text()
    assert "libort.so" in report and "secret" not in report and "brien" not in report
