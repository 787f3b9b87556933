import numpy as np
import pytest
from asking import ask
from building import f32, i64

# A plane, which bilinear samples reproduce: 10 * row + column + 1.
PLANE = (10 * np.arange(6)[:, None] + np.arange(6) + 1).astype(np.float32)[None, None]


def test_roi_align_shifts_by_half_an_element_from_opset_16():
    for opset, centres in ((10, [22, 24]), (16, [16.5, 18.5])):
        y = ask("RoiAlign", PLANE, f32([0, 1, 4, 3]), i64(0), output_width=2, opset=opset).y
        assert y.holds(centres).all()
        assert y.tight.all()


def test_roi_align_takes_the_maximum_before_or_after_interpolating():
    flat = np.full((1, 1, 4, 4), 8, np.float32)
    y = ask("RoiAlign", flat, f32([1, 1, 3, 3]), i64(0), mode="max", sampling_ratio=1).y
    assert [y.holds(value).item() for value in (1.9, 2, 8, 8.1)] == [False, True, True, False]


@pytest.mark.parametrize("mode", ["avg", "max"])
def test_a_sample_outside_the_image_may_be_a_zero_weight_on_an_infinity(mode):
    image = PLANE.copy()
    image[0, 0, 0, 0] = np.inf
    boxes = f32([20, 20, 22, 22], [3, 3, 5, 5])
    for x, outside in ((PLANE, False), (image, True)):
        y = ask("RoiAlign", x, boxes, i64(0, 0), mode=mode, sampling_ratio=1).y
        assert y.nan.ravel().tolist() == [outside, False]


def test_only_the_first_element_of_its_own_plane_can_make_an_outside_sample_nan():
    image = np.concatenate([PLANE, PLANE], 1)
    image[0, 0, 2, 2] = image[0, 1, 0, 0] = np.inf
    y = ask("RoiAlign", image, f32([20, 20, 22, 22]), i64(0), sampling_ratio=1).y
    assert y.nan.ravel().tolist() == [False, True]


def test_a_tiny_region_is_itself_or_one_element():
    answer = ask("RoiAlign", PLANE, f32([1, 1, 1.5, 1.5]), i64(0), sampling_ratio=1, opset=10)
    assert [answer.y.holds(v).item() for v in (14, 14.75, 17.5, 18)] == [False, True, True, False]
    assert answer.excuse is None


def test_odd_regions_are_open_one_by_one():
    boxes = f32([1, 1, 3, 3], [3, 3, 1, 1], [np.nan, 0, 1, 1], [1, 1, 3, 3])
    answer = ask("RoiAlign", PLANE, boxes, i64(0, 0, 0, 1))
    assert answer.y.open.ravel().tolist() == [False, True, True, True]
    assert answer.excuse == "index-out-of-range"
    assert ask("RoiAlign", PLANE, boxes[:3], i64(0, 0, 0)).excuse == "region-degenerate"
    assert answer.y.rules >= {"region-degenerate", "index-out-of-range"}


def test_a_huge_region_is_refused_before_it_is_sampled():
    assert ask("RoiAlign", PLANE, f32([0, 0, 1e30, 1e30]), i64(0)).status == "beyond"


def test_max_roi_pool_includes_both_corners_and_leaves_empty_bins_open():
    y = ask("MaxRoiPool", PLANE, f32([0, 1, 0, 4, 2], [0, 4, 0, 7, 0]), pooled_shape=[1, 2]).y
    assert y.low.ravel()[:3].tolist() == y.high.ravel()[:3].tolist() == [23, 25, 6]
    assert y.open.ravel().tolist() == [False, False, False, True]
