"""The minimizer, and models that are too deep or too foreign to judge whole."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from building import f32, model_from_text, write_case
from onnx import helper, numpy_helper
from running import CORPUS, NEWEST_ORT, OLD_ORT, answer, faulty, harness, refusal

BURIED = """g (double[4,6,5] x, double[6,1] w) => (double[5,24] y, double[4,6,5] z)
<int64[2] shape = {24, 5}> {
    a = Abs(x)
    b = Mul(a, w)
    z = Exp(w2)
    w2 = Neg(a)
    c = Softmax<axis = 1>(b)
    d = Sub(c, w)
    e = Reshape(d, shape)
    y = Transpose(e)
}"""
VENDOR = """<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>
g (float[4] x) => (float[2,2] y) <float step = {0.5}, int64[2] dims = {2, 2},
int8[4] q = {12, -45, 7, -3}, int64[4] pads = {0, 0, 0, 0}> {
    real = DequantizeLinear(q, step)
    square = Reshape(real, dims)
    flat = Reshape(x, dims)
    bent = com.microsoft.Inverse(flat)
    padded = com.microsoft.Pad(square, pads)
    y = Add(padded, bent)
}"""


def minimize_in_no_time(case, backend, out):
    """On a busy machine the time may be up before the first run, which is then tried again."""
    for _ in range(20):
        done = harness("minimize", case, "-b", backend, "--out", out, "--time=1ms", status=(1, 2))
        if "time was up" not in done.stderr and "was stopped" not in done.stderr:
            break
    assert done.returncode == 1, done.stderr
    return done


def operators(folder):
    return [node.op_type for node in onnx.load(folder / "model.onnx").graph.node]


def inputs(folder):
    files = sorted(folder.glob("test_data_set_0/input_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(file)) for file in files]


@pytest.fixture
def buried(tmp_path):
    random = np.random.default_rng(1)
    values = [random.normal(size=shape) for shape in [(4, 6, 5), (6, 1)]]
    return write_case(tmp_path / "buried", model_from_text(BURIED), values)


def test_nodes_shapes_types_and_values_all_shrink_the_same_way_each_time(buried, tmp_path):
    for name in "ab":
        words = ["minimize", buried, "-b", faulty("operands-swapped"), "--out", tmp_path / name]
        result = answer(*words, status=1)
        assert (result["nodes_before"], result["nodes_after"]) == (8, 1)
    small = tmp_path / "a"
    onnx.checker.check_model(small / "model.onnx", full_check=True)
    assert operators(small) == ["Sub"]
    assert [(x.dtype, x.shape) for x in inputs(small)] == [(np.float32, ())] * 2
    assert sorted(map(float, inputs(small))) == [0, 1]
    assert (small / "model.onnx").read_bytes() == (tmp_path / "b/model.onnx").read_bytes()


def test_out_of_time_the_best_so_far_is_written(buried, tmp_path):
    backend, out = faulty("operands-swapped"), tmp_path / "out"
    minimize_in_no_time(buried, backend, out)
    assert answer("replay", out, "-b", backend, status=1)["symptom"] == "wrong-value"


def test_a_command_can_be_the_predicate(buried, tmp_path):
    out = tmp_path / "out"
    harness("minimize", buried, "--check", "! grep -q Softmax {}", "--out", out, status=1)
    assert operators(out) == ["Softmax"]
    assert "succeeds" in refusal("minimize", buried, "--check", "test -f '{}'", "--out", out)
    assert "cannot run" in refusal("minimize", buried, "--check", "no-such-tool {}", "--out", out)
    assert "nothing to minimize" in refusal("minimize", buried, "-b", "reference", "--out", out)


def test_a_branch_is_inlined(tmp_path):
    text = """g (bool c, float[2] x) => (float[2] y) { y = If(c) <
        then_branch = t () => (float[2] r) { a = Abs(x) r = Exp(a) },
        else_branch = e () => (float[2] s) { s = Neg(x) } > }"""
    case = write_case(tmp_path / "case", model_from_text(text), [np.array(True), f32(1, 2)])
    harness("minimize", case, "--check", "! grep -q Exp {}", "--out", tmp_path / "out", status=1)
    assert operators(tmp_path / "out") == ["Exp"]


CONTROL = {
    "If": """u, y = If(c) <
        then_branch = t () => (float[3,4] a, float[3,4] b) { a = Abs(z) b = Exp(x) },
        else_branch = e () => (float[3,4] d, float[3,4] f) { d = Neg(z) f = Neg(x) } >""",
    "Loop": """n = Constant<value = int64 {2}>() u, y, v = Loop(n, c, z, x) <body = b
        (int64 i, bool k, float[3,4] p, float[3,4] q)
        => (bool l, float[3,4] r, float[3,4] s, float[3,4] t)
        { l = Identity(k) r = Abs(p) s = Exp(q) t = Neg(p) } >""",
    "Scan": """u, v, y = Scan(z, z, x) <num_scan_inputs = 2, scan_input_directions = [1, 0],
        scan_output_axes = [1, 0], body = b (float[3,4] p, float[4] q, float[4] r)
        => (float[3,4] s, float[4] t, float[4] w) { s = Abs(p) t = Neg(q) w = Exp(r) } >""",
}


@pytest.mark.parametrize("op", CONTROL)
def test_a_body_that_must_stay_loses_what_it_does_not_need(op, tmp_path):
    text = f"g (bool c, float[3,4] x, float[3,4] z) => (float[3,4] y) {{ {CONTROL[op]} }}"
    ones = np.ones((3, 4), np.float32)
    case = write_case(tmp_path / "case", model_from_text(text), [np.array(True), ones, ones])
    out = tmp_path / "out"
    check = f"! (grep -q Exp {{}} && grep -q {op} {{}})"
    harness("minimize", case, "--check", check, "--out", out, status=1)
    onnx.checker.check_model(out / "model.onnx", full_check=True)
    (node,) = onnx.load(out / "model.onnx").graph.node
    assert len(node.output) == 1
    assert [x.size for x in inputs(out) if x.dtype == np.float32] == [1]


def test_a_sequence_shrinks(tmp_path):
    model = model_from_text("g (seq(float[3,4]) x) => (int64 y) { y = SequenceLength(x) }")
    case = write_case(tmp_path / "case", model, [[np.ones((3, 4), np.float32)] * 5])
    out = tmp_path / "out"
    harness("minimize", case, "--check", "! grep -q SequenceLength {}", "--out", out, status=1)
    assert "sequence(float32[1,1] {1})" in harness("replay", out, "-b", "reference").stdout


def test_a_function_does_not_outlive_its_call(tmp_path):
    text = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float[2] x) => (float[2] y) { a, unread = local.Part(x) y = Neg(a) }
        <domain: "local", opset_import: ["" : 21]> Part (p) => (q, r) { q = Abs(p) r = Exp(p) }"""
    case = write_case(tmp_path / "case", model_from_text(text), [f32(1, 2)])
    harness("minimize", case, "--check", "! grep -q Exp {}", "--out", tmp_path / "out", status=1)
    assert operators(tmp_path / "out") == ["Exp"]


