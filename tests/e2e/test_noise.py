"""Where allowed sets are too wide to tell, the noise passes a right result and no wrong one."""

import numpy as np
import onnx
import pytest
from building import f32, model_from_text, model_of_node, save_text, save_tower, write_case
from running import NEW_ORT, OLD_ORT, aimed, answer, erring

RANDOM = np.random.default_rng(2)
FAILS = ("bug", "divergence")


def normal(*shape, dtype=np.float32):
    return RANDOM.normal(size=shape).astype(dtype)


HEADS = [normal(1, 2, 4, 8) for _ in range(3)]
WIDE_SETS = {
    "log-softmax": ("LogSoftmax", [normal(3, 8) * 60], {}),
    "softcap": ("Attention", HEADS, {"softcap": 2.0, "opset": 23}),
    "long-sum": ("ReduceSum", [np.abs(normal(2, 3000, dtype="e")), np.array([1])], {}),
    "long-product": ("MatMul", [np.ones((1, 4096), "e"), np.ones((4096, 2), "e")], {}),
    "far-mean": ("LayerNormalization", [normal(2, 8) + 1000, np.ones(8, "f")], {}),
}


@pytest.mark.parametrize("name", WIDE_SETS)
def test_one_node_with_wide_sets_is_judged(name, tmp_path):
    op, inputs, attributes = WIDE_SETS[name]
    case = write_case(tmp_path, model_of_node(op, inputs, **attributes), inputs)
    assert answer("replay", case, "-b", "reference")["verdict"] == "pass"
    assert erring("replay", case, ERR="y[0] *= y[0].dtype.type(0.85)")["verdict"] in FAILS


def test_a_divergence_names_its_rule(tmp_path):
    op, inputs, _ = WIDE_SETS["long-product"]
    case = write_case(tmp_path, model_of_node(op, inputs), inputs)
    [result] = erring("replay", case, ERR="y[0] /= 2")["results"]
    assert (result["verdict"], result["rule"]) == ("divergence", "noise")


@pytest.fixture(scope="module", params=[(2, 32, 20), (16, 256, 9)], ids=["sets", "plain"])
def tower(request, tmp_path_factory):
    return save_tower(tmp_path_factory.mktemp("tower") / "m.onnx", *request.param)


def test_a_deep_model_passes_with_every_node_checked(tower):
    got = answer("replay", tower, "-b", NEW_ORT, "-b", "cpu", "--fail-on", "inconclusive")
    assert (got["verdict"], got["checked_share"]) == ("pass", 1)
    [difference] = got["results"][1]["outputs"]
    assert not difference["differs"] and 0 < difference["rms"] < 10 * difference["noise"] < 1e-3


@pytest.mark.parametrize("layer", ["m0", "t4", "x9"])
def test_a_small_error_in_one_layer_is_found_and_named(layer, tower):
    [result] = erring("replay", tower, SCALE=f"{layer}=1.002", status=1)["results"]
    assert result["verdict"] == "bug" and result["node"].startswith(f"{layer} = ")


@pytest.mark.parametrize("harm", ["y[0] *= 1.01", "y[0][-1, -1] += 0.01"])
def test_a_fault_that_needs_the_whole_graph_is_found(harm, tower):
    whole = f"if len(model.graph.node) > 30 and len(y) == 1: {harm}"
    assert erring("replay", tower, ERR=whole, status=1)["verdict"] in FAILS


@pytest.mark.parametrize("harm", ["*= 1.001", "= np.nan", "= np.inf"])
def test_one_wrong_element_among_a_million_is_found(harm, tmp_path):
    x = [normal(1000, 1001) + 4]
    case = write_case(tmp_path, model_of_node("Exp", x), x)
    [result] = erring("replay", case, ERR=f"y[0][-1, -1] {harm}", status=1)["results"]
    assert "y0[999,1000]" in result["summary"] and "(1 of " in result["summary"]


