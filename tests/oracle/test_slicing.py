import itertools

import numpy as np
import pytest
from asking import Answer, ask
from building import f32, i64, model_from_text

LEAST, MOST = -(2**63), 2**63 - 1


def test_slice_agrees_with_python_wherever_the_start_is_not_before_the_axis():
    x = i64(0, 1, 2, 3)
    starts, ends = (-4, -1, 0, 2, 4, MOST), (LEAST, -5, -4, 0, 3, MOST)
    slices = list(itertools.product(starts, ends, (LEAST, -2, -1, 1, 3, MOST)))
    nodes = "".join(
        f"""s{i} = Constant <value_ints = [{start}]> () e{i} = Constant <value_ints = [{end}]> ()
            t{i} = Constant <value_ints = [{step}]> () y{i} = Slice(x, s{i}, e{i}, "", t{i}) """
        for i, (start, end, step) in enumerate(slices)
    )
    outputs = ", ".join(f"int64[?] y{i}" for i in range(len(slices)))
    answer = Answer(model_from_text(f"g (int64[4] x) => ({outputs}) {{ {nodes} }}"), [x])
    assert [y.nominal.tolist() for y in answer.outputs] == [x[slice(*s)].tolist() for s in slices]
    assert answer.excuse is None


@pytest.mark.parametrize(("opset", "doubt"), [(11, "slice-backward-clamp"), (13, None)])
def test_a_backward_slice_from_before_the_axis_keeps_the_first_element(opset, doubt):
    y = ask("Slice", f32(5, 6), i64(-3), i64(LEAST), i64(0), i64(-1), opset=opset).y
    assert (y.nominal.tolist(), y.doubt) == ([5], doubt)


def test_slice_with_an_axis_listed_twice_is_in_doubt():
    assert ask("Slice", f32(5, 6), i64(0, 0), i64(1, 2), i64(0, -1)).y.doubt == "axis-listed-twice"


def test_split_that_leaves_nothing_for_the_last_part_is_in_doubt():
    answer = ask("Split", f32(1, 2, 3, 4, 5), outputs=4, num_outputs=4)
    assert answer.y.doubt == "split-empty-last-part"


def test_concat_joins_strings_and_empty_tensors():
    parts = [np.array([["a"], ["b"]], object), np.empty((2, 0), object)]
    assert ask("Concat", *parts, parts[0], axis=-1).y.nominal.tolist() == [["a", "a"], ["b", "b"]]


@pytest.mark.parametrize(
    ("op", "inputs", "options"),
    [
        ("Concat", [f32([1, 2]), f32()], {"axis": 0}),
        ("Split", [f32(1, 2), i64(MOST, MOST)], {"outputs": 2}),
        ("Tile", [f32(1, 2), i64(MOST)], {}),
        ("Expand", [f32(1), i64(-1)], {}),
    ],
)
def test_sizes_that_do_not_fit_are_invalid(op, inputs, options):
    assert ask(op, *inputs, **options).status == "invalid"


def test_an_empty_axis_splits_into_empty_parts_or_is_refused():
    answer = ask("Split", f32(), outputs=2, num_outputs=2)
    assert (answer.y.shape, answer.y.doubt) == ((0,), None)
    assert answer.excuse == "split-empty-last-part"
