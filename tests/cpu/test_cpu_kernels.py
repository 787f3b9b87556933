"""What the official node tests leave out: x86 casts, blocked products, threads and refusals."""

import numpy as np
import pytest
from building import f32, i64, model_from_text, model_of_node
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator
from serving import Served, serve


def small(*shape, dtype=np.float32):
    """Whole numbers, so that float sums are exact in any order."""
    return np.random.default_rng(sum(shape)).integers(-4, 5, shape).astype(dtype)


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        (TensorProto.UINT32, [2**32 - 1, 300, 3000000000, 0, 0]),
        (TensorProto.INT32, [-1, 300, -(2**31), -(2**31), -(2**31)]),
        (TensorProto.UINT8, [255, 44, 0, 0, 0]),
        (TensorProto.INT64, [-1, 300, 3000000000, -(2**63), -(2**63)]),
        (TensorProto.UINT64, [2**64 - 1, 300, 3000000000, 2**63, 0]),
    ],
)
def test_floats_out_of_range_convert_as_on_x86(to, expected):
    assert serve("Cast", f32(-1.5, 300.7, 3e9, np.nan, np.inf), to=to).y.tolist() == expected


def test_an_integer_is_rounded_to_float_only_once():
    y = serve("Cast", i64(2**60 + 2**36 + 1), to=TensorProto.FLOAT).y
    assert int(y[0]) == 2**60 + 2**37


def test_the_least_integer_divided_by_minus_one_wraps():
    assert serve("Div", i64(-(2**63)), i64(-1)).y.tolist() == [-(2**63)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_a_product_of_several_blocks(dtype):
    a, b = small(2, 1, 13, 390, dtype=dtype), small(2, 390, 131, dtype=dtype)
    np.testing.assert_array_equal(serve("MatMul", a, b, threads=3).y, a @ b)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("channels", "taps"), [(6301, 1), (2101, 3), (100, 63)])
def test_a_deep_sum_is_taken_in_slices(channels, taps, threads):
    x, w, bias = small(1, channels, taps, 20), small(61, channels, taps, 1), small(61)
    y = serve("Conv", x, w, bias, threads=threads).y
    np.testing.assert_array_equal(y[0, :, 0], np.tensordot(w[..., 0], x[0]) + bias[:, None])


def test_weights_are_packed_once_for_many_runs():
    model = model_of_node("MatMul", [small(7, 401), small(401, 133)])
    weights = model.graph.initializer.add(name="x1", data_type=TensorProto.FLOAT, dims=[401, 133])
    weights.raw_data = small(401, 133).tobytes()
    model.graph.input.pop()
    served = Served(model, [small(7, 401)], then=[-small(7, 401)])
    np.testing.assert_array_equal(served.y, -small(7, 401) @ small(401, 133))


def test_products_of_bytes_do_not_saturate():
    a, b = np.full((7, 777), 255, np.uint8), np.full((777, 19), -128, np.int8)
    y = serve("MatMulInteger", a, b, None, np.int8(127)).y
    np.testing.assert_array_equal(y, np.full((7, 19), 255 * -255 * 777))


@pytest.mark.parametrize(("op", "dtype"), [("Conv", np.float32), ("ConvInteger", np.int8)])
def test_a_grouped_convolution_over_several_blocks(op, dtype):
    x, w = small(2, 6, 21, 20, dtype=dtype), small(14, 3, 3, 2, dtype=dtype)
    attributes = {"group": 2, "pads": [1, 0, 2, 1], "strides": [2, 1], "dilations": [1, 2]}
    floats = {"x0": x.astype(np.float32), "x1": w.astype(np.float32)}
    model = model_of_node("Conv", list(floats.values()), **attributes)
    expected = ReferenceEvaluator(model).run(None, floats)[0]
    np.testing.assert_array_equal(serve(op, x, w, threads=2, **attributes).y, expected)


def test_threads_may_split_a_broadcast_anywhere():
    a, b = small(7, 1, 131), small(113, 1)
    np.testing.assert_array_equal(serve("Sub", a, b, threads=4).y, a - b)


def test_a_loop_reuses_its_buffers():
    model = model_from_text("""g (float[65536] x) => (y) <int64 n = {300}> {
        y = Loop(n, "", x) <body = b (i, c, v) => (d, w) { d = Identity(c) w = Identity(v)
        u = Concat<axis=0>(v) }> }""")
    assert Served(model, [np.ones(65536, np.float32)]).status == "ok"


def test_a_vast_empty_tensor_takes_no_time():
    x = np.zeros((2**40, 0), np.float32)
    assert serve("Softmax", x).y.shape == x.shape


@pytest.mark.parametrize(
    ("op", "inputs", "status", "words"),
    [
        ("Div", [i64(1), i64(0)], "error", "division by zero"),
        ("Gather", [f32(1), i64(1)], "error", "out of range"),
        ("Add", [f32(1), i64(1)], "error", "cannot be int64"),
        ("Add", [f32(1, 2), f32(1, 2, 3)], "error", "do not broadcast"),
        ("Tile", [f32(1, 2, 3), i64(2**62)], "error", "too many"),
        ("Expand", [f32(1), i64(2**40)], "unsupported", "more memory"),
        ("ImageDecoder", [np.zeros(1, np.uint8)], "unsupported", "not supported"),
    ],
)
def test_what_cannot_be_run_is_refused_cleanly(op, inputs, status, words):
    served = serve(op, *inputs)
    assert served.status == status and words in served.message


def test_an_endless_loop_runs_out_of_work():
    model = model_from_text("""g (float[1] x) => (y) {
        y = Loop("", "", x) <body = b (i, c, v) => (d, w) { d = Identity(c) w = Identity(v) }> }""")
    assert "more work" in Served(model, [f32(1)]).message


def test_a_function_called_twice_gets_each_attribute():
    model = model_from_text("""<ir_version: 10, opset_import: ["" : 21, "own" : 1]>
        g (float[1] x) => (y) { t = own.leak<slope=0.5>(x) y = own.leak<slope=0.25>(t) }
        <domain: "own", opset_import: ["" : 21]>
        leak <slope> (x) => (y) { t = LeakyRelu<alpha: float = @slope>(x) y = Identity(t) }""")
    assert Served(model, [f32(-8)]).y.tolist() == [-1]


def test_a_scattered_mean_does_not_overflow_on_its_way():
    x, updates = np.float64([-np.inf, 1e308]), np.float64([1.2e308, 7e307, 1e308])
    y = serve("ScatterElements", x, i64(0, 0, 1), updates, opset=29, reduction="mean").y
    assert y.tolist() == [-np.inf, 1e308]