def test_noise_as_large_as_the_result_is_no_pass(tmp_path):
    step = "a{0} = Mul(x{0}, k) x{1} = Sin(a{0})"
    body = " ".join(step.format(i, i + 1) for i in range(12))
    text = f"g (float[64] x0) => (float[64] x12) <float k = {{100}}> {{ {body} }}"
    case = write_case(tmp_path, model_from_text(text), [normal(64)])
    wrong = "if len(model.graph.node) > 20 and len(y) == 1: y[0] *= -1"
    assert erring("replay", case, ERR=wrong, status=0)["verdict"] == "inconclusive"
    erring("replay", case, "--fail-on", "inconclusive", ERR=wrong, status=1)


def test_nan_is_excused_only_where_a_lawful_formula_gives_it(tmp_path):
    op, (x, scale), _ = WIDE_SETS["far-mean"]
    for mean, verdict in ((10000, "inconclusive"), (10, "bug")):
        inputs = [x - 1000 + mean, scale]
        case = write_case(tmp_path / str(mean), model_of_node(op, inputs), inputs)
        assert erring("replay", case, ERR="y[0][:] = np.nan")["verdict"] == verdict


LAWFUL_FAR_RESULTS = {
    "exact-zero": (
        "(double x) => (double y) <double k = {0}> "
        "{ t = Gelu<approximate = 'tanh'>(x) y = Div(k, t) }",
        np.float64(-7.3),
    ),
    "open-in-a-body": (
        "(float[1,1,2] x) => (int64[1,1] y) { y = Scan<num_scan_inputs = 1, body = "
        "b (float[1,2] r) => (int64[1] m) { m = ArgMin<axis = 1, keepdims = 0>(r) }>(x) }",
        np.float32([[[0, np.nan]]]),
    ),
    "kept-wider": (
        "(float x) => (int8 y) { t = Cast<to = 10>(x) y = Cast<to = 3>(t) }",
        np.float32(0.9999694),
    ),
    "kept-wider-for-one-reader": (
        "(float16 x) => (bool y) "
        "{ t = Erf(x) u = Transpose(t) v = Transpose(u) y = Greater(v, t) }",
        np.float16(1),
    ),
    "sign-of-a-sum": (
        "(float x) => (float y) <float k = {-1}> { t = Sum(x) p = Pow(t, k) y = HardSigmoid(p) }",
        np.float32(-0.0),
    ),
    "kept-wider-at-the-top": (
        "(float x) => (float16 y) { t = Cast<to = 10>(x) y = Cos(t) }",
        np.float32(65512),
    ),
}


@pytest.mark.parametrize("name", LAWFUL_FAR_RESULTS)
def test_a_lawful_result_far_from_the_exact_one_is_no_divergence(name, tmp_path):
    text, x = LAWFUL_FAR_RESULTS[name]
    case = write_case(tmp_path, model_from_text("g " + text.replace("'", '"')), [x])
    assert answer("replay", case, "-b", "cpu", "-b", NEW_ORT, "-b", OLD_ORT)["verdict"] not in FAILS


BULK = [
    "Add,Sub,Mul,Div,Pow,Sqrt,Erf,Tanh,Sigmoid,Relu,Exp,Where,Cast,Clip,Gelu",
    "MatMul,Gemm,MatMulInteger,QuantizeLinear,DequantizeLinear,DynamicQuantizeLinear",
    "Conv,ConvTranspose,MaxPool,AveragePool,GlobalAveragePool,BatchNormalization",
    "Softmax,LogSoftmax,LayerNormalization,ReduceMean,ReduceSum,ReduceMax",
    "Transpose,Concat,Slice,Gather,Expand,Pad,Split",
]


@pytest.mark.parametrize("ops", BULK)
def test_bulk_kernels_stay_inside_the_allowed_sets(ops, tmp_path):
    run = aimed("reference:bulk=on", tmp_path / "s.db", ops, cases=300, status=0)
    assert run["findings"] == 0 and run["unsupported"] < 100


