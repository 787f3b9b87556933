import numpy as np
import pytest
from asking import ask
from building import f32, i64

RAMP = f32(0, 10, 20, 30, 40)


def resize(x, scales=None, sizes=None, roi=None, **attributes):
    return ask("Resize", x, roi, scales, sizes, **attributes)


def test_linear_matches_numpy_and_is_tight():
    x = np.random.default_rng(1).uniform(1, 2, (2, 7)).astype(np.float32)
    coordinates = (np.arange(11) + 0.5) * 7 / 11 - 0.5
    expected = np.array([np.interp(coordinates, np.arange(7), row) for row in x])
    y = resize(x, sizes=i64(11), axes=[-1], mode="linear").y
    assert y.holds(expected).all()
    assert not y.holds(expected * 1.0001).any()


def test_an_uneven_scale_may_be_the_given_one_or_the_ratio_of_lengths():
    y = resize(RAMP, f32(0.5), mode="linear").y
    assert y.holds(f32(5, 25)).all()
    assert y.holds(f32(7.5, 32.5)).all()
    assert not y.holds(f32(8, 24)).any()
    assert y.rules == {"resize-scale"}


def test_nearest_allows_both_neighbours_only_where_rounding_can_decide():
    y = resize(np.arange(30, dtype=np.int64), sizes=i64(9), nearest_mode="round_prefer_ceil").y
    assert y.nominal.tolist() == [1, 5, 8, 11, 15, 18, 21, 25, 28]
    assert (y.high - y.low).tolist() == [0, 1, 0] * 3
    exact = resize(i64(1, 2, 3, 4), sizes=i64(2), nearest_mode="round_prefer_ceil").y
    assert exact.low.tolist() == exact.high.tolist() == [2, 4]


def test_old_versions_repeat_elements_and_place_linear_samples_freely():
    words = np.array(["a", "b"], object)
    assert ask("Upsample", words, opset=7, scales=[3.0]).accepts(words.repeat(3))
    y = ask("Resize", f32(0, 12), f32(2), opset=10, mode="linear").y
    for reading in ([0, 6, 12, 12], [0, 3, 9, 12], [0, 4, 8, 12]):
        assert y.holds(reading).all()
    assert not y.holds([1, 7, 7, 11]).any()


def test_align_corners_to_length_one_is_open():
    y = resize(RAMP, sizes=i64(1), coordinate_transformation_mode="align_corners").y
    assert y.open.all()
    assert y.nominal == 0


def test_a_crop_applies_to_an_axis_that_keeps_its_length():
    crop = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
    answer = resize(RAMP, sizes=i64(5), roi=f32(0.25, 1.25), extrapolation_value=-1.0, **crop)
    assert answer.y.nominal.tolist() == [10, 20, 30, 40, -1]
    assert answer.y.tight.all()
    assert resize(RAMP, f32(2), roi=f32(0, 0.5), **crop).y.doubt == "resize-cropped-length"


def test_a_length_that_depends_on_precision_is_in_doubt():
    assert resize(np.zeros(10, np.float32), f32(0.7)).y.doubt == "resize-length-rounding"


def test_empty_scales_beside_sizes_may_be_refused_after_opset_11():
    assert resize(RAMP, f32(), i64(2), f32(), opset=11).excuse is None
    assert resize(RAMP, f32(), i64(2), opset=13).excuse == "resize-empty-as-absent"


def test_the_tensorflow_shift_may_leave_an_unscaled_axis_alone():
    shift = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "ceil"}
    y = resize(f32(1, 2), f32(1), roi=f32(), opset=11, **shift).y
    assert (y.low.tolist(), y.high.tolist()) == ([1, 2], [2, 2])


def test_the_last_element_may_be_summed_from_halves():
    x = f32([[1 / 3]])
    y = resize(x, f32(1, 1, 1), mode="linear").y
    assert y.holds(np.nextafter(x, 1)).all()
    assert y.tight.all()


def test_integers_may_round_either_way():
    y = resize(np.array([0, 101], np.uint8), f32(2), mode="linear").y
    assert y.holds([0, 25, 75, 101]).all()
    assert y.holds([0, 26, 76, 101]).all()
    assert not y.holds([3, 28, 73, 99]).any()


def test_nan_may_spread_to_a_neighbour_without_weight_and_no_further():
    y = resize(f32(np.nan, 1, 2, 3), f32(1), mode="linear").y
    assert y.nan.tolist() == [True, True, False, False]
    assert y.holds([0, 1, 2, 3]).tolist() == [False, True, True, True]


@pytest.mark.parametrize(
    "arguments",
    [
        {"scales": f32(np.nan)},
        {"scales": f32(1e30)},
        {"sizes": np.int64(2)},
        {"scales": f32(2), "sizes": i64(10)},
        {"sizes": i64(2), "coordinate_transformation_mode": "tf_crop_and_resize"},
    ],
)
def test_bad_arguments_are_invalid(arguments):
    assert resize(RAMP, **arguments).status == "invalid"


def test_even_a_scalar_needs_scales_or_sizes():
    assert ask("Resize", np.float32(1)).status == "invalid"


def test_a_nearest_index_that_is_excluded_has_no_value():
    for excluded in (0, 1):
        y = resize(f32(7), sizes=i64(2), nearest_mode="ceil", exclude_outside=excluded).y
        assert y.nominal.tolist() == [7, 7]
        assert y.open.tolist() == [False, bool(excluded)]


@pytest.mark.parametrize(("count", "excuse"), [(0, None), (2, None), (1, "resize-idle-roi")])
def test_an_idle_roi_may_be_refused_only_for_its_length(count, excuse):
    answer = resize(RAMP, sizes=i64(5), roi=np.zeros(count, np.float32))
    assert answer.excuse == excuse and answer.accepts(RAMP) and not answer.accepts(RAMP + 1)
