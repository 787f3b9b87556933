import numpy as np
import pytest
from asking import ask
from building import f32


def test_compress_is_in_doubt_if_the_condition_selects_beyond_the_axis():
    assert ask("Compress", f32(1, 2), np.ones(3, bool)).y.doubt == "compress-long-condition"


@pytest.mark.parametrize(
    ("x", "doubt"),
    [(f32(np.nan, -0.0), None), (f32(1e-40), "rounding"), (np.float32(1), "nonzero-scalar")],
)
def test_nonzero_is_in_doubt_for_a_scalar_or_an_element_that_may_be_flushed(x, doubt):
    assert ask("NonZero", x).y.doubt == doubt


def test_unique_agrees_with_numpy_on_subtensors():
    x = np.random.default_rng(1).integers(-1, 1, (2, 30, 2))
    expected = np.unique(x, return_index=True, return_inverse=True, return_counts=True, axis=1)
    answer = ask("Unique", x, axis=-2, outputs=4)
    assert [y.nominal.tolist() for y in answer.outputs] == [e.tolist() for e in expected]
    assert answer.y.doubt is None


@pytest.mark.parametrize(
    ("x", "doubt"),
    [
        (f32(0, 1, 0), None),
        (f32(0, 1, -0.0), "unique-signed-zeros"),
        (f32(1, np.nan), "nan-order"),
        (np.array(["a", "B"], object), "unique-collation"),
    ],
)
def test_unique_is_in_doubt_where_equality_or_order_is_not_stated(x, doubt):
    assert ask("Unique", x).y.doubt == doubt
