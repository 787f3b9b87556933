import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text


def ask_range(dtype, *bounds, **options):
    return ask("Range", *(dtype(bound) for bound in bounds), **options)


def test_shape_clamps_its_bounds():
    x = np.zeros((2, 0, 4), np.float32)
    assert ask("Shape", x, start=-(2**63), end=2**63 - 1).y.nominal.tolist() == [2, 0, 4]


def test_integer_range_is_exact_through_64_bits():
    y = ask_range(np.int64, 2**63 - 8, 2**63 - 1, 3).y
    assert [int(value) for value in y.nominal] == [2**63 - 8, 2**63 - 5, 2**63 - 2]
    assert y.tight.all()


def test_float_range_holds_both_the_product_and_the_running_sum():
    step = np.float32(0.1)
    y = ask_range(np.float32, 0, 29.95, step).y
    assert y.holds(np.arange(300, dtype=np.float32) * step).all()
    assert y.holds(np.cumsum([0] + [step] * 299, dtype=np.float32)).all()
    assert y.doubt is None
    assert y.tight.all()


@pytest.mark.parametrize(
    ("dtype", "bounds", "doubt"),
    [
        (np.float32, (0, 6, 3), None),
        (np.float32, (0, 0.3, 0.1), "range-count"),
        (np.int64, (0, 2**24 + 1, 2**24), "range-count"),
        (np.int16, (-30000, 30000, 10000), "integer-overflow"),
        (np.int32, (0, 5, 0), "range-without-count"),
    ],
)
def test_range_is_in_doubt_only_where_the_readings_count_differently(dtype, bounds, doubt):
    assert ask_range(dtype, *bounds).y.doubt == doubt


def test_one_hot_cuts_indices_toward_zero_and_ignores_those_out_of_range():
    y = ask("OneHot", f32(1.9, -0.5, -2, -3, 2, np.nan), np.float32(2.5), i64(7, 9)).y
    assert y.nominal[:5].tolist() == [[7, 9], [9, 7], [9, 7], [7, 7], [7, 7]]
    assert y.tight[:5].all()
    assert y.open[5].all()


def test_one_hot_before_opset_11_may_ignore_or_wrap_a_negative_index():
    y = ask("OneHot", i64(-1), np.int64(2), i64(0, 1), opset=9).y
    assert (y.low.tolist(), y.high.tolist()) == ([[0, 0]], [[0, 1]])


def test_a_table_of_ten_million_elements_is_made_and_read_without_cells():
    model = model_from_text("""
        g (int64[2] size, int64[2] rows) => (float[2, 100] y) {
            table = ConstantOfShape <value = float[1] {3}> (size)
            y = Gather(table, rows)
        }""")
    y = Answer(model, [i64(100_000, 100), i64(0, -1)]).y
    assert np.array_equal(y.nominal, np.full((2, 100), 3))


def test_one_hot_of_a_scalar_may_be_refused():
    answer = ask("OneHot", np.int64(1), np.int64(2), i64(0, 1))
    assert (answer.y.nominal.tolist(), answer.excuse) == ([0, 1], "one-hot-scalar")
