import numpy as np
import pytest
from asking import ask
from building import f32, i64

INF, NAN = np.inf, np.nan


@pytest.mark.parametrize(
    ("op", "dtype", "expected"),
    [
        ("ReduceMax", np.int8, -128),
        ("ReduceMin", np.uint64, 2**64 - 1),
        ("ReduceMax", bool, False),
        ("ReduceLogSumExp", np.float16, -INF),
    ],
)
def test_an_empty_set_gives_the_identity_of_its_type(op, dtype, expected):
    y = ask(op, np.zeros((2, 0), dtype), i64(-1), keepdims=0).y
    assert y.holds(np.full(2, expected, dtype)).all()
    assert y.tight.all()


def test_the_mean_of_an_empty_set_is_undefined():
    answer = ask("ReduceMean", f32())
    assert answer.y.open.all()
    assert answer.excuse == "empty-reduction"


def test_reducing_no_axes_still_applies_the_other_steps():
    answer = ask("ReduceL2", f32(-3, 4), noop_with_empty_axes=1)
    assert answer.accepts(f32(3, 4))
    assert answer.y.tight.all()


def test_an_axis_listed_twice_puts_the_result_in_doubt():
    assert ask("ReduceSum", f32([1, 2]), axes=[1, -1], opset=11).y.doubt == "axis-listed-twice"


def test_nan_opens_only_its_own_maximum():
    assert ask("ReduceMax", f32([1, NAN], [1, 2]), i64(1)).y.open.tolist() == [[True], [False]]


def test_an_integer_root_may_be_rounded_either_way():
    y = ask("ReduceL2", i64([3, 4], [1, 1]), i64(1), keepdims=0).y
    assert (y.low.tolist(), y.high.tolist()) == ([5, 1], [5, 2])


def test_a_norm_may_overflow_or_be_scaled():
    y = ask("ReduceL2", np.array([3e200, 4e200]), keepdims=0).y
    assert y.holds(5e200)
    assert y.holds(INF)


def test_a_product_allows_what_any_order_gives():
    big, small = 2.0**100, 2.0**-100
    x = f32([big, small, big, 1], [small, big, small, 1], [big, 0, big, 1], [2, -3, 0.1, 7])
    y = ask("ReduceProd", x, i64(1), keepdims=0).y
    assert y.holds([big, small, 0, x[3].prod()]).all()
    assert y.holds([INF, 0, NAN, -4.2001]).tolist() == [True, True, True, False]


def test_a_running_integer_product_is_exact_until_it_overflows():
    y = ask("CumProd", i64(5, 3**20, 3**20, 3**19), np.int64(0), reverse=1, exclusive=1, opset=26).y
    assert [int(low) for low in y.low[1:]] == [3**39, 3**19, 1]
    assert y.open.tolist() == [True, False, False, False]
