"""A model in float16 or in 8 bits passes, and one with a planted fault does not."""

import numpy as np
import onnx
import pytest
from building import ROOT, f32, i64, model_from_text, write_case
from onnx import TensorProto, numpy_helper
from running import answer, refusal

TOOL = f"worker:command={ROOT / 'tests/tools/fixed_tool.py'}"
HALF = f"rounds_to={TensorProto.FLOAT16}"
DYNAMIC = f"rounds_to={TensorProto.INT8},operators=MatMul"
STATIC = f"{DYNAMIC}+Add+Gemm+Relu+Softmax+Slice+AveragePool,calibrates=1"
RANDOM = np.random.default_rng(0)
X, W = np.float32(RANDOM.normal(size=(4, 16))), np.float32(RANDOM.normal(size=(16, 8)))
PRODUCT = "g (float[4,16] x) => (float[4,8] y) { %s }"


def model(text, **constants):
    built = model_from_text(text)
    for name, value in constants.items():
        built.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return built


@pytest.fixture
def judged(tmp_path):
    def replay(original, rewritten, inputs, options=""):
        onnx.save(rewritten, tmp_path / "rewritten.onnx")
        case = write_case(tmp_path / "case", original, inputs)
        spec = ",".join(filter(None, [TOOL, f"model={tmp_path / 'rewritten.onnx'}", options]))
        return answer("replay", case, "-b", spec, status=(0, 1))["results"][0]

    return replay


