import numpy as np
import pytest
from building import f32
from quantizing import ask_vendor, coarsened, codes, normal

F, U8, I8 = np.float32, np.uint8, np.int8
A, B = U8(codes(8, 4, 6)), I8(codes(8, 6, 5) - 128)
SCALES, POINTS = np.abs(normal(5)) / 100, I8([0, 3, -7, 1, 20])
TOTALS = (np.int64(A) - 120) @ (np.int64(B) - POINTS)


def quantized(real, scale, point=128):
    return np.clip(np.rint(real / F(scale)) + point, 0, 255)


def is_just(y, wanted):
    """It holds those integers, and few that are a step off."""
    off = y.holds(wanted + 1) | y.holds(wanted - 1)
    return y.shape == wanted.shape and y.holds(wanted).all() and off.mean() < 0.1


def test_sixteen_bit_products_are_unsigned_only_if_both_operands_are():
    most = np.uint16([65535])
    y = ask_vendor("MatMulInteger16", most, most).y
    assert y.type == "uint32" and y.low == y.high == 65535**2
    y = ask_vendor("MatMulInteger16", np.int16([[-32768, 0], [-32768] * 2]), most.repeat(2)).y
    assert y.type == "int32" and y.open.tolist() == [False, True]


def test_an_integer_product_is_scaled_before_its_bias():
    bias = normal(5)
    y = ask_vendor("MatMulIntegerToFloat", A, B, F(0.02), SCALES, U8(120), POINTS, bias).y
    assert y.holds(F(TOTALS) * (F(0.02) * SCALES) + bias).all()
    assert y.holds(TOTALS * np.float64(F(0.02)) * SCALES + bias).all()
    assert not y.holds((F(TOTALS) * F(0.02) + bias) * SCALES).any()


def test_a_scale_for_each_row_broadcasts_but_may_be_refused():
    rows = f32([1], [2], [4], [8])
    answer = ask_vendor("MatMulIntegerToFloat", A, B, rows, F(1), U8(120), POINTS)
    assert answer.excuse == "broadcast-parameter"
    assert (answer.y.low == TOTALS * rows).all() and (answer.y.high == TOTALS * rows).all()


def test_dynamic_quantization_is_that_of_the_standard_operator():
    a = normal(4, 6)
    scale = np.ptp(a) / F(255)
    point = np.rint(-a.min() / scale)
    totals = (quantized(a, scale, point) - point) @ (np.int64(B) - POINTS)
    y = ask_vendor("DynamicQuantizeMatMul", a, B, SCALES, POINTS).y
    assert y.holds(totals * scale * SCALES).all()
    assert not y.holds(a @ ((F(B) - POINTS) * SCALES)).any()


@pytest.mark.parametrize(("size", "overflows"), [(2e37, True), (2e35, False)])
def test_the_first_of_two_scales_may_overflow(size, overflows):
    y = ask_vendor("DynamicQuantizeMatMul", F([[size]]), np.int8([[100]]), F(4e-4)).y
    assert y.holds(size * 0.04).all() and y.holds(np.inf).all() == overflows
    assert overflows or not y.holds(size * 0.041).any()
    assert not any(y.holds(wrong).any() for wrong in (size * 0.039, 0, -np.inf, np.nan))


def test_alpha_scales_the_addend_of_qgemm_too():
    c = np.int32([900, -4000, 17, 0, 25000])
    operands = [A.T, F(0.02), U8(120), B.T, SCALES, POINTS, c]
    attributes = {"alpha": 0.5, "transA": 1, "transB": 1}
    real = F(TOTALS + c) * (F(0.01) * SCALES)
    y = ask_vendor("QGemm", *operands, **attributes).y
    assert y.holds(real).all() and not y.holds(F(TOTALS + 2 * c) * (F(0.01) * SCALES)).all()
    y = ask_vendor("QGemm", *operands, F(0.05), U8(128), **attributes).y
    assert is_just(y, quantized(real, 0.05))


X = U8(codes(8, 2, 3, 4))
REAL = (F(X) - 100) * F(0.03)
IN, OUT = (X, F(0.03), U8(100)), (F(0.0137), U8(128))


def softmax(x, axes):
    return np.exp(x) / np.exp(x).sum(axes, keepdims=True)