@pytest.mark.parametrize("size", [65504, 100])
def test_a_comparison_after_a_lawful_overflow_is_left_to_the_sets(size, tmp_path):
    """Kept in float32 the sum is 0, and in float16 it is infinite or NaN."""
    rows = np.float16([[1, 1]] * 8 + [[1, -1], [0, 1], [-1, 0]])
    text = """g (float16[2,1] x) => (bool[1,1] y, bool[2,1] z) {
        t = MatMul(w, x) s = ReduceSum(t) y = LessOrEqual(s, limit) z = Less(x, limit) }"""
    limit = np.float16(0 if size > 100 else 50)
    model = onnx.load(save_text(tmp_path / "m.onnx", text, w=rows, limit=limit))
    case = write_case(tmp_path / "case", model, [np.float16([[size], [-size]])])
    assert answer("replay", case, "-b", NEW_ORT)["verdict"] not in FAILS
    wrong = "y[1] = ~y[1]" if size > 100 else "y[0] = ~y[0]"
    assert erring("replay", case, ERR=wrong)["verdict"] in FAILS


@pytest.mark.parametrize(
    ("text", "opset", "value", "wrong"),
    [
        (  # The bits of a NaN that was computed are open.
            "g (double[2] x) => (int64[2] y) { t = Log(x) y = BitCast<to=7>(t) }",
            26,
            np.float64([2, -1]),
            "y[0][0] += 1 << 40",
        ),
        (  # Equal values with equal errors may have a variance just below zero.
            "g (float[1,2,1,3] x) => (float[1,2,1,3] y) {"
            " t = Asinh(x) y = MeanVarianceNormalization(t) }",
            18,
            f32([[[0, 0, 0]], [[1, 2, 4]]]),
            "y[0][0, 1] = np.nan",
        ),
        (  # A running mean rounds where a sum of whole numbers does not.
            "g (float[3] x) => (float[1] y) { n, y = LayerNormalization(x, x) }",
            17,
            f32(1, -70000, 70000),
            "y[0] += 1",
        ),
        (  # Results that happen to be exact come to 0/0, which any error steps off.
            "g (float[2,1,8] x) => (float[2,1,8] y) { s = LogSoftmax<axis=1>(x) t = Mul(s, s) "
            " u = Add(s, t) v = Max(u, x) y = MeanVarianceNormalization<axes=[2]>(v) }",
            18,
            f32([[-1] * 8], [range(8)]),
            "y[0][1] = np.nan",
        ),
        (  # Sums that are kept wider stay finite, all of them at once.
            '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
            "g (float16[1,8] x) => (float16[1,8] y) { s = Shape<start = 1>(x) "
            " k = ConstantOfShape<value = float16[1] {15360}>(s) "
            " y = com.microsoft.SkipSimplifiedLayerNormalization(x, x, k, k) }",
            17,
            np.float16([[4e4] * 7 + [0]]),
            "y[0][0, 7] = 1",
        ),
        (  # The same, where only the finite way shows that a comparison may go the other way.
            "g (float16[1,1,3,4] x) => (float16[1,1,7,4] y, float16[1,1,3,4] z)"
            " <float16[1,1,3,1] w = {15360, 6169, 30946},"
            " float16[1] s = {61666}, float16[1] b = {0}> {"
            " t = ConvTranspose<strides=[2, 1]>(x, w) n = InstanceNormalization(t, s, b)"
            " y = ThresholdedRelu(n) z = Tanh(x) }",
            11,
            np.float16([[[[0, -2, -1, 1], [2, 2, 1, 1], [0, 0, 0, 0]]]]),
            "y[1][0, 0, 0, 0] = 0.1",
        ),
        (  # A lawful label may be the middle one of three, and wrap to what the others do not.
            '<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]>'
            "g (int64[1,1] x) => (int64[1] y) <int64 two = {2}> {"
            " t, s = ai.onnx.ml.TreeEnsembleClassifier<classlabels_int64s = [0, 1, 2],"
            ' nodes_modes = ["BRANCH_EQ", "LEAF", "LEAF"], nodes_treeids = [0, 0, 0],'
            " nodes_nodeids = [0, 1, 2], nodes_falsenodeids = [2, 0, 0],"
            " nodes_truenodeids = [1, 0, 0], nodes_featureids = [0, 0, 0],"
            " nodes_values = [-8.8419905e+18, 0.0, 0.0], class_treeids = [0, 0, 0, 0, 0, 0],"
            " class_nodeids = [1, 1, 1, 2, 2, 2], class_ids = [0, 1, 2, 0, 1, 2],"
            " class_weights = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]>(x) y = Mod(t, two) }",
            17,
            np.int64([[-8841990524496773120]]),
            "y[0][0] = 100",
        ),
        (  # The unused part of a cache may hold NaN, which a neighbour's weight of zero passes on.
            '<ir_version: 8, opset_import: ["": 18, "com.microsoft": 1]>'
            "g (float[1,1,2,1] x) => (float[1,1,9,1] y)"
            " <float[1,1,1] q = {0}, int32 n = {0}, int64[4] sizes = {1, 1, 9, 1}> {"
            " t, k, v = com.microsoft.DecoderMaskedMultiHeadAttention"
            " <num_heads = 1, past_present_share_buffer = 1> (q, q, q, , , x, x, n)"
            ' y = Resize<mode = "linear">(k, , , sizes) }',
            18,
            f32([[[0], [np.nan]]]),
            "y[0][0, 0, 0] = 1",
        ),
        (  # What overflows from a subnormal may be kept wider, too.
            "g (float16[1] x) => (float16[1] y) { t = Reciprocal(x) y = Reciprocal(t) }",
            15,
            np.float16([2e-6]),
            "y[0][0] = 0.01",
        ),
        (  # A running mean of an infinity is NaN, and a test of it shows that.
            "g (float[2,2] x) => (bool[2,1] y) <float[2] s = {0,0}>"
            " { n, m = LayerNormalization(x, s) y = IsNaN(m) }",
            17,
            f32([-np.inf, 0], [1, 2]),
            "y[0][1] = True",
        ),
        (  # A mean that is kept wider has a fraction that float16 cannot hold.
            "g (float16[2] x) => (float16[2] y) <float16 c = {15360}>"
            " { t = Mean(c, x) r = Mod<fmod = 1>(t, c) y = Neg(r) }",
            20,
            np.float16([-3000, -2]),
            "y[0][1] = 0.25",
        ),
        (  # Of two readings of the clip, one leads close to a pole.
            "g (float[1,1,1] x) => (float[1,1,1] y) <float[1,4,1] w = {1,1,1,1},"
            " float[1,1,1] c = {-16}> { a, h = LSTM<hidden_size = 1, clip = 2.0,"
            ' activations = ["Sigmoid", "Tanh", "Sigmoid"]> (x, w, w, "", "", "", c)'
            " y = Reciprocal(h) }",
            17,
            f32([[1]]),
            "y[0][0] = -5",
        ),
        (  # Beside a large input, a small one is quantized to exactly 0.
            '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
            "g (float[1,2,1] x) => (float[1,2,1] y) <int8[1,1,4] w = {1,1,1,1}, float[1] s = {1},"
            " int8[1] z = {0}, float n = {0}> { a, h, c = com.microsoft.DynamicQuantizeLSTM"
            ' <hidden_size = 1> (x, w, w, "", "", "", "", "", s, z, s, z) y = Div(n, c) }',
            17,
            f32([[1], [0.001]]),
            "y[0][0, 0] = np.nan",
        ),
    ],
    ids=[
        "bits-of-nan",
        "equal-errors",
        "running-mean",
        "exact-pole",
        "wider-sums",
        "wider-products",
        "middle-label",
        "unused-nan",
        "wider-reciprocal",
        "tested-nan",
        "wider-remainder",
        "other-reading",
        "quantized-to-zero",
    ],
)
def test_what_twins_could_miss_is_no_divergence(text, opset, value, wrong, tmp_path):
    case = write_case(tmp_path / "case", model_from_text(text, opset), [value])
    assert answer("replay", case, "-b", NEW_ORT)["verdict"] not in FAILS
    assert erring("replay", case, ERR=wrong)["verdict"] in FAILS


