"""An excuse, a trade or a fault of the model explains only what it can."""

import random
import shutil

import numpy as np
import onnx
import pytest
import yaml
from asking import Answer
from building import f32, i64, model_from_text, save_text, write_case
from onnx import helper, numpy_helper
from running import (
    CORPUS,
    NEW_ORT,
    NEWEST_ORT,
    OLD_ORT,
    OPENVINO,
    answer,
    erring,
    faulty,
    harness,
    refusal,
)

FAILS = ("bug", "divergence")
OPEN_CAST = "g (float[2] x, float[1] f) => (float[2] y, uint8[1] u) {y = Neg(x) u = Cast<to=2>(f)}"
WOBBLES = "np.up = not getattr(np, 'up', 0)\nif np.up: y[0] = np.nextafter(y[0], np.float32(9))"
RAISES = "if any(n.op_type == '{}' for n in model.graph.node): raise ValueError('no')"


@pytest.fixture
def open_cast(tmp_path):
    return write_case(tmp_path / "case", model_from_text(OPEN_CAST), [f32(1, 2), f32(-3)])


def test_an_excuse_covers_its_own_node_and_no_other(open_cast):
    assert erring("replay", open_cast, ERR=RAISES.format("Cast"))["verdict"] == "pass"
    assert erring("replay", open_cast, ERR=RAISES.format("Neg"))["symptom"] == "run-error"


def test_a_lawful_error_hides_no_wrong_value(open_cast):
    got = erring("replay", open_cast, ERR=RAISES.format("Cast") + "\ny[0] += 1")
    assert got["symptom"] == "wrong-value" and got["results"][0]["summary"].startswith("y[0] is 0")


BODY = "y = Neg(x) u = Cast<to=2>(f)"
BRANCH = "b () => (float[2] p, uint8[1] q) { p = Neg(x) q = Cast<to=2>(f) }"
IDLE = "e () => (float[2] p, uint8[1] q) <uint8[1] k = {0}> { p = Abs(x) q = Identity(k) }"
HEADER = '<ir_version: 10, opset_import: ["": 21, "own": 1]> '
NESTED = {
    "if": f"<bool c = {{1}}> {{ y, u = If<then_branch = {BRANCH}, else_branch = {IDLE}>(c) }}",
    "function": f'{{ y, u = own.F(x, f) }} <domain: "own", opset_import: ["": 21]> '
    f"F (x, f) => (y, u) {{ {BODY} }}",
}


@pytest.mark.parametrize("form", NESTED)
def test_an_excuse_in_a_body_covers_only_its_node(form, tmp_path):
    text = f"{HEADER} g (float[2] x, float[1] f) => (float[2] y, uint8[1] u) {NESTED[form]}"
    case = write_case(tmp_path, model_from_text(text), [f32(1, 2), f32(-3)])
    refuses = "if '{}' in str(model): raise ValueError('no')"
    assert erring("replay", case, ERR=refuses.format("Cast"))["verdict"] == "pass"
    assert erring("replay", case, ERR=refuses.format("Neg"))["verdict"] == "bug"
    rounded = model_from_text(text.replace("Neg", "Tanh"))
    case = write_case(tmp_path / "rounded", rounded, [f32(1, 2), f32(-3)])
    assert erring("replay", case, ERR=WOBBLES)["symptom"] == "nondeterministic"


def test_an_excuse_covers_no_error_of_a_second_run_elsewhere(open_cast):
    second = "np.runs = getattr(np, 'runs', 0) + 1\nif np.runs % 2 == 0: raise ValueError('no')"
    assert erring("replay", open_cast, ERR=second)["symptom"] == "nondeterministic"


def test_an_open_value_in_a_large_model_covers_no_other_error(tmp_path):
    text = OPEN_CAST.replace("[2]", "[600000]")
    case = write_case(tmp_path, model_from_text(text), [np.ones(600000, "f"), f32(-3)])
    assert erring("replay", case, ERR=RAISES.format("Neg"))["verdict"] == "bug"


def test_a_chain_of_excuses_hides_no_crash(tmp_path):
    text = """g (float[1] f, int32[1] a, int32[1] b) => (g, m) {
        u = Cast<to = 2>(f) i = Cast<to = 7>(u) g = Gather(f, i) m = Mod(a, b) }"""
    case = write_case(tmp_path, model_from_text(text), [f32(-3), *np.int32([[-(2**31)], [-1]])])
    assert answer("replay", case, "-b", OLD_ORT, status=1)["symptom"] == "crash"


