import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text


@pytest.mark.parametrize(
    ("attributes", "allowed"),
    [({}, (0, 0)), ({"select_last_index": 1}, (2, 2)), ({"opset": 11}, (0, 2))],
)
def test_ties_are_settled_from_opset_12(attributes, allowed):
    y = ask("ArgMin", f32(0.0, 1, -0.0), keepdims=0, **attributes).y
    assert (y.low, y.high) == allowed


def test_an_empty_axis_has_no_index():
    assert ask("ArgMax", f32()).y.doubt == "arg-empty-axis"


def test_top_k_puts_the_lower_index_first_and_gives_nan_no_place():
    values, indices = ask(
        "TopK", f32([2, 1, 2, 1], [1, np.nan, 2, 3]), i64(3), largest=0, outputs=2
    ).outputs
    assert values.low[0].tolist() == values.high[0].tolist() == [1, 1, 2]
    assert indices.low[0].tolist() == indices.high[0].tolist() == [1, 3, 0]
    assert indices.open[1].all()


def test_unsorted_top_k_allows_any_order_of_the_right_elements():
    answer = ask("TopK", f32(5, 7, 1), i64(2), sorted=0, outputs=2)
    assert answer.accepts(f32(5, 7), i64(0, 1))
    assert not answer.accepts(f32(7, 1), i64(1, 2))


def test_k_is_an_attribute_before_opset_10_and_must_fit_the_axis():
    assert ask("TopK", f32(5, 7), k=1, opset=9, outputs=2).accepts(f32(7), i64(1))
    assert ask("TopK", f32(5, 7), i64(3), outputs=2).status == "invalid"


def test_values_within_rounding_of_each_other_may_swap_places():
    model = model_from_text("""g (float[4] x, int64[1] k) => (a, h, v, i) {
        e = Exp(x)
        a = ArgMax(e)
        h = Hardmax(e)
        v, i = TopK(e, k)
    }""")
    answer = Answer(model, [f32(1, 0, 1.0000001, 0.5), i64(3)])
    index, hard, values, indices = answer.outputs
    assert (index.low, index.high) == (0, 2)
    assert hard.high.tolist() == [1, 0, 1, 0]
    assert (indices.low.tolist(), indices.high.tolist()) == ([0, 0, 3], [2, 2, 3])
    nominal = [output.nominal.astype(output.type) for output in answer.outputs]
    assert values.tight.all()
    assert answer.accepts(i64(0), *nominal[1:])
    assert not answer.accepts(i64(1), *nominal[1:])