@pytest.mark.parametrize("test", ["Cast<to = 9>(d)", "Equal(u, x)"])
def test_rounding_may_land_on_a_tie_but_not_on_a_far_one(test, tmp_path):
    text = f"""g (float[2] x) => (bool[2] y) <float[2] k = {{0, 1}}> {{
        e = Exp(x) l = Log(e) u = Add(l, k) d = Sub(u, x) y = {test} }}"""
    case = write_case(tmp_path, model_from_text(text), [f32(0.01, 0.5)])
    flips = "if len(model.graph.node) == 5 and y[0].dtype == bool: y[0][{0}] = ~y[0][{0}]"
    assert erring("replay", case, ERR=flips.format(0))["verdict"] not in FAILS
    assert erring("replay", case, ERR=flips.format(1))["verdict"] == "bug"


def test_a_tie_with_an_open_value_stays_open(tmp_path):
    text = """g (float[2] x) => (bool[2] y) <float k = {0.5}> {
        e = Exp(x) n = Cast<to = 2>(e) f = Cast<to = 1>(n) y = Equal(f, k) }"""
    case = write_case(tmp_path, model_from_text(text), [f32(1, 9)])
    flips = "if len(model.graph.node) == 4 and y[0].dtype == bool: y[0][{}] = True"
    assert erring("replay", case, ERR=flips.format(1))["verdict"] not in FAILS
    assert erring("replay", case, ERR=flips.format(0))["verdict"] == "bug"