@pytest.mark.parametrize(("constant", "verdict"), [(False, "bug"), (True, "pass")])
def test_fed_values_excuse_no_load_error(constant, verdict, tmp_path):
    (tmp_path / "mine.py").write_text("def prepare(model, device): raise ValueError('no')")
    text = f"g ({'' if constant else 'float[1] f'}) => (uint8[1] u) {{ u = Cast<to=2>(f) }}"
    model = onnx.load(save_text(tmp_path / "m.onnx", text, **({"f": f32(-3)} if constant else {})))
    case = write_case(tmp_path / "case", model, [] if constant else [f32(-3)])
    got = answer("replay", case, "-b", "python:module=mine", cwd=tmp_path, status=(0, 1))
    assert got["verdict"] == verdict


@pytest.mark.parametrize("other", ["Cast<to=2>(f)", "RandomUniformLike(f)"])
def test_two_runs_must_agree_beside_a_node_that_need_not(other, tmp_path):
    text = f"g (float[2] x, float[1] f) => (float[2] y, u) {{ y = Tanh(x) u = {other} }}"
    case = write_case(tmp_path, model_from_text(text), [f32(1, 2), f32(-3)])
    got = answer("replay", case, "-b", faulty("wobble"), status=1)
    assert got["symptom"] == "nondeterministic"


# Each is an operator, its attributes, and its operands.
BYSTANDERS = [
    ("Cast", {"to": 2}, [f32(-3)]),
    ("Gather", {}, [f32(1, 2), i64(7)]),
    ("Div", {}, [np.int32([1]), np.int32([0])]),
    ("RandomNormalLike", {}, [f32(0, 0)]),
    ("ArgMax", {}, [f32(1, np.nan)]),
    ("Exp", {}, [f32(1e30)]),
    ("Relu", {}, [f32(-1, 1)]),
    ("Reshape", {}, [f32(1, 2, 3), i64(2, 2)]),
    ("NoSuchOperator", {}, [f32(1)]),
]


def failing_cases():
    for path in sorted(CORPUS.glob("[hko]*/*/case.yaml")):
        facts = yaml.safe_load(path.read_text())
        if facts["grade"] == "firm" and "1.25.1" in facts.get("fails_on", []):
            yield path.parent


def add_bystander(model, number, dice):
    op, attributes, operands = dice.choice(BYSTANDERS)
    names = [f"bystander{number}_{k}" for k in range(len(operands))]
    feeds = []
    for name, operand in zip(names, operands, strict=True):
        tensor = numpy_helper.from_array(operand, name)
        if model.ir_version < 4 or dice.random() < 0.7:
            model.graph.input.append(
                helper.make_tensor_value_info(name, tensor.data_type, operand.shape)
            )
            feeds.append(tensor)
        else:
            model.graph.initializer.append(tensor)
    node = helper.make_node(op, names, [f"bystander{number}"], **attributes)
    model.graph.node.insert(dice.choice([0, len(model.graph.node)]), node)
    model.graph.output.append(helper.make_empty_tensor_value_info(node.output[0]))
    return feeds


@pytest.mark.parametrize("share", range(4))
def test_unrelated_nodes_never_make_a_failing_case_pass(share, tmp_path):
    cases = list(failing_cases())[share::4]
    for case in cases:
        for turn in range(3):
            dice = random.Random(f"{case.name} {turn}")
            folder = tmp_path / f"{case.name}-{turn}"
            shutil.copytree(case, folder, ignore=shutil.ignore_patterns("output_*", "*.yaml"))
            model = onnx.load(folder / "model.onnx")
            feeds = [f for i in range(1 + turn) for f in add_bystander(model, i, dice)]
            onnx.save(model, folder / "model.onnx")
            for data in folder.glob("test_data_set_*"):
                for index, feed in enumerate(feeds, len(list(data.glob("input_*")))):
                    onnx.save_tensor(feed, data / f"input_{index}.pb")
    run = answer("conform", tmp_path, "-b", OLD_ORT, "--timeout", "3s", status=1)
    assert [each["name"] for each in run["results"] if each["result"] == "passed"] == []
    assert run["failed"] > len(cases)


