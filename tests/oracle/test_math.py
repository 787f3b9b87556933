"""Arithmetic, logic and bits, where the official vectors are silent."""

import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text
from numpy import inf, nan


def assert_exact(answer, values):
    assert np.array_equal(answer.y.low, values) and np.array_equal(answer.y.high, values)
    assert np.array_equal(answer.y.nominal, values) and not answer.y.nan.any()


def ask_graph(text, *inputs):
    return Answer(model_from_text(text), inputs)


def test_rounding_keeps_a_zero_as_it_is_and_leaves_other_zeros_free():
    answer = ask("Round", f32(-0.0, -0.25, 2.5, inf))
    assert answer.accepts(f32(-0.0, 0.0, 2, inf))
    assert not answer.accepts(f32(0.0, -0.0, 2, inf))
    assert not ask("Floor", f32(-0.0), opset=13).accepts(f32(0.0))
    assert ask("Ceil", f32(-0.0), opset=12).accepts(f32(0.0))


def test_erf_of_an_integer_may_round_either_way():
    y = ask("Erf", i64(-3, 0, 1), opset=9).y
    assert (y.low.tolist(), y.high.tolist()) == ([-1, 0, 0], [0, 0, 1])


def test_variadic_operators_broadcast_only_from_opset_8():
    assert ask("Max", f32(1, 2), f32(3), opset=7).status == "invalid"
    assert ask("Sum", f32(1, 2), f32(3), opset=8).y.holds([4, 5]).all()


def test_sign_is_open_only_for_nan():
    y = ask("Sign", f32(-inf, -0.0, 3, nan)).y
    assert y.open.tolist() == [False, False, False, True]
    assert y.nominal[:3].tolist() == [-1, 0, 1]


def test_comparisons_are_false_for_nan_and_exact_through_64_bits():
    assert_exact(ask("GreaterOrEqual", f32(nan, 1, -0.0), f32(1, nan, 0)), [0, 0, 1])
    assert_exact(ask("Equal", i64(2**63 - 1, 2**63 - 2), i64(2**63 - 2)), [0, 1])


def test_a_doubtful_condition_allows_both_branches():
    answer = ask_graph(
        """g (float[3] x) => (float[3] y) <float two = {2}, float a = {10}, float b = {20}> {
            root = Sqrt(x)  small = Less(root, two)  large = Not(small)
            y = Where(large, b, a) }""",
        f32(1, 4, 9),
    )
    assert (answer.y.low.tolist(), answer.y.high.tolist()) == ([10, 10, 20], [10, 20, 20])


def test_where_may_lose_the_sign_of_a_zero():
    answer = ask_graph(
        "g (bool[1] c, float[1] x) => (float[1] y) { z = Where(c, x, x)  y = Reciprocal(z) }",
        np.array([True]),
        f32(-0.0),
    )
    assert answer.accepts(f32(inf)) and answer.accepts(f32(-inf))
    assert not answer.accepts(f32(0))


def test_special_values_are_detected_after_arithmetic():
    answer = ask_graph(
        """g (float[4] a, float[4] b) => (bool[4] nan_, bool[4] inf_, bool[4] up) {
            q = Div(a, b)  nan_ = IsNaN(q)  inf_ = IsInf(q)
            up = IsInf <detect_negative = 0> (q) }""",
        f32(0, 1, -1, 1),
        f32(0, 0, 0, 3),
    )
    for output, wanted in zip(
        answer.outputs, ([1, 0, 0, 0], [0, 1, 1, 0], [0, 1, 0, 0]), strict=True
    ):
        assert output.low.tolist() == output.high.tolist() == wanted


def test_bitwise_operators_use_twos_complement():
    a, b = i64(-1, -(2**63), 2**62 + 5), i64(2**63 - 1, -2, -7)
    assert_exact(ask("BitwiseXor", a, b), a ^ b)
    assert_exact(ask("BitwiseNot", a), ~a)