def grid(name, values, coarser=1, shift=0):
    """Text for a round trip of `name` through uint8, into `name`_r."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    scale = float(high - low) / 255 * coarser
    zero = round(-low / scale)
    return f"""{name}_s = Constant<value = float {{{scale}}}>()
        {name}_z = Constant<value = uint8 {{{zero}}}>()
        {name}_b = Constant<value = uint8 {{{zero + shift}}}>()
        {name}_q = QuantizeLinear({name}, {name}_s, {name}_z)
        {name}_r = DequantizeLinear({name}_q, {name}_s, {name}_b) """


def one_changed(values, factor):
    changed = values.copy()
    changed.flat[np.abs(values).argmax()] *= factor
    return changed


@pytest.mark.parametrize(
    ("weights", "verdict"),
    [
        (np.float16(W), "pass"),
        (np.float16(W * 1.01), "divergence"),
        (np.float16(one_changed(W, 1.03)), "divergence"),
        ((W.view(np.uint32) & 0xFFFF0000).view(np.float32).astype(np.float16), "divergence"),
    ],
    ids=["right", "all 1% off", "one 3% off", "through bfloat16"],
)
def test_float16(weights, verdict, judged):
    halved = PRODUCT % "h = Cast<to=10>(x) p = MatMul(h, w) y = Cast<to=1>(p)"
    got = judged(model(PRODUCT % "y = MatMul(x, w)", w=W), model(halved, w=weights), [X], HALF)
    assert (got["verdict"], got["rule"]) == (verdict, None if verdict == "pass" else "narrow-noise")


@pytest.mark.parametrize(
    ("options", "fault", "verdict"),
    [
        (STATIC, {}, "pass"),
        (STATIC, {"gain": 1.1}, "divergence"),
        (STATIC, {"coarser": 16}, "divergence"),
        (STATIC, {"coarser": 0.6}, "divergence"),
        (STATIC, {"shift": 12}, "divergence"),
        (f"rounds_to={TensorProto.INT8},operators=Conv", {}, "bug"),
        ("", {}, "bug"),
    ],
    ids=["right", "gain", "4 bits", "clipped", "zero point", "other operator", "exact"],
)
def test_eight_bits(options, fault, verdict, judged):
    rounding = {key: value for key, value in fault.items() if key != "gain"}
    body = grid("x", X) + grid("w", W) + "p = MatMul(x_r, w_r) " + grid("p", X @ W, **rounding)
    quantized = model(PRODUCT % (body + "y = Mul(p_r, k)"), w=W, k=f32(fault.get("gain", 1)))
    got = judged(model(PRODUCT % "y = MatMul(x, w)", w=W), quantized, [X], options)
    assert got["verdict"] == verdict


def test_equal_elements_have_equal_errors_which_add_up(judged):
    x, w = np.full((1, 400), 0.5 + 0.49 / 255, "f"), np.ones((400, 1), "f")
    x[0, 0] = 1
    frame = "g (float[1,400] x) => (float[1,1] y) { %s }"
    rounded = model(frame % (grid("x", x) + "y = MatMul(x_r, w)"), w=w)
    got = judged(model(frame % "y = MatMul(x, w)", w=w), rounded, [x], DYNAMIC)
    assert got["verdict"] == "pass"


def halved(op, result="float"):
    """The operator on float32, and on float16."""
    frame = f"g (float[4] x) => ({result}[N] y) {{{{ {{}} }}}}"
    back = "Cast<to=1>" if result == "float" else "Identity"
    return model(frame.format(f"y = {op.format('x')}")), model(
        frame.format(f"h = Cast<to=10>(x) r = {op.format('h')} y = {back}(r)")
    )


@pytest.mark.parametrize(
    ("op", "result", "x"),
    [
        ("Floor({0})", "float", f32(0.9999, 0, 0, 1)),
        ("Mul({0}, {0})", "float", f32(300, 1, 2, 3)),
        ("Reciprocal({0})", "float", f32(1e-9, 1, 2, 3)),
        ("Unique({0})", "float", f32(1, 1.0001, 2, 3)),
        ("ArgMax({0})", "int64", f32(1, 1.0001, 0, 0)),
    ],
)
def test_what_rounding_moves_far_is_neither_wrong_nor_checked(op, result, x, judged):
    assert judged(*halved(op, result), [x], HALF)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("op", "wrong", "x", "verdict"),
    [
        ("Floor({0})", "Ceil({0})", f32(0.5, 0, 0, 1), "divergence"),
        ("Mul({0}, {0})", "Add({0}, {0})", f32(300, 1, 2, 3), "divergence"),
        ("Unique({0})", "Identity({0})", f32(1, 1, 2, 3), "bug"),
    ],
)
def test_a_fault_next_to_that_is_caught(op, wrong, x, verdict, judged):
    assert judged(halved(op)[0], halved(wrong)[1], [x], HALF)["verdict"] == verdict


@pytest.mark.parametrize(("x", "verdict"), [(1.0001, "inconclusive"), (1.5, "bug")])
def test_an_error_counts_unless_rounding_can_change_a_shape(x, verdict, judged):
    frame = "g (float[2] x) => (float[2] y) { %s u = Unique(h) y = Reshape(u, two) }"
    original = model(frame % "h = Identity(x)", two=i64(2))
    rewritten = model(frame % "h = Floor(x)", two=i64(2))
    assert judged(original, rewritten, [f32(1, x)], HALF)["verdict"] == verdict


@pytest.mark.parametrize(("wrong", "verdict"), [("y", "inconclusive"), ("z", "divergence")])
def test_an_infinite_range_leaves_open_only_what_follows_from_it(wrong, verdict, judged):
    text = "g (float[2] a, float[2] b) => (float[2] y, float[2] z) { y = Relu(a) z = Relu(b) }"
    rewritten = model(text.replace(f"{wrong} = Relu", f"{wrong} = Neg"))
    assert (
        judged(model(text), rewritten, [f32(-np.inf, 1), f32(1, 2)], STATIC)["verdict"] == verdict
    )


@pytest.mark.parametrize(("x", "verdict"), [(0, "inconclusive"), (1, "divergence")])
def test_a_bias_has_no_step_after_calibration_on_zeros(x, verdict, judged):
    text = "g (float[1,1] x) => (float[1,1] y) { y = Gemm(x, w, b) }"
    original, rewritten = (model(text, w=f32([0]), b=f32(b)) for b in (0.4, 0))
    assert judged(original, rewritten, [f32([x])], STATIC)["verdict"] == verdict


@pytest.mark.parametrize(("coarser", "verdict"), [(1, "pass"), (24, "divergence")])
def test_softmax_may_have_the_range_from_0_to_1(coarser, verdict, judged):
    frame, x = "g (float[24] x) => (float[24] y) { %s }", np.linspace(0, 0.1, 24, dtype="f")
    body = "s = Softmax(x) " + grid("s", f32(1), coarser) + "y = Identity(s_r)"
    got = judged(model(frame % "y = Softmax(x)"), model(frame % body), [x], STATIC)
    assert got["verdict"] == verdict


@pytest.mark.parametrize(
    ("declared", "true"),
    [
        ("float[2,3] t", True),
        ("float[N,?] t", True),
        ("float[3,2] t", False),
        ("float[N,N] t", False),
        ("float[6] t", False),
        ("double[2,3] t", False),
        ("seq(float[2,3]) s", True),
        ("seq(float[3,2]) s", False),
    ],
)
def test_what_a_rewritten_model_declares_must_be_true(declared, true, judged):
    text = (
        "g (float[2,3] x) => (float[2,3] y) %s { t = Neg(x) s = SequenceConstruct(t) y = Abs(t) }"
    )
    got = judged(model(text % ""), model(text % f"<{declared}>"), [np.ones((2, 3), "f")])
    assert got["verdict"] == ("pass" if true else "bug")


def test_a_false_declaration_that_the_original_has_is_not_the_tool_s(judged):
    stale = model("g (float[2] x) => (float[2] y) <float[3] t> { t = Neg(x) y = Abs(t) }")
    assert judged(stale, stale, [f32(1, 2)])["verdict"] == "pass"


def test_a_rewritten_model_may_not_repeat_a_name(judged):
    text = "g (float[2] x) => (float[2] y) { [a] t = Neg(x) [%s] y = Abs(t) }"
    assert "two nodes" in judged(model(text % "b"), model(text % "a"), [f32(1, 2)])["summary"]


def test_a_rewritten_model_that_the_oracle_cannot_run_is_inconclusive(judged):
    text = """<ir_version: 10, opset_import: ["" : 21, "vendor" : 1]>
        g (float[2] x) => (float[2] y) { y = %s(x) }"""
    got = judged(model(text % "Neg"), model(text % "vendor.Neg"), [f32(1, 2)])
    assert got["verdict"] == "inconclusive"


def test_a_worker_may_round_only_to_the_types_that_have_a_yardstick(tmp_path):
    spec = f"{TOOL},rounds_to={TensorProto.STRING}"
    assert "rounds to" in refusal("fuzz", "-b", spec, "--cases", 1, "--store", tmp_path / "s.db")


@pytest.mark.parametrize(("calibration", "verdict"), [(0, "inconclusive"), (2, "divergence")])
def test_a_wrong_calibration_is_not_the_quantizer_s_fault(calibration, verdict, judged, tmp_path):
    onnx.save_tensor(numpy_helper.from_array(f32(calibration)), tmp_path / "seen.pb")
    text = "g (float[1] x) => (float[1] y) { y = %s(x, x) }"
    options = f"{STATIC},seen={tmp_path / 'seen.pb'}"
    assert judged(model(text % "Add"), model(text % "Sub"), [f32(1)], options)["verdict"] == verdict


@pytest.mark.parametrize(("coarser", "verdict"), [(1, "pass"), (24, "divergence")])
def test_an_average_may_keep_the_step_of_its_operand(coarser, verdict, judged):
    x = np.float32([[[100, *RANDOM.uniform(4, 8, 32)]]])
    frame = """g (float[1,1,33] x) => (float[1,1,1] y) {
        s = Slice(x, a, b, axis) p = AveragePool<kernel_shape=[32]>(s) %s }"""
    ends = {"a": i64(1), "b": i64(33), "axis": i64(2)}
    rounded = model(frame % (grid("p", x, coarser) + "y = Identity(p_r)"), **ends)
    got = judged(model(frame % "y = Identity(p)", **ends), rounded, [x], STATIC)
    assert got["verdict"] == verdict


def test_a_local_function_reads_the_rounded_value_too(judged):
    text = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float[2] x) => (float[2] y, float[2] z) { %s y = Relu(x_r) z = local.F(x_r) }
        <domain: "local", opset_import: ["" : 21]> F (a) => (b) { b = Exp(a) }"""
    x = f32(0.3, -1)
    original = model((text % "").replace("x_r", "x"))
    assert judged(original, model(text % grid("x", x)), [x], STATIC)["verdict"] == "pass"
