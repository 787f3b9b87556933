"""Each pass fires where it should, stays off where it must, and keeps the values."""

import numpy as np
import pytest
from building import model_from_text
from onnx import helper
from serving import BASIC, NONE, Served

LAYER_NORM = """g (float[2,3] x) => (y)
    <float two = {2}, float tiny = {1e-5}, float[3] s = {1,2,3}, float[3] b = {4,5,6},
     int64[1] axes = {AXIS}> {
    m = ReduceMean(x, axes) d = Sub(x, m) p = Pow(d, two) v = ReduceMean(p, axes)
    e = Add(v, tiny) r = Sqrt(e) n = Div(d, r) t = Mul(n, s) y = Add(t, b) }"""
GELU = """g (float[9] x) => (y) <float root = {1.41421356}, float one = {1}, float half = {HALF}> {
    d = Div(x, root) e = Erf(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half) }"""
CONV_NORM = """g (float[1,2,3] x) => (y MORE)
    <float[2,2,2] w = {1,2,3,4,5,6,7,8}, float[2] s = {2,-3}, float[2] v = {4,9}> {
    c = Conv<pads=[1,0]>(x, w) y = BatchNormalization(c, s, v, s, v) }"""
ATTENTION = """g (float[2,7,3,4] q, float[2,5,3,4] k, float[2,5,3,2] v, float[MASK] m) => (y)
    <float c = {3}> { a = Transpose<perm=[0,2,1,3]>(q) b = Transpose<perm=[0,2,3,1]>(k)
    p = MatMul(a, b) d = Div(p, c) e = Add(d, m) s = Softmax<axis=AXIS>(e)
    w = Transpose<perm=[0,2,1,3]>(v) o = MatMul(s, w) y = Transpose<perm=[0,2,1,3]>(o) }"""
RESIDUAL = """g (float[1,4,9] x, float[4,4,3] w, bool[9] keep) => (y) { n = SOURCE
    a = ConvTranspose(n, w) l = LeakyRelu(a) b = Conv<pads=[1,1]>(l, w) y = Add(a, b) }"""
CASTS = "g ({}[5] x) => (y) {{ t = Cast<to={}>(x) y = Cast<to={}>(t) }}"
QDQ = """g (TYPE[2,1,3] x) => (y) <float s = {0.1}, float other = {0.2}, TYPE z = {3},
    float[2] each = {0.1,0.3}, TYPE[2] zs = {1,2}, int64[1] one = {1}, int64[2] to = {3,2},
    TYPE[3,2] w = {1,2,3,4,5,6}, TYPE[2,1,2] k = {1,5,9,4}, int32[2] b = {40,-70},
    float unit = {0.020000001}> { BODY }"""


def qdq(body, element="uint8"):
    return QDQ.replace("TYPE", element).replace("BODY", body)


def around(layout, last="s", element="uint8"):
    body = f"d = DequantizeLinear(x, s, z) l = {layout} y = QuantizeLinear(l, {last}, z)"
    return qdq(body, element)


