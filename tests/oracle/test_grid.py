import numpy as np
import pytest
from asking import ask
from building import f32, i64

LINE = f32([[10, 20, 30, 40]])


def sample(positions, x=LINE, **attributes):
    return ask("GridSample", x, f32(*positions).reshape(1, -1, 1), **attributes).y


@pytest.mark.parametrize(
    ("padding", "expected"),
    [
        ("zeros", [0, 5, 25, 0, 0]),
        ("border", [10, 10, 25, 40, 40]),
        ("reflection", [35, 10, 25, 35, 25]),
    ],
)
def test_padding(padding, expected):
    y = sample([-2.5, -1, 0, 1.5, 8], padding_mode=padding)
    assert y.holds(expected).all()
    assert y.tight[y.nominal != 0].all()


def test_nearest_goes_to_the_even_index_from_opset_20():
    y = sample([-0.5, 0, 0.5], mode="nearest")
    assert y.low.ravel().tolist() == y.high.ravel().tolist() == [10, 30, 30]
    old = ask("GridSample", LINE[None], f32([[[0, 0]]]), mode="nearest", opset=16).y
    assert (old.low.item(), old.high.item()) == (20, 30)


def test_only_positions_that_are_not_finite_are_open():
    y = sample([np.nan, np.inf, 1e30], padding_mode="border")
    assert y.open.ravel().tolist() == [True, True, False]
    assert y.nominal.ravel()[2] == 40


def test_integers_are_cut_toward_zero():
    y = sample([-0.6], np.array([[[-3, -6, 0, 0]]], np.int32))
    assert (y.low.item(), y.high.item()) == (-3, -3)


def test_cubic_at_a_border_may_clamp_the_position_or_the_taps():
    y = sample([-1], mode="cubic", padding_mode="border")
    assert y.holds(10).all()
    assert y.holds(9.0625).all()
    assert not y.holds(10.01).any()


def test_affine_grid_leaves_only_a_single_aligned_corner_free():
    y = ask("AffineGrid", f32([[2, 0, 5], [0, 1, 0]]), i64(1, 1, 1, 3), align_corners=1).y
    assert y.holds([[3, -1], [5, 0], [7, 1]]).all()
    assert (y.high - y.low)[..., 0].max() < 1e-4
    assert y.nan.all()
    assert not ask("AffineGrid", f32([[2, 0, 5], [0, 1, 0]]), i64(1, 1, 1, 3)).y.nan.any()
