import numpy as np
import pytest
from asking import ask
from building import f32


def whole(*shape, seed=0):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32)


def row(*values):
    return f32([values])


def test_transposed_convolution_is_the_adjoint_of_convolution():
    geometry = {"group": 2, "strides": [2, 3], "dilations": [2, 1], "pads": [1, 0, 2, 1]}
    x, w, z = whole(2, 4, 7, 8), whole(6, 2, 3, 2, seed=1), whole(2, 6, 3, 3, seed=2)
    forward = ask("Conv", x, w, **geometry).y
    backward = ask("ConvTranspose", z, w, output_padding=[1, 1], **geometry).y
    assert (forward.nominal * z).sum() == (backward.nominal * x).sum()
    assert (forward.high - forward.low).max() < 1e-3


def test_same_padding_counts_the_dilation():
    y = ask("Conv", row(1, 2, 3, 4), row(1, 10), auto_pad="SAME_LOWER", dilations=[3]).y
    assert y.nominal.tolist() == [[[20, 30, 41, 2]]]


def test_a_negative_pad_may_crop_or_count_as_none():
    answer = ask("Conv", row(1, 2, 3, 4, 5, 6), row(1), auto_pad="SAME_UPPER", strides=[3])
    assert answer.excuse == "negative-pad"
    assert answer.y.holds([[[1, 4]], [[2, 5]]]).all()
    assert not answer.y.holds(row(3, 6)).any()


def test_padding_may_be_multiplied_by_an_infinite_weight_or_skipped():
    y = ask("Conv", row(2, 3), row(np.inf, 1), pads=[1, 0]).y
    assert y.holds(row(2, np.inf)).all()
    assert y.nan.tolist() == [[[True, False]]]


@pytest.mark.parametrize("opset", [10, 11])
def test_an_odd_transposed_pad_has_a_side_from_opset_11(opset):
    y = ask("ConvTranspose", row(1, 2), row(1, 10), auto_pad="SAME_UPPER", opset=opset).y
    assert y.holds(row(1, 12)).all()
    assert y.holds(row(12, 20)).all() == (opset < 11)


def test_integer_sums_do_not_saturate_and_padding_is_the_zero_point():
    x, w = np.full((1, 1, 2), 255, np.uint8), np.full((2, 1, 2), 127, np.int8)
    y = ask("ConvInteger", x, w, np.uint8(1), np.array([0, -128], np.int8), pads=[1, 0]).y
    assert y.tight.all()
    assert y.nominal.tolist() == [[[254 * 127, 508 * 127], [254 * 255, 508 * 255]]]


def test_requantization_is_per_map_and_may_go_either_way_only_near_a_half():
    x, w = np.array([[[11, 14, 255]]], np.uint8), np.array([[[3]], [[1]]], np.int8)
    y = ask(
        "QLinearConv",
        *(x, np.float32(0.5), np.uint8(10)),
        *(w, f32(1, 0.25), np.array([1, 0], np.int8)),
        *(np.float32(1), np.uint8(20), np.array([2, 0], np.int32)),
    ).y
    assert y.low.tolist() == [[[22, 25, 255], [20, 20, 50]]]
    assert y.high[0, :, :2].tolist() == [[22, 25], [20, 21]]


def test_deformed_convolution_interpolates_on_any_number_of_axes():
    x = np.arange(27, dtype=np.float32).reshape(1, 1, 3, 3, 3)
    offsets = f32(0.5, 1.25, 0.75).reshape(1, 3, 1, 1, 1)
    one = np.ones((1, 1, 1, 1, 1), np.float32)
    y = ask("DeformConv", x, one, offsets, f32(100), 2 * one, strides=[3, 3, 3]).y
    assert y.tight.all()
    assert y.nominal.item() == 100 + 2 * (9 * 0.5 + 3 * 1.25 + 0.75)


def test_deformed_taps_beyond_the_image():
    y = ask("DeformConv", row(8, 8, 8, 8), row(1), row(-0.25, -2, 1e30, np.nan)).y
    assert y.holds([[[6, 0, 0, 0]], [[0, 0, 0, 5]]]).all()
    assert y.tight.tolist() == [[[False, True, True, False]]]


def test_a_deformed_tap_may_overflow_before_it_is_masked():
    y = ask("DeformConv", row(3e38, 1e38), row(2), row(0, 0), None, row(0, 0)).y
    assert y.nominal.tolist() == [[[0, 0]]]
    assert y.open.tolist() == [[[True, False]]]


def test_causal_state_outlasts_a_short_input():
    inputs = row(4), row(1000, 100, 10, 1), None, row(1, 2, 3)
    y, state = ask("CausalConvWithState", *inputs, opset=27, outputs=2).outputs
    assert y.nominal.item() == 1234
    assert state.nominal.tolist() == [[[2, 3, 4]]]


@pytest.mark.parametrize(
    ("attributes", "status"),
    [
        ({"group": 0}, "invalid"),
        ({"strides": [0]}, "invalid"),
        ({"pads": [1]}, "invalid"),
        ({"pads": [1, 1], "auto_pad": "VALID"}, "invalid"),
        ({"dilations": [2**62]}, "beyond"),
    ],
)
def test_malformed_geometry_is_refused(attributes, status):
    assert ask("Conv", row(1, 2, 3), row(1, 2), **attributes).status == status
