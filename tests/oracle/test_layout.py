import numpy as np
from asking import ask
from building import f32, i64


def test_reshape_cannot_infer_a_dimension_beside_a_zero():
    assert ask("Reshape", np.zeros((0, 3), np.float32), i64(0, -1)).status == "invalid"


def test_squeeze_of_an_empty_list_of_axes_may_do_either():
    answer = ask("Squeeze", f32([1, 2]), i64())
    assert answer.y.doubt == "squeeze-empty-axes"
    assert answer.accepts(f32(1, 2))
    assert answer.accepts(f32([1, 2]))


def test_an_axis_listed_twice_is_open_for_squeeze_and_invalid_for_unsqueeze():
    assert ask("Squeeze", f32([1, 2]), i64(0, -2)).y.doubt == "axis-listed-twice"
    assert ask("Unsqueeze", f32(1, 2), i64(0, 0)).status == "invalid"


def test_data_movement_is_exact_through_64_bits():
    x = np.array([[2**63 + 1, 2**64 - 1]], np.uint64)
    answer = ask("Transpose", x)
    assert answer.accepts(x.T)
    assert not answer.accepts(x.T - np.uint64(1))


def test_space_to_depth_reverses_depth_to_space():
    x = np.arange(2 * 18 * 2 * 1, dtype=np.int64).reshape(2, 18, 2, 1)
    image = ask("DepthToSpace", x, blocksize=3, opset=7).y.nominal.astype(np.int64)
    assert image.shape == (2, 2, 6, 3)
    assert image[0, 0, 0].tolist() == [0, 4, 8]
    assert np.array_equal(ask("SpaceToDepth", image, blocksize=3).y.nominal, x)


def test_a_negative_axis_before_opset_11_may_be_refused_but_not_misread():
    answer = ask("Flatten", np.zeros((2, 3, 4), np.float32), axis=-1, opset=9)
    assert answer.excuse == "negative-before-opset-11"
    assert (answer.y.shape, answer.y.doubt) == ((6, 4), None)
