import numpy as np
import pytest
from asking import ask
from building import f32, i64


@pytest.mark.parametrize("mode", ["reflect", "wrap"])
def test_pads_wider_than_the_axis_repeat(mode):
    x = np.arange(6).reshape(1, 2, 3)
    answer = ask("Pad", x, i64(2, 5, 0, 1, 3, 7), mode=mode)
    assert np.array_equal(answer.y.nominal, np.pad(x, [(2, 1), (5, 3), (0, 7)], mode))
    assert answer.y.tight.all()
    assert answer.excuse is None


def test_a_negative_pad_may_crop_before_or_after_the_padding():
    y = ask("Pad", i64(1, 2, 3), i64(-1, 2), mode="reflect").y
    assert (y.low.tolist(), y.high.tolist()) == ([2, 3, 2, 1], [2, 3, 2, 3])
    assert y.rules == {"pad-crop-order"}


def test_an_empty_axis_has_no_edge_to_copy():
    answer = ask("Pad", f32(), i64(1, 1), mode="edge")
    assert answer.y.open.tolist() == [True, True]
    assert answer.excuse == "pad-from-nothing"


def test_the_oldest_pad_rounds_its_value_to_the_type():
    y = ask("Pad", np.float16([1, 2]), pads=[1, -1], value=0.1, opset=7).y
    assert y.nominal.astype(np.float16).tolist() == [np.float16(0.1), 1]
    assert y.tight.all()


def test_trilu_blanks_strings_and_takes_any_diagonal():
    x = np.array([["a", "b"], ["c", "d"]], object)
    assert ask("Trilu", x, np.int64(2**63 - 1)).y.nominal.tolist() == [["", ""], ["", ""]]


def test_an_axis_that_is_cropped_to_nothing_may_be_refused_unless_the_fill_is_constant():
    assert ask("Pad", f32(1, 2), i64(-2, 0), mode="edge").excuse == "pad-from-nothing"
    assert ask("Pad", f32(1, 2), i64(-2, 0)).excuse is None


def test_axes_given_as_a_scalar_may_be_refused():
    assert ask("Pad", f32(1, 2), i64(1, 0), None, np.int64(0)).excuse == "tensor-as-list"