@pytest.mark.parametrize(
    ("op", "attributes", "real"),
    [
        ("QLinearSigmoid", {}, 1 / (1 + np.exp(-REAL))),
        ("QLinearLeakyRelu", {"alpha": 0.3}, np.where(REAL < 0, 0.3 * REAL, REAL)),
        ("QLinearSoftmax", {"opset": 13, "axis": 1}, softmax(REAL, 1)),
        ("QLinearSoftmax", {"opset": 11, "axis": 1}, softmax(REAL, (1, 2))),
        ("QLinearSoftmax", {"opset": 11}, softmax(REAL, 2)),
        ("QLinearGlobalAveragePool", {}, REAL.mean(2, keepdims=True)),
        ("QLinearGlobalAveragePool", {"channels_last": 1}, REAL.mean(1, keepdims=True)),
        (
            "QLinearAveragePool",
            {"channels_last": 1, "kernel_shape": [2]},
            (REAL[:, 1:] + REAL[:, :-1]) / 2,
        ),
    ],
)
def test_a_quantized_operator_is_the_real_one_between_conversions(op, attributes, real):
    assert is_just(ask_vendor(op, *IN, *OUT, **attributes).y, quantized(real, OUT[0]))


def test_a_quantized_sum_may_fold_its_parameters_into_two_factors_and_an_addend():
    other = U8([7, 90, 180, 255])
    y = ask_vendor("QLinearAdd", *IN, other, F(0.01), None, F(0.047), U8(9)).y
    first, second = F(0.03) / F(0.047), F(0.01) / F(0.047)
    folded = np.rint(F(X) * first + (F(other) * second + (F(9) - F(100) * first)))
    assert is_just(y, np.clip(folded, 0, 255))
    y = ask_vendor("QLinearMul", *IN, other, F(0.01), U8(50), F(0.047), U8(128)).y
    assert is_just(y, quantized(REAL * (F(other) - 50) * F(0.01), 0.047))


def test_selections_requantize_each_operand():
    chosen, same = np.array([True, False, True, False]), (X[:1], *OUT)
    moved = quantized(REAL, OUT[0])
    y = ask_vendor("QLinearWhere", chosen, *IN, *same, *OUT).y
    assert is_just(y, np.where(chosen, moved, X[:1]))
    y = ask_vendor("QLinearConcat", *OUT, *IN, *same, axis=0).y
    assert is_just(y, np.concatenate([moved, X[:1]]))


def test_images_may_have_their_channels_last():
    y = ask_vendor("NhwcMaxPool", X, kernel_shape=[2]).y
    assert is_just(y, F(np.maximum(X[:, 1:], X[:, :-1])))
    w = B[:2, :4, None]
    y = ask_vendor("QLinearConv", *IN, w, F(0.001), I8(0), *OUT, channels_last=1).y
    assert is_just(y, quantized(REAL @ (w[..., 0].T * F(0.001)), OUT[0]))


def test_conversions_go_by_axis_only_if_they_name_one():
    x, scales, points = f32(1, -2), f32(0.5, 0.25), np.int16([100, -100])
    answer = ask_vendor("QuantizeLinear", x, scales, points, axis=0)
    assert not answer.excuse and is_just(answer.y, f32(102, -108))
    y = ask_vendor("DequantizeLinear", np.int16([102, -108]), scales, points, axis=-1).y
    assert y.low.tolist() == y.high.tolist() == [1, -2]
    assert ask_vendor("QuantizeLinear", x[None], scales, points).status == "invalid"
    loose = ask_vendor("QuantizeLinear", x, scales[:1], points[:1])
    assert loose.excuse == "vector-for-scalar" and is_just(loose.y, f32(102, 96))


def lstm(x, w, r, h, coarsen):
    cell, states = 0 * h, []
    for step in coarsen(x):
        i, o, f, g = np.split(step @ w + coarsen(h) @ r, 4, axis=1)
        cell = cell / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        h = np.tanh(cell) / (1 + np.exp(-o))
        states.append(h)
    return np.stack(states)[:, None]


def test_the_lstm_may_quantize_its_input_and_states_to_8_bits_and_no_fewer():
    x, h = normal(3, 2, 4), normal(2, 2)
    w, r = I8(codes(8, 4, 8) - 128), I8(codes(8, 2, 8) - 128)
    scales = np.abs(normal(1, 8)) / 200
    parameters = [scales, np.zeros((1, 8), I8), f32(0.005), I8([3])]
    operands = [x, w[None], r[None], None, None, h[None], None, None, *parameters]
    y = ask_vendor("DynamicQuantizeLSTM", *operands, hidden_size=2).y
    real = (x, w * scales, (F(r) - 3) * F(0.005), h)
    assert y.holds(lstm(*real, lambda v: v)).all() and y.holds(lstm(*real, coarsened)).all()
    assert not y.holds(lstm(*real, lambda v: coarsened(v, levels=15))).all()
    x[0, 0, :2] = 3e38, -3e38
    assert ask_vendor("DynamicQuantizeLSTM", *operands, hidden_size=2).y.open.all()


def test_only_an_infinite_scale_leaves_a_quantized_sum_open():
    def total(scale):
        return ask_vendor("QLinearAdd", I8([0]), F(scale), I8(1), I8([0]), F(1), I8(0), F(1)).y

    assert total(-np.inf).open.all()
    huge = total(-3e38)
    assert huge.holds(I8([127])).all() and not huge.holds(I8([-128])).any()
