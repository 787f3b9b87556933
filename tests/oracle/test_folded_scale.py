"""An optimizer may fold a scale into the product before it."""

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