def test_a_run_full_of_excuses_goes_to_its_end(tmp_path):
    words = ["--open", 100, "--cases", 120, "--seed", 2, "--store", tmp_path / "s.db"]
    words += ["--large", 0, "--coverage", "off", "--timeout", "2s"]
    assert answer("fuzz", "-b", OLD_ORT, *words, status=1)["cases"] == 120


def replayed(tmp_path, backend, text, *inputs, **constants):
    model = onnx.load(save_text(tmp_path / "m.onnx", text, **constants))
    case = write_case(tmp_path / "case", model, inputs)
    return harness("replay", case, "-b", backend, status=(0, 1))


@pytest.mark.parametrize(
    ("step", "is_trade"), [(np.float32(0.3), True), (np.float16(0.001), False)]
)
def test_the_trade_of_a_pass_has_a_bound(step, is_trade, tmp_path):
    text = """g (int8[1,1,2,2] x) => (y) { a = DequantizeLinear(x, s) b = DequantizeLinear(w, t)
        c = Conv(a, b, bias) y = QuantizeLinear(c, out) }"""
    kind, ones = step.dtype.type, np.ones((1, 1, 2, 2), "b")
    scales = {"s": kind(0.5 if is_trade else 0.02), "t": step, "out": kind(0.02)}
    done = replayed(tmp_path, NEW_ORT, text, ones, w=ones[..., :1, :1], bias=kind([2.02]), **scales)
    assert "WeightBiasQuantization" in done.stdout and ("deliberate" in done.stdout) == is_trade


@pytest.mark.parametrize(
    ("backend", "is_trade"), [(OPENVINO, True), (faulty("exp-off-by-1e-4") + ",narrows=1", False)]
)
def test_the_trade_of_narrow_types_has_a_bound(backend, is_trade, tmp_path):
    done = replayed(tmp_path, backend, "g (double[1] x) => (y) { y = Exp(x) }", np.float64([0.3]))
    assert done.returncode == 1 and ("deliberate" in done.stdout) == is_trade


def test_saturation_is_a_trade_on_the_processors_that_have_it(tmp_path):
    text = "g (uint8[2,16] x) => (int32[2,2] y) { y = MatMulInteger(x, w) }"
    x, w = np.full((2, 16), 255, "B"), np.full((16, 2), 127, "b")
    done = replayed(tmp_path, NEW_ORT, text, x, w=w)
    assert ("262136" in done.stdout) == ("VNNI" in done.stdout) == (done.returncode == 1)
    (tmp_path / "conv").mkdir()
    text = "g (int8[1,1,2] x) => (int32[1,1,1] y) { y = ConvInteger(x, w) }"
    x, w = np.int8([[[-70, -100]]]), np.uint8([[[200, 200]]])
    done = replayed(tmp_path / "conv", NEW_ORT, text, x, w=w)
    assert ("VNNI" in done.stdout) == (done.returncode == 1)
    (tmp_path / "padded").mkdir()
    text = "g (int8[1,1,1] x) => (int32[1,1,2] y) { y = ConvInteger<pads=[0,2]>(x, w, zero) }"
    done = replayed(tmp_path / "padded", NEW_ORT, text, np.int8([[[0]]]), w=w, zero=np.int8(90))
    assert ("VNNI" in done.stdout) == (done.returncode == 1)


@pytest.mark.parametrize(("clamps", "is_trade"), [("pairs", True), ("nothing", False)])
def test_only_what_small_weights_cure_is_saturation(clamps, is_trade, tmp_path):
    text = "g (uint8[1,2] x) => (int32[1,1] y) { y = MatMulInteger(x, w) }"
    x, w = np.full((1, 2), 255, "B"), np.full((2, 1), 127, "b")
    fault = "saturation" if clamps == "pairs" else "integer-product-off-by-one"
    done = replayed(tmp_path, faulty(fault) + ",saturates=1", text, x, w=w)
    assert done.returncode == 1 and ("VNNI" in done.stdout) == is_trade


def test_a_pass_is_blamed_only_if_the_case_passes_without_it(tmp_path):
    """Without the pass that crashes, the result is still wrong at the same level."""
    text = "g (float[2] x) => (float[2] y) { t = Tanh(x) y = Exp(t) }"
    case = write_case(tmp_path, model_from_text(text), [f32(1, 2)])
    backend = faulty("crash") + ",pass=Last,also=exp-off-by-1e-4"
    got = answer("replay", case, "-b", backend, status=1)
    assert (got["symptom"], got["culprit"]) == ("crash", None)


