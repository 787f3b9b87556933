"""An optimizer may fold a scale into the product before it."""

import numpy as np
import pytest
from asking import Answer
from building import f32, model_from_text

SCALED = "g (float[2] a, float[2] b, float s) => (float y) { t = MatMul(a, b) y = Mul(t, s) }"


@pytest.mark.parametrize(
    ("a", "b", "scale", "is_open"),
    [
        ((1e-3, 0), (100, 0), 4e37, True),  # an operand overflows
        ((-3, -1), (-3, 1), 4e37, True),  # a term overflows
        ((-3, -1), (-3, 1), 4e36, False),
    ],
)
def test_a_result_is_open_only_if_folding_may_overflow(a, b, scale, is_open):
    y = Answer(model_from_text(SCALED), [f32(*a), f32(*b), f32(scale).reshape(())]).y
    assert y.open == is_open
    assert ("folded-scale" in y.rules) == is_open


def test_only_an_overflow_is_allowed_for():
    answer = Answer(model_from_text(SCALED), [f32(1e-3, 0), f32(100, 0), f32(4e37).reshape(())])
    results = [f32(value).reshape(()) for value in (4e36, np.inf, np.nan, 5e36, 0)]
    assert [answer.accepts(result) for result in results] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("rest", "is_open"),
    [
        ("u = Transpose(t) y = Mul(u, s)", True),
        ("u = Concat<axis = 0>(t) y = Mul(u, s)", True),
        ("u = Concat<axis = 0>(t, t) y = Mul(u, s)", False),
        ("e = Mul(s, one) y = Mul(t, e)", False),
    ],
)
def test_nothing_is_open_where_no_scale_can_be_folded(rest, is_open):
    inputs = "float[2,2] a, float[2,2] b, float s, float[2,2] one"
    text = f"g ({inputs}) => (y) {{ t = MatMul(a, b) {rest} }}"
    ones = np.ones((2, 2), "f")
    y = Answer(model_from_text(text), [ones / 1000, ones * 100, np.float32(4e37), ones]).y
    assert y.open.any() == is_open