def test_a_function_that_must_stay_loses_its_idle_operands_and_nodes(tmp_path):
    text = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float[2] a, float[2] b) => (float[2] y) { y = local.Part(a, b) }
        <domain: "local", opset_import: ["" : 21]> Part (idle, p) => (q) {
            e = Exp(p) q = Neg(e) }"""
    case = write_case(tmp_path / "case", model_from_text(text), [f32(1, 2), f32(3, 4)])
    harness("minimize", case, "--check", "! grep -q Part {}", "--out", tmp_path / "out", status=1)
    [function] = onnx.load(tmp_path / "out/model.onnx").functions
    assert function.input == ["p"] and len(function.node) == 1


def test_operators_that_the_oracle_lacks_are_cut_round(tmp_path):
    case = write_case(tmp_path / "case", model_from_text(VENDOR), [f32(1, 2, 3, 4)])
    assert answer("replay", case, "-b", OLD_ORT, status=1)["verdict"] == "divergence"
    unoptimized = answer("replay", case, "-b", f"{OLD_ORT},opt=none")
    assert unoptimized["verdict"] == "inconclusive"
    assert unoptimized["results"][0]["checked_share"] == pytest.approx(4 / 6)
    harness("minimize", case, "-b", OLD_ORT, "--out", tmp_path / "out", status=1)
    assert "Inverse" not in operators(tmp_path / "out")


def test_a_small_fault_deep_in_a_blurred_model_is_found_in_a_window(tmp_path):
    layers = " ".join(f"v{i + 1} = MatMul(v{i}, w)" for i in range(30))
    text = f"g (float[2,16] v0, float[16,16] w) => (float[2,16] y) {{ {layers} y = Exp(v30) }}"
    random = np.random.default_rng(2)
    rotation = np.linalg.qr(random.normal(size=(16, 16)))[0].astype(np.float32)
    values = [random.normal(size=(2, 16)).astype(np.float32), rotation]
    case = write_case(tmp_path / "case", model_from_text(text), values)
    right = answer("replay", case, "-b", "cpu")
    assert (right["verdict"], right["results"][0]["checked_share"]) == ("pass", 1)
    wrong = answer("replay", case, "-b", faulty("exp-off-by-1e-4"), status=1)
    assert wrong["results"][0]["node"] == "y = Exp(v30)"


def test_names_from_a_model_stay_text_in_the_script_and_the_report(tmp_path):
    name = "\"); open('ran', 'w') # ```\n<script>\x1b[2J\u6587"
    model = model_from_text(
        "g () => (float8e5m2 y) <float c = {-61440}> { y = Cast<to = 19, saturate = 0>(c) }"
    )
    model.graph.node[-1].output[0] = model.graph.output[0].name = name
    model.graph.node[-1].name = name
    helper.set_model_props(model, {"note": name})
    case, out = write_case(tmp_path / "case", model), tmp_path / "out"
    # Out of time, it keeps the names.
    shown = minimize_in_no_time(case, NEWEST_ORT, out)
    assert "<script>" in shown.stdout and "\x1b" not in shown.stdout
    ran = subprocess.run([sys.executable, "repro.py"], cwd=out, capture_output=True, text=True)
    assert "WRONG" in ran.stdout and not (out / "ran").exists()
    assert not any(line.startswith("<") for line in (out / "report.md").read_text().splitlines())


def test_a_redundant_pair_round_a_layout_operator_is_pointed_out():
    case = CORPUS / "headline/qdq-around-flatten-s8"
    plain, optimized = answer("replay", case, "-b", "cpu:opt=none", "-b", "cpu", "--optimized")[
        "results"
    ]
    assert len(plain["missed_optimizations"]) == 1
    assert (optimized["optimized_ops"], optimized["missed_optimizations"]) == (["Flatten"], [])
