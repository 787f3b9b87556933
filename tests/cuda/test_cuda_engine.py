"""The CUDA engine, in emulation. Nothing here runs on a GPU."""

import re
import shutil

import numpy as np
import onnx
import pytest
from building import (
    NO_BACKEND_HERE_PASSES,
    NODE_TESTS,
    f32,
    model_from_text,
    model_of_node,
    write_case,
)
from kernel_cases import LARGE_TILE_CASES, assert_exact
from onnx import TensorProto, numpy_helper
from running import CORPUS, OLD_ORT, aimed, answer, findings, harness, refusal

WRAPAROUND = CORPUS / "headline/float-to-uint32-wraparound"


def test_node_tests_pass_or_are_unsupported():
    run = answer("conform", NODE_TESTS, "-b", "cuda-emu", status=1)
    failed = {case["name"] for case in run["results"] if case["result"] == "failed"}
    assert run["passed"] >= 1480 and failed == NO_BACKEND_HERE_PASSES


def test_fuzzing_finds_nothing(tmp_path):
    run = answer(
        "fuzz", "-b", "cuda-emu", "--seed", 1, "--cases", 300, "--store", tmp_path / "s.db"
    )
    assert run["findings"] == 0 and run["unsupported"] < 100


@pytest.mark.parametrize("other", ["cpu", OLD_ORT])
def test_the_wraparound_is_a_matter_of_portability(other, tmp_path):
    pair = ["-b", other, "-b", "cuda-emu"]
    assert answer("replay", WRAPAROUND, *pair)["verdict"] == "portability"
    shown = harness("replay", WRAPAROUND, *pair, "--fail-on", "portability", status=1).stdout
    assert re.search(r"\b0 +4294967295", shown) and re.search(r"node +\w+ = Cast", shown)
    assert "emulated" in shown and "Clip" in shown
    harness("minimize", WRAPAROUND, *pair, "--out", tmp_path)
    assert [node.op_type for node in onnx.load(tmp_path / "model.onnx").graph.node] == ["Cast"]
    assert numpy_helper.to_array(onnx.load_tensor(next(tmp_path.rglob("input_0.pb")))).size == 1


def test_portability_is_stored_and_fails_a_run_only_on_request(tmp_path):
    words = ["Cast", "-b", "cuda-emu", "--types", "float32,uint32", "--open", 100]
    aimed("cpu", tmp_path / "a.db", *words, cases=200, status=0)
    assert [(f["verdict"], f["ops"]) for f in findings(tmp_path / "a.db")] == [
        ("portability", ["Cast"])
    ]
    aimed("cpu", tmp_path / "b.db", *words, "--fail-on", "portability", cases=200, status=1)


def test_a_narrow_integer_keeps_the_low_bits_of_the_saturated_one(tmp_path):
    x = f32(300, -1.5)
    case = write_case(tmp_path, model_of_node("Cast", [x], to=TensorProto.UINT8), [x])
    shown = harness("replay", case, "-b", "cpu", "-b", "cuda-emu").stdout
    assert re.search(r"y0\[1\] +0 +255", shown) and "y0[0]" not in shown


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="this machine has a driver")
def test_without_a_gpu_it_says_what_is_missing():
    assert re.search(
        "no NVIDIA driver|without the CUDA Toolkit", refusal("replay", WRAPAROUND, "-b", "cuda")
    )


@pytest.mark.parametrize("option", ["allocate", "tiles"])
def test_an_unknown_value_of_an_option_is_refused(option):
    assert f"{option}: " in refusal("replay", WRAPAROUND, "-b", f"cuda-emu:{option}=huge")


def test_kernels_are_exact_on_each_of_their_paths(tmp_path):
    assert_exact("cuda-emu:allocate=each", tmp_path)


def test_large_tiles_are_exact(tmp_path):
    assert_exact("cuda-emu:tiles=large", tmp_path, LARGE_TILE_CASES)


def test_later_runs_fit_in_the_gaps_between_kept_weights(tmp_path):
    """The weight is uploaded after two tensors that take most of the pool."""
    model = model_from_text(
        "g (float[75000] x) => (float[75000] y) <float[1] w = {2}> "
        "{ a = Neg(x) b = Sum(a, x, w) y = Neg(b) }"
    )
    x = np.ones(75000, "f")
    case = write_case(tmp_path / "case", model, [x], [-2 * x])
    shutil.copytree(case / "test_data_set_0", case / "test_data_set_1")
    assert answer("conform", case, "-b", "cuda-emu:pool=1M,opt=none")["passed"] == 1
