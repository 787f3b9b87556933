import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text


def ask_with_unsure_index(node, x):
    """Runs a node on `x` and on `index`, which may be [[1]] or [[2]]."""
    model = model_from_text(f"""
        g (int64{list(x.shape)} x) => (int64[] y)
        <float[1, 1] third = {{3}}, float[1, 1] sixth = {{6}}, int64[1] flat = {{1}}> {{
            about_two = Div(sixth, third)
            index = Cast <to = 7> (about_two)
            list = Reshape(index, flat)
            y = {node}
        }}""")
    return Answer(model, [x]).y


@pytest.mark.parametrize(
    ("node", "low", "high"),
    [
        ("Gather <axis = 1> (x, index)", [20], [30]),
        ("GatherElements <axis = 1> (x, index)", [20], [30]),
        ("GatherND <batch_dims = 1> (x, index)", [20], [30]),
        (
            "ReverseSequence <time_axis = 1, batch_axis = 0> (x, list)",
            [10, 10, 30, 40],
            [20, 20, 30, 40],
        ),
    ],
)
def test_an_unsure_index_allows_each_element_that_it_may_reach(node, low, high):
    y = ask_with_unsure_index(node, i64([10, 20, 30, 40]))
    assert (y.low.ravel().tolist(), y.high.ravel().tolist()) == (low, high)


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        ("Gather", [f32(1, 2), i64(0, -3)]),
        ("Gather", [f32(), i64(0)]),
        ("GatherND", [np.array(["a"], object), i64([-(2**63)])]),
        ("ReverseSequence", [f32([1], [2]), i64(3)]),
    ],
)
def test_an_index_out_of_range_opens_the_result_and_permits_an_error(op, inputs):
    answer = ask(op, *inputs)
    assert answer.y.open.all()
    assert answer.excuse == "index-out-of-range"


def test_gather_elements_takes_indices_shorter_than_the_data():
    x = np.arange(12).reshape(3, 4)
    assert ask("GatherElements", x, i64([-1, 0], [1, 1])).y.nominal.tolist() == [[8, 1], [4, 5]]