LOOP = """g (float[1] x) => (float[1] y) <bool yes = {{1}}, float[1] k = {{1}}> {{
    y = Loop<body = b (int64 i, bool go, float[1] v) => (bool on, {} w)
        {{ {} w = Neg(v) }}>({}, x) }}"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g (float[1] x) => (int32[1] y) { y = Neg(x) }", "declares 'y' as int32[1]"),
        ("g (float[1] x) => (float[1] y) <int64[1] t> { t = Neg(x) y = Abs(t) }", "declares 't'"),
        ("g (float[1] x) => (float[1] y) { [n] t = Neg(x) [n] y = Abs(t) }", "nodes named 'n'"),
        (LOOP.format("float[1]", "on = Identity(go)", '"", ""'), "never ends"),
        (LOOP.format("float[1]", "on = Identity(go)", '"", yes'), "never ends"),
        (LOOP.format("float[1]", "on = Or(yes, go)", '"", yes'), "never ends"),
        (LOOP.format("int32[1]", "on = Not(go)", '"", yes'), "its subgraph declares"),
        (
            LOOP.replace("w)", "w) <int64[1] t>").format(
                "float[1]", "t = Abs(v) on = Not(go)", '"", yes'
            ),
            "a body in the model declares 't'",
        ),
    ],
)
def test_a_fault_of_the_model_is_named(text, cause, tmp_path):
    assert cause in refusal("replay", save_text(tmp_path / "m.onnx", text), "-b", OLD_ORT)


def test_a_stale_declaration_hides_no_bug_and_stops_no_pass(tmp_path):
    text = "g (float[2] x) => (float[2] y) <float[5] t> { t = Tanh(x) y = Neg(t) }"
    model = save_text(tmp_path / "m.onnx", text)
    assert "declares 't' as float32[5]" in harness("replay", model, "-b", "cpu").stdout
    assert answer("replay", model, "-b", faulty("crash"), status=1)["verdict"] in FAILS


@pytest.mark.parametrize(("axis", "verdict"), [("int32", "bug"), ("int32[1,1]", "pass")])
def test_only_an_axis_that_is_no_scalar_may_be_refused(axis, verdict, tmp_path):
    text = f"g (float[2] x) => (float[2] y) <{axis} a = {{0}}> {{ y = CumSum(x, a) }}"
    case = write_case(tmp_path, model_from_text(text), [f32(1, 2)])
    assert erring("replay", case, ERR=RAISES.format("CumSum"))["verdict"] == verdict


@pytest.mark.parametrize(("values", "verdict"), [([0], "bug"), ([0, 0], "pass")])
def test_an_unused_scalar_may_be_refused_too(values, verdict, tmp_path):
    text = 'g (float[2] x) => (float[3] y) { y = Pad<mode = "edge">(x, p, c) }'
    model = onnx.load(save_text(tmp_path / "m.onnx", text, p=i64(0, 1), c=f32(*values)))
    case = write_case(tmp_path / "case", model, [f32(1, 2)])
    assert erring("replay", case, ERR=RAISES.format("Pad"))["verdict"] == verdict


DROPS = "g (float[1] x) => (float[1] y) <float r = {%s}> { y = Dropout(x, r) }"
POOLS = """g (float[1,1,1,1] x) => (float[1,1,1,1] y) <float[1,5] r = {%s, 1, 1, 1, 1}> {
    y = MaxRoiPool<pooled_shape = [1, 1]>(x, r) }"""


@pytest.mark.parametrize(("text", "rank"), [(DROPS, 1), (POOLS, 4)], ids=["ratio", "image"])
def test_an_idle_operand_may_be_refused_only_out_of_its_range(text, rank, tmp_path):
    for value, verdict in ((0, "bug"), (1, "pass")):
        model = model_from_text(text % value)
        case = write_case(tmp_path / verdict, model, [np.ones([1] * rank, np.float32)])
        refuses = RAISES.format(model.graph.node[0].op_type)
        assert erring("replay", case, ERR=refuses)["verdict"] == verdict


@pytest.mark.parametrize(("label", "verdict"), [(1, "bug"), (2, "pass")])
def test_random_scores_do_not_hide_the_excuse_of_a_label(label, verdict, tmp_path):
    text = f"""g (float[1,2,2] x) => (float y) <bool on = {{1}}, int32[1,2] k = {{{label}, 0}}> {{
        t = Dropout(x, "", on) y = SoftmaxCrossEntropyLoss(t, k) }}"""
    case = write_case(tmp_path, model_from_text(text), [np.zeros((1, 2, 2), np.float32)])
    got = erring("replay", case, ERR=RAISES.format("SoftmaxCrossEntropyLoss"))
    assert (got["verdict"] == "bug") == (verdict == "bug")


INDEXED_BESIDE_RANDOM_VALUES = {
    "RotaryEmbedding": """(float[2,2,2] x) => (float[2,2,2] y)
        <bool on = {1}, float[2,1] c = {1, 0}, int64[2,2] k = {INDEX, 0, 0, 1}> {
        t = Dropout(x, "", on) y = RotaryEmbedding<num_heads = 1>(t, c, c, k) }""",
    "MultiHeadAttention": """(float[2,2,2] x) => (float[2,2,2] y)
        <bool on = {1}, int32[2] k = {INDEX, 2}> { t = Dropout(x, "", on)
        y = com.microsoft.MultiHeadAttention<num_heads = 1>(t, x, x, "", k) }""",
}


@pytest.mark.parametrize("op", INDEXED_BESIDE_RANDOM_VALUES)
def test_a_position_or_a_mask_is_excused_only_out_of_range_and_only_in_its_row(op):
    def model_of(index, on):
        text = INDEXED_BESIDE_RANDOM_VALUES[op].replace("INDEX", index).replace("{1}", on)
        return model_from_text(
            '<ir_version: 11, opset_import: ["": 23, "com.microsoft": 1]> g' + text
        )

    inputs = [np.ones((2, 2, 2), np.float32)]
    assert Answer(model_of("1", "{1}"), inputs).excuse is None
    assert Answer(model_of("3", "{1}"), inputs).excuse == "index-out-of-range"
    valid, beyond = (Answer(model_of(index, "{0}"), inputs) for index in "13")
    y = valid.y.nominal.astype(np.float32)
    assert beyond.accepts(y + f32([[5]], [[0]]) * f32([1], [0]))
    assert not beyond.accepts(y + f32([[0]], [[5]]))


@pytest.mark.parametrize(("size", "rule"), [(2, None), (1, "attention-cache-head-size")])
def test_a_cache_may_be_refused_only_for_two_head_sizes(size, rule, tmp_path):
    text = f"""<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
        g (float[1,1,2] x, float[1,1,{size}] v, float[1,1,1,2] p, float[1,1,1,{size}] q)
        => (float[1,1,{size}] y) {{
        y, a, b = com.microsoft.MultiHeadAttention<num_heads = 1>(x, x, v, "", "", "", p, q) }}"""
    shapes = [(1, 1, 2), (1, 1, size), (1, 1, 1, 2), (1, 1, 1, size)]
    case = write_case(tmp_path, model_from_text(text), [np.ones(each, "f") for each in shapes])
    [result] = answer("replay", case, "-b", NEWEST_ORT)["results"]
    assert (result["verdict"], result["rule"]) == ("pass", rule)
    assert rule or erring("replay", case, ERR="y[0] += 1")["symptom"] == "wrong-value"


def test_a_list_for_a_scalar_hides_no_wrong_value(tmp_path):
    text = "g (float[2] x) => (float[2] y) <int32[1] a = {0}> { y = CumSum(x, a) }"
    case = write_case(tmp_path, model_from_text(text), [f32(1, 2)])
    assert erring("replay", case, ERR="y[0] += 1")["symptom"] == "wrong-value"


@pytest.mark.parametrize(("shape", "excuse"), [("", None), ("[1]", "no-scalar")])
def test_mel_bins_may_be_refused_only_as_a_list(shape, excuse):
    text = f"""g (float x) => (float[2,1] y)
        <int32{shape} n = {{1}}, int32 k = {{2}}, float h = {{1}}> {{
        y = MelWeightMatrix(n, k, k, x, h) }}"""
    got = Answer(model_from_text(text), [np.float32(0)])
    assert got.excuse == excuse and not got.accepts(f32([1], [1], [1]))


def test_a_scan_without_steps_must_fit_its_body_too(tmp_path):
    text = """g (float[0] x) => (int32 y) <int32 c = {0}> { y = Scan<num_scan_inputs = 1,
        body = b (float s, float e) => (float t) { t = Identity(s) }>(c, x) }"""
    case = write_case(tmp_path, model_from_text(text), [f32()])
    assert "its subgraph declares" in refusal("replay", case, "-b", NEW_ORT)