def test_a_shift_is_open_where_it_loses_bits_on_the_left_or_spans_the_type():
    x, count = np.array([1, 3, 1], np.uint64), np.array([63, 63, 64], np.uint64)
    left = ask("BitShift", x, count, direction="LEFT").y
    assert left.open.tolist() == [False, True, True] and left.low[0] == 2**63
    assert ask("BitShift", ~x, count, direction="RIGHT").y.high.tolist() == [1, 1, inf]
    assert ask("BitShift", x, count, direction="Up").status == "invalid"


def test_integer_powers_are_exact_while_a_float64_could_hold_them():
    y = ask("Pow", i64(-3, 3, 3, 2, 0, 1), i64(33, 39, 40, -1, 0, 2**62)).y
    assert y.low[0] == y.high[0] == -(3**33) and y.low[5] == y.high[5] == 1
    assert y.nominal[1] == 3**39 and y.low[1] < int(3.0**39) < y.high[1]
    assert y.open.tolist() == [False, False, True, True, True, False]
    assert ask("Pow", i64(4, 4), f32(0.5, 2)).y.open.tolist() == [True, False]


def test_float_powers_follow_ieee():
    x, n = f32(-2, -2, -0.0, 0.5, nan), f32(3, 0.5, -3, inf, 2)
    y = ask("Pow", x, n).y
    assert y.holds([-8, nan, -inf, 0, nan]).all() and y.tight.all()


def test_an_exponent_may_be_converted_to_the_type_of_the_base():
    y = ask("Pow", f32(-1), i64(3, 2**24 + 1)).y
    assert y.holds(-1).all() and y.holds(1).tolist() == [False, True]


@pytest.mark.parametrize(("fmod", "remainder"), [(0, np.mod), (1, np.fmod)])
def test_integer_remainders_are_exact_unless_the_division_fails(fmod, remainder):
    a, b = i64(7, -7, 6, 0, 2**63 - 1, -(2**63) + 1)[:, None], i64(3, -3, -1, 2**62 + 1, -(2**63))
    assert_exact(ask("Mod", a, b, fmod=fmod), remainder(a, b))
    failing = ask("Mod", i64(1, -(2**63)), i64(0, -1), fmod=fmod)
    assert failing.y.open.all() and failing.excuse


def test_an_integer_divisor_of_zero_may_be_refused_with_nothing_to_divide():
    assert ask("Div", i64(), i64(0)).excuse == "integer-division"
    assert ask("Div", f32(), f32(0)).excuse is None


def test_float_remainders_are_those_of_c():
    a, b = f32(1e30, -4, -0.0, inf, 1, 5), f32(7, 2, 3, 2, 0, -inf)
    answer = ask("Mod", a, b, fmod=1)
    huge = np.fmod(a[0], b[0])
    assert answer.y.tight.all() and answer.accepts(f32(huge, -0.0, 0.0, nan, nan, 5))
    assert not answer.accepts(f32(huge, 0.0, 0.0, nan, nan, 5))
    assert ask("Mod", a, b).status == "invalid"


def test_a_remainder_is_vague_only_where_its_dividend_may_wrap():
    answer = ask_graph(
        """g (float[2] x) => (float[2] y) <float two = {2}> {
            root = Sqrt(x)  y = Mod <fmod = 1> (root, two) }""",
        f32(25, 16),
    )
    assert answer.y.tight.tolist() == [True, False]
    assert answer.y.holds([1, 0]).all() and answer.y.holds([1, 1.9999999]).all()


def test_crossed_bounds_of_clip_give_max_from_opset_13():
    x, low, high = f32(-5, 1, 5), np.float32(2), np.float32(0)
    assert_exact(ask("Clip", x, low, high, opset=13), [0, 0, 0])
    older = ask("Clip", x, low, high, opset=12)
    assert older.y.holds(2).all() and older.excuse == "clip-bounds-crossed"


def test_an_omitted_bound_of_clip_may_or_may_not_stop_infinity():
    y = ask("Clip", f32(inf, -inf, 3, nan), np.float32(0)).y
    assert (y.low[:3].tolist(), y.high[:3].tolist()) == ([np.finfo("f").max, 0, 3], [inf, 0, 3])
    assert y.open[3]
    assert_exact(ask("Clip", f32(-2, 0.5), opset=10, min=-1.0), [-1, 0.5])
    assert ask("Clip", f32(1, 2), f32(0, 0)).status == "invalid"