def test_a_key_may_miss_a_nan_only_if_that_was_computed(tmp_path):
    text = """<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 2]>
        g (float[2] x) => (int64[2] y) { t = SOURCE(x) u = Transpose(t)
        y = ai.onnx.ml.LabelEncoder<keys_floats=[nan], values_int64s=[0]>(u) }"""
    # The engine keeps the sign bit of this NaN, and the key has none.
    computed = write_case(
        tmp_path / "a", model_from_text(text.replace("SOURCE", "Sqrt")), [f32(-np.nan, 1)]
    )
    given = write_case(
        tmp_path / "b", model_from_text(text.replace("SOURCE", "Identity")), [f32(np.nan, 1)]
    )
    assert answer("replay", computed, "-b", "cpu")["verdict"] == "pass"
    assert erring("replay", computed, ERR="if y[0].dtype == int: y[0][0] = 5")["verdict"] == "bug"
    assert erring("replay", given, ERR="if y[0].dtype == int: y[0][0] = -1")["verdict"] == "bug"


def test_a_rounded_value_may_hit_a_key_beside_it(tmp_path):
    text = """<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 2, "com.microsoft": 1]>
        g (float[3] x) => (int64[1] y)
        <uint8[1,1,8] w = {36,12,0,0,0,0,0,0}, float[1] s = {0.06362978}> {
        t = com.microsoft.MatMulNBits<block_size=16, K=3, N=1>(x, w, s)
        y = ai.onnx.ml.LabelEncoder<keys_floats=[KEY], values_int64s=[0]>(t) }"""
    x = [f32(0.9605076, 3.429803, 3.429803)]
    near = write_case(tmp_path / "a", model_from_text(text.replace("KEY", "-0.68094283")), x)
    far = write_case(tmp_path / "b", model_from_text(text.replace("KEY", "-0.681")), x)
    hit = "if y[0].dtype == int: y[0][0] = 0"
    assert answer("replay", near, "-b", "cpu")["verdict"] == "pass"
    assert erring("replay", far, ERR=hit)["verdict"] in FAILS