FIRES = [
    ("dead-nodes", "g (float[2] x) => (y) { a = Sin(x) b = Cos(a) y = Tan(x) }", "Tan"),
    ("constant-folding", "g (int64[2] x) => (y) { s = Shape(x) n = Neg(s) y = Add(x, n) }", "Add"),
    ("common-nodes", "g (int32[2] x) => (y) { a = Neg(x) b = Neg(x) y = Mul(a, b) }", "Neg Mul"),
    (
        "no-ops",
        "g (float[2] x) => (y) <float k = {1}> { a = Mul(k, x) b = Sin(a) y = Identity(b) }",
        "Sin",
    ),
    ("cast-chains", CASTS.format("int8", 6, 1), "Cast"),
    (
        "transposes",
        "g (float[2,3] x) => (y) { a = Transpose(x) b = Sin(a) y = Transpose(b) }",
        "Sin",
    ),
    ("conv-batch-norm", CONV_NORM.replace("MORE", ""), "Conv"),
    ("layer-norm", LAYER_NORM.replace("AXIS", "-1"), "LayerNormalization"),
    ("gelu", GELU.replace("HALF", "0.5"), "Gelu"),
    (
        "epilogues",
        """g (float[7,3] x, float[3,19] w, float[19] b, float[7,1] c) => (y) {
            p = MatMul(x, w) q = Add(p, b) r = Sub(c, q) y = Relu(r) }""",
        "FusedMatMul",
    ),
    (
        "epilogues",
        """g (float[2,2,5] x, float[3,2,2] w, float[3,1] b) => (y) {
            p = Conv(x, w) q = Mul(p, b) y = Tanh(q) }""",
        "FusedConv",
    ),
    ("attention", ATTENTION.replace("MASK", "2,1,1,5").replace("AXIS", "-1"), "SpelledAttention"),
    ("attention", ATTENTION.replace("MASK", "7,5").replace("AXIS", "3"), "SpelledAttention"),
    (
        "channels-last",
        RESIDUAL.replace("SOURCE", "Sin(x)"),
        "Sin Transpose FusedConvTranspose LeakyRelu FusedConv Transpose",
    ),
    (
        "channels-last",
        RESIDUAL.replace("SOURCE", "Compress<axis=2>(x, keep)"),
        "Compress Transpose FusedConvTranspose LeakyRelu FusedConv Add Transpose",
    ),
    (
        "wide-halves",
        "g (float16[4] x) => (y) { a = Abs(x) b = Neg(a) y = Add(b, x) }",
        "Cast Chain Cast",
    ),
    (
        "elementwise-chains",
        "g (float[3,4] x, float[4] b) => (y) { p = Sub(b, x) q = Exp(p) y = Div(x, q) }",
        "Chain",
    ),
    (
        "qdq-kernels",
        qdq("""d = DequantizeLinear(x, s, z) e = DequantizeLinear(w, each, zs)
            p = MatMul(d, e) y = QuantizeLinear(p, other, z)"""),
        "QLinearMatMul",
    ),
    (
        "qdq-kernels",
        qdq("""d = DequantizeLinear(x, s, z) e = DequantizeLinear(k, other)
            f = DequantizeLinear(b, unit) p = Conv<pads=[1,1]>(d, e, f)
            y = QuantizeLinear(p, s, z)"""),
        "QLinearConv",
    ),
    (
        "qdq-kernels",
        qdq("""d = DequantizeLinear(x, s, z) e = DequantizeLinear(k, other)
            p = Conv(d, e, each) y = QuantizeLinear(p, s, z)"""),
        "FusedQLinearConv",
    ),
    (
        "qdq-kernels",
        qdq("""d = DequantizeLinear(x, s, z) e = DequantizeLinear(x, other)
            p = Sub(d, e) y = QuantizeLinear(p, other, z)"""),
        "QuantizedPair",
    ),
    ("quantized-layout", around("MaxPool<kernel_shape=[2]>(d)"), "MaxPool"),
    ("quantized-layout", around("Flatten<axis=0>(d)"), "Flatten"),
    ("quantized-layout", around("Flatten<axis=-1>(d)", element="int8"), "Flatten"),
    ("quantized-layout", around("Reshape(d, to)"), "Reshape"),
    ("quantized-layout", around("Squeeze(d, one)"), "Squeeze"),
    ("quantized-layout", around("Unsqueeze(d, one)", element="int8"), "Unsqueeze"),
    ("quantized-layout", around("Transpose(d)"), "Transpose"),
]

