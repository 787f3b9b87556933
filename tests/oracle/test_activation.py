"""Activations hold the true function, and stay tight, in every float type."""

import math

import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64
from numpy import inf, nan
from onnx import TensorProto, helper

TYPES = [TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE]


def softplus(x):
    return np.logaddexp(0, x)


def sigmoid(x):
    return np.exp(-softplus(-x))


ACTIVATIONS = [
    ("LeakyRelu", {"alpha": -1.5}, lambda x: np.where(x < 0, -1.5 * x, x)),
    ("Elu", {"alpha": 0.75}, lambda x: np.where(x < 0, 0.75 * np.expm1(x), x)),
    ("Selu", {"alpha": 1.5, "gamma": 3.0}, lambda x: 3 * np.where(x < 0, 1.5 * np.expm1(x), x)),
    ("ThresholdedRelu", {"alpha": -1.0}, lambda x: np.where(x > -1, x, 0)),
    ("HardSigmoid", {"alpha": 0.25, "beta": 0.75}, lambda x: np.clip(x / 4 + 0.75, 0, 1)),
    ("HardSwish", {}, lambda x: x * np.clip(x + 3, 0, 6) / 6),
    ("Softplus", {}, softplus),
    ("Softsign", {}, lambda x: x / (1 + abs(x))),
    ("Mish", {}, lambda x: x * np.tanh(softplus(x))),
    ("Swish", {"alpha": 1.5}, lambda x: x * sigmoid(1.5 * x)),
    ("Gelu", {}, lambda x: x / 2 * np.vectorize(math.erfc)(-x.astype(float) / math.sqrt(2))),
    (
        "Gelu",
        {"approximate": "tanh"},
        lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    ),
]


def ask_in_every_type(op, attributes, values):
    """The inputs, and what is allowed for them, in each float type."""
    inputs = [values.astype(helper.tensor_dtype_to_np_dtype(code)) for code in TYPES]
    graph = helper.make_graph(
        [helper.make_node(op, [f"x{code}"], [f"y{code}"], **attributes) for code in TYPES],
        "test",
        [helper.make_tensor_value_info(f"x{code}", code, values.shape) for code in TYPES],
        [helper.make_empty_tensor_value_info(f"y{code}") for code in TYPES],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)])
    return zip(inputs, Answer(model, inputs).outputs, strict=True)


@pytest.mark.parametrize(("op", "attributes", "function"), ACTIVATIONS)
def test_an_activation_holds_its_function_tightly(op, attributes, function):
    ordinary = np.random.default_rng(7).normal(0, 2, 200)
    extreme = [0, -1, 3, -3, 1e-6, -1e-6, 12, -12, 90, -90, 1000, -1000]
    for x, y in ask_in_every_type(op, attributes, np.append(ordinary, extreme)):
        assert y.holds(function(x.astype(float).astype(np.longdouble))).all(), y.type
        assert y.holds(y.nominal).all() and not y.nan.any()
        # In 16 bits, the formulas that subtract from 1 lose most of their digits below zero.
        checked = ordinary > (0.5 if x.itemsize == 2 else -2)
        assert y.tight[: ordinary.size][checked].mean() > 0.95, y.type


@pytest.mark.parametrize(
    ("op", "limits"), [("HardSwish", [0, inf]), ("Softsign", [-1, 1]), ("Gelu", [0, inf])]
)
def test_at_infinity_both_the_formula_and_its_limit_are_allowed(op, limits):
    y = ask(op, f32(-inf, inf)).y
    assert y.holds(limits).all() and y.nan[0] and "literal-formula" in y.rules


def test_softplus_may_overflow_but_not_saturate():
    y = ask("Softplus", f32(80, 100, 1e30)).y
    assert y.holds(inf).tolist() == [False, True, True]
    assert y.holds(f32(80, 100, 1e30)).all() and not y.holds(88.8).any()


def test_nan_is_zero_below_a_threshold_and_open_under_min_and_max():
    assert ask("ThresholdedRelu", f32(nan)).accepts(f32(0))
    assert not ask("Shrink", f32(nan)).y.nan.any()
    assert ask("HardSigmoid", f32(nan)).y.open.all()


def test_a_threshold_may_be_compared_in_either_precision():
    x = np.array([0.3], np.float16)
    y = ask("ThresholdedRelu", x, alpha=0.3).y
    assert y.holds(0).all() and y.holds(x).all()


def test_celu_with_a_negative_alpha_may_follow_its_formula_or_its_body():
    y = ask("Celu", f32(-1, 1), alpha=-1.0).y
    assert y.holds([1 - math.e, 1]).all() and y.holds([-1, 1 - 1 / math.e]).all()


def test_prelu_passes_infinity_and_ignores_the_slope_of_a_positive_input():
    y = ask("PRelu", f32(inf, -inf, 2), f32(0.5, 0.5, nan)).y
    assert y.low.tolist() == y.high.tolist() == [inf, -inf, 2] and not y.nan.any()
    assert ask("PRelu", i64(-3, -(2**62)), i64(4)).y.high.tolist() == [-12, inf]
    assert ask("PRelu", f32(1), f32(1, 2)).status == "invalid"


def test_shrink_of_integers_is_exact_unless_an_attribute_has_a_fraction():
    x = i64(2**60 + 1, -5, 1)
    whole = ask("Shrink", x, lambd=1.5, bias=2.0).y
    assert (whole.low == i64(2**60 - 1, -3, 0)).all() and whole.tight.all()
    y = ask("Shrink", np.array([5, 0], np.uint8), bias=1.5).y
    assert (y.low.tolist(), y.high.tolist()) == ([3, 0], [4, 0])


@pytest.mark.parametrize("given", [{}, {"alpha": 0.01}])
def test_in_float64_a_default_slope_may_be_read_as_it_is_printed(given):
    y = ask("LeakyRelu", np.float64([-1]), **given).y
    assert y.holds(-float(np.float32(0.01))).item()
    assert y.holds(-0.01).item() == (not given)
