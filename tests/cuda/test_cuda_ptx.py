"""nvcc's PTX and host code, on a mock of the CUDA runtime. `./dev test-ptx` is the long form."""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from building import BUILD, model_from_text, write_case
from kernel_cases import CASES, LARGE_TILE_CASES, assert_exact
from onnx import numpy_helper
from running import answer

sys.path.append(str(Path(__file__).with_name("ptx")))
from ptx_route import compile_ptx, spilled_bytes, translated_backend
from ptx_translation import translate

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no CUDA Toolkit")


def journal_of(path):
    """Each kind of call, with the bytes or blocks of each. A kernel's name is as in its source."""
    calls = {}
    for line in path.read_text().splitlines():
        name, amount = line.split()
        calls.setdefault(re.sub(r".*start_|\d\d?[A-Z]\w+Work$", "", name), []).append(int(amount))
    return calls


def check_kernels(backend, folder, architecture):
    journal = folder / "journal"
    assert_exact(f"{backend},journal={journal},allocate=each", folder / "small")
    assert_exact(f"{backend},journal={journal},tiles=large", folder / "large", LARGE_TILE_CASES)
    calls = journal_of(journal)
    types = ["float32", "float16", "int8"] + ["bfloat16"] * (architecture >= 80)
    products = {f"multiply_{size}_{each}" for size in ("small", "large") for each in types}
    assert {name for name in calls if "multiply" in name} == products
    assert "transpose_tiles" in calls and "slide_windows" not in calls
    assert max(calls["reduce_parts"]) > 8 and len(calls["allocate"]) > 3 * len(CASES)


def check_weights_stay(backend, folder):
    """Three runs, of which the last has another shape."""
    model = model_from_text(
        "g (float[n,24] x) => (float[n,40] y) { p = MatMul(x, w) s = Shape(p) y = Reshape(p, s) }"
    )
    weights = np.arange(24 * 40, dtype="f").reshape(24, 40)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    case = write_case(folder / "case", model)
    for index, rows in enumerate([3, 3, 5]):
        x = np.full((rows, 24), index + 1, "f")
        data = case / f"test_data_set_{index}"
        data.mkdir(exist_ok=True)
        onnx.save_tensor(numpy_helper.from_array(x), data / "input_0.pb")
        onnx.save_tensor(numpy_helper.from_array(x @ weights), data / "output_0.pb")
    journal = folder / "runs"
    assert answer("conform", case, "-b", f"{backend},journal={journal},opt=all")["passed"] == 1
    calls = journal_of(journal)
    assert len(calls["multiply_small_float32"]) == 3
    assert Counter(calls["upload"])[weights.nbytes] == 1
    # The weights are packed, and the shape is fetched, once for each shape.
    assert len(calls["transpose_tiles"]) == Counter(calls["download"])[16] == 2


# One test for each architecture, so that each is compiled once however tests are shared out.
@needs_nvcc
@pytest.mark.parametrize("architecture", [75, 90])
def test_the_ptx_runs_on_the_host(architecture, tmp_path):
    ptx = compile_ptx(tmp_path, architecture)
    backend = translated_backend(BUILD, ptx, "-O0")
    check_kernels(backend, tmp_path, architecture)
    if architecture == 75:
        return  # the rest is the same code, and the build itself fails on a spill
    spills = spilled_bytes(ptx, architecture)
    assert len(spills) == 10 and not any(spills.values()), spills
    # The emulator assumes these.
    cuts = set(re.findall(r"cvt\.rzi\.([su]\d+\.f\d+)", ptx.read_text()))
    assert cuts == {f"{to}.{of}" for to in ("s32", "u32", "s64", "u64") for of in ("f32", "f64")}
    check_weights_stay(backend, tmp_path)
    words = ["--seed", 1, "--cases", 60, "--large", 0, "--store", tmp_path / "s.db"]
    run = answer("fuzz", "-b", backend, *words)
    assert run["findings"] == 0 and run["unsupported"] < 30


def test_an_unknown_instruction_is_an_error():
    ptx = ".target sm_90\n.entry k()\n{\n.reg .b32 %r<2>;\nbrev.b32 %r1, %r1;\n}\n"
    with pytest.raises(NotImplementedError, match="brev"):
        translate(ptx)