NEAR_MISSES = [
    ("no-ops", "g (float[2] x) => (y) <float k = {0}> { y = Add(x, k) }"),
    ("no-ops", "g (float[2] x) => (y) <float[1,1] k = {1}> { y = Mul(x, k) }"),
    ("cast-chains", CASTS.format("float", 10, 1)),
    ("cast-chains", CASTS.format("int8", 2, 6)),
    ("cast-chains", CASTS.format("int32", 11, 3)),
    ("conv-batch-norm", CONV_NORM.replace("MORE", ", c")),
    ("layer-norm", LAYER_NORM.replace("AXIS", "0")),
    ("gelu", GELU.replace("HALF", "0.501")),
    ("attention", ATTENTION.replace("MASK", "5").replace("AXIS", "2")),
    ("attention", ATTENTION.replace("MASK", "7,1").replace("AXIS", "3")),
    ("quantized-layout", around("Flatten(d)", last="other")),
    (
        "quantized-layout",
        qdq("""d = DequantizeLinear<axis=0>(x, each, zs) l = Reshape(d, to)
            y = QuantizeLinear<axis=1>(l, each, zs)"""),
    ),
]


def with_inputs(text):
    model = model_from_text(text)
    random = np.random.default_rng(1)
    inputs = []
    for declared in model.graph.input:
        tensor = declared.type.tensor_type
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        shape = [dim.dim_value for dim in tensor.shape.dim]
        whole = dtype.kind != "f"
        values = random.integers(-128, 128, shape) if whole else random.normal(size=shape)
        inputs.append(values > 0 if dtype.kind == "b" else values.astype(dtype))
    return model, inputs


def assert_same(served, plain, step=0):
    assert (served.y.dtype, served.y.shape) == (plain.y.dtype, plain.y.shape)
    np.testing.assert_allclose(served.y.astype(float), plain.y, rtol=1e-5, atol=1e-6 + step)


@pytest.mark.parametrize(("name", "text", "left"), FIRES, ids=[row[0] for row in FIRES])
def test_a_pass_fires_unless_disabled(name, text, left):
    model, inputs = with_inputs(text)
    served, without = Served(model, inputs), Served(model, inputs, disabled=name)
    assert name in served.fired and served.operators == left.split()
    assert name not in without.fired and without.operators != served.operators
    assert_same(served, without, step=name == "qdq-kernels")


@pytest.mark.parametrize(("name", "text"), NEAR_MISSES, ids=[row[0] for row in NEAR_MISSES])
def test_a_near_miss_is_left_alone(name, text):
    model, inputs = with_inputs(text)
    served = Served(model, inputs)
    assert name not in served.fired
    assert_same(served, Served(model, inputs, NONE))


def test_levels_limit_the_passes():
    model, inputs = with_inputs(GELU.replace("HALF", "0.5"))
    assert not Served(model, inputs, BASIC).fired
    model, inputs = with_inputs(around("Flatten(d)"))
    plain = Served(model, inputs, NONE)
    assert plain.operators == ["DequantizeLinear", "Flatten", "QuantizeLinear"]


def test_a_value_that_only_a_branch_reads_survives():
    model, inputs = with_inputs("""g (float[2] x) => (y) <bool yes = {1}> {
        a = Neg(x) b = Identity(a)
        y = If(yes) <then_branch = t () => (r) { r = Add(b, b) },
                     else_branch = e () => (q) { q = Abs(x) }> }""")
    np.testing.assert_array_equal(Served(model, inputs).y, -2 * inputs[0])


def test_other_input_shapes_get_a_graph_of_their_own():
    model = model_from_text("g (float[N] x) => (y) { y = Shape(x) }")
    served = Served(model, [np.zeros(2, np.float32)], then=[np.zeros(5, np.float32)])
    assert served.y.tolist() == [5]


def test_a_fused_add_comes_after_the_whole_sum():
    model = model_from_text("""g (float[1,3] x) => (y)
        <float[3,1] w = {-3e38, 3e38, 1}, float b = {-3e38}> { p = MatMul(x, w) y = Add(b, p) }""")
    served = Served(model, [np.ones((1, 3), np.float32)])
    assert served.operators == ["FusedMatMul"] and served.y == np.float32(-3e38)
