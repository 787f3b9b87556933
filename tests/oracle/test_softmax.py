import numpy as np
import pytest
from asking import ask
from building import f32, i64

INF, NAN = np.inf, np.nan
ROWS = f32([1, 2, 3], [100, 101, 50], [-200, -201, -95], [0, -1e9, -INF], [0, -100, 80])


def softmax(x, shifted):
    with np.errstate(all="ignore"):
        terms = np.exp(x - x.max(-1, keepdims=True) if shifted else x)
        return terms / terms.sum(-1, keepdims=True)


def test_softmax_holds_the_literal_and_the_shifted_formula():
    y = ask("Softmax", ROWS).y
    assert y.holds(softmax(ROWS, shifted=True)).all()
    assert y.holds(softmax(ROWS, shifted=False)).all()
    assert y.tight[[0, 3, 4]].all()


def test_log_softmax_may_underflow_before_the_logarithm():
    y = ask("LogSoftmax", f32(0, -200)).y
    assert y.holds([0, -200]).all()
    assert y.holds([0, -INF]).all()
    assert not y.holds([1e-4, -87]).any()


def test_an_infinite_peak_allows_nan_or_any_share_and_nan_spreads():
    y = ask("Softmax", f32([-INF, -INF], [INF, 0], [NAN, 0])).y
    assert y.nan.all()
    assert y.holds([[0, 0.5], [1, 0], [0, 1]]).tolist() == [[True] * 2, [True] * 2, [False] * 2]


@pytest.mark.parametrize(("opset", "share"), [(11, 1 / 8), (13, 1 / 4)])
def test_the_input_is_flattened_at_the_axis_before_opset_13(opset, share):
    x = np.zeros((3, 2, 4), np.float32)
    assert ask("Softmax", x, opset=opset).y.holds(x + share).all()


def test_log_sum_exp_may_overflow_or_give_the_limit():
    x = f32([100, 100], [-INF, -INF], [NAN, INF], [0, 0])
    y = ask("ReduceLogSumExp", x, i64(1), keepdims=0).y
    assert y.holds([100 + np.log(2), -INF, INF, np.log(2)]).all()
    assert y.holds([INF, NAN, NAN, 0.6932]).tolist() == [True, True, True, False]
