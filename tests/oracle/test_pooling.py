import itertools

import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text


def row(*values):
    return f32([values])


def test_padding_is_no_candidate_and_nan_has_no_place():
    y = ask("MaxPool", row(-3, -np.inf, -np.inf, np.nan), kernel_shape=[2], pads=[1, 0]).y
    assert y.high[0, 0, :3].tolist() == [-3, -3, -np.inf]
    assert y.open.tolist() == [[[False, False, False, True]]]


def test_either_of_two_equal_maxima_may_be_indexed():
    answer = ask("MaxPool", row(5, 1, 5), kernel_shape=[3], outputs=2)
    assert [answer.accepts(row(5), i64([[i]])) for i in range(3)] == [True, False, True]


def test_column_major_indices_may_or_may_not_reverse_the_channels():
    x = f32([[[0, 1], [0, 0]], [[0, 0], [1, 0]]])
    indices = ask("MaxPool", x, kernel_shape=[2, 2], storage_order=1, outputs=2).outputs[1]
    assert indices.nominal.ravel().tolist() == [2, 5]
    assert indices.holds(i64(4, 3).reshape(1, 2, 1, 1)).all()


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool", "LpPool"])
def test_a_window_wholly_in_padding_is_open(op):
    y = ask(op, row(3), kernel_shape=[1], pads=[1, 0]).y
    assert y.open.tolist() == [[[True, False]]]


@pytest.mark.parametrize(
    ("op", "opset", "doubt"),
    [
        ("MaxPool", 22, None),
        ("MaxPool", 21, "window-in-end-padding"),
        ("LpPool", 22, "window-in-end-padding"),
    ],
)
def test_a_window_that_starts_in_the_end_padding_is_dropped_from_opset_22(op, opset, doubt):
    y = ask(op, row(1, 2), kernel_shape=[2], strides=[2], pads=[0, 1], ceil_mode=1, opset=opset).y
    assert (y.shape, y.doubt) == ((1, 1, 1), doubt)


def test_an_overhang_may_count_in_the_divisor():
    geometry = {"kernel_shape": [3], "strides": [3], "pads": [1, 1], "ceil_mode": 1}
    y = ask("AveragePool", row(3, 3, 12), count_include_pad=1, **geometry).y
    assert y.holds([[[2, 6]], [[2, 4]]]).all()
    assert y.tight[0, 0, 0]
    assert not y.holds(row(3, 12)).any()


def test_valid_with_ceil_mode_has_two_shapes():
    y = ask("MaxPool", row(1, 2, 3), kernel_shape=[2], strides=[2], auto_pad="VALID", ceil_mode=1).y
    assert y.doubt == "valid-with-ceil-mode"


def test_an_odd_norm_takes_magnitudes():
    y = ask("GlobalLpPool", row(3, -4, 5), p=3).y
    assert y.holds(6).all()
    assert y.tight.all()


def test_unpooling_keeps_one_of_the_values_that_share_an_index():
    y = ask("MaxUnpool", row(4, 5), i64([[1, 1]]), kernel_shape=[2]).y
    assert (y.low.tolist(), y.high.tolist()) == ([[[0, 4, 0]]], [[[0, 5, 0]]])


def test_unpooling_indices_may_count_in_either_shape():
    inputs = f32([[[7]]]), i64([[[2]]]), i64(1, 1, 2, 3)
    y = ask("MaxUnpool", *inputs, kernel_shape=[2, 2]).y
    assert y.low.max() == 0
    assert y.high.tolist() == [[[[0, 0, 7], [7, 0, 0]]]]


def test_unpooling_to_an_index_out_of_range_is_open():
    assert ask("MaxUnpool", row(4), i64([[2]]), kernel_shape=[2]).excuse == "index-out-of-range"


def test_a_tie_carries_through_unpooling():
    model = model_from_text("""g (float[1,1,3] x) => (float[1,1,3] y) {
        m, i = MaxPool<kernel_shape = [3]>(x)  y = MaxUnpool<kernel_shape = [3]>(m, i) }""")
    y = Answer(model, [row(5, 1, 5)]).y
    assert y.nominal.tolist() == [[[5, 0, 0]]]
    assert y.high.tolist() == [[[5, 0, 5]]]


def test_columns_overlap_on_three_axes():
    x = np.random.default_rng(0).integers(-9, 9, (2, 2, 2, 1, 2, 3, 2, 3), np.int32)
    padded = np.zeros((2, 2, 5, 3, 4), np.int32)
    for i, k in itertools.product(range(2), repeat=2):
        padded[:, :, 2 * i : 2 * i + 3, ::2, k : k + 3] += x[:, :, i, 0, k]
    geometry = {"dilations": [2, 1, 1], "strides": [1, 2, 1], "pads": [1, 0, 0, 0, 0, 1]}
    y = ask("Col2Im", x.reshape(2, 8, 18), i64(4, 3, 3), i64(2, 1, 2), **geometry).y
    assert y.tight.all()
    assert (y.nominal == padded[:, :, 1:, :, :3]).all()


def test_a_lone_block_may_lose_the_sign_of_its_zero():
    text = """g (float[1,1,1] x) => (float[1,1,1,1] y) <int64[2] ones = {1, 1}> {
        image = Col2Im(x, ones, ones)
        y = Ceil(image)
    }"""
    answer = Answer(model_from_text(text), [row(-0.0)])
    assert all(answer.accepts(row(zero)[None]) for zero in (0.0, -0.0))
