import numpy as np
from asking import Answer, ask
from building import f32, i64, model_from_text


def on_sequence(nodes, *inputs):
    """Runs nodes that see the sequence s of [1], [2, 2] and [3], and the position p."""
    text = f"""g (float[1] a, float[2] b, float[1] c, int64 p) => (y) {{
        s = SequenceConstruct(a, b, c)
        {nodes}
    }}"""
    return Answer(model_from_text(text), [f32(1), f32(2, 2), f32(3), np.int64(*inputs)])


def contents(sequence):
    return [item.nominal.tolist() for item in sequence.items]


def test_negative_positions_count_from_the_length_of_the_input():
    answer = on_sequence(
        "last = SequenceAt(s, p) longer = SequenceInsert(s, a, p) most = SequenceErase(longer, p)"
        " y = SequenceInsert(most, last)",
        -1,
    )
    assert contents(answer.y) == [[1], [2, 2], [1], [3]]
    assert answer.excuse is None


def test_the_end_is_a_position_to_insert_at_but_not_to_read_or_erase():
    assert contents(on_sequence("y = SequenceInsert(s, a, p)", 3).y)[3] == [1]
    assert on_sequence("y = SequenceAt(s, p)", 3).y.doubt == "index-out-of-range"
    assert on_sequence("e = SequenceEmpty() y = SequenceErase(e)").y.doubt == "index-out-of-range"


def test_a_sequence_holds_one_type():
    assert (
        on_sequence("e = SequenceEmpty<dtype = 7>() y = SequenceInsert(e, a)").status == "invalid"
    )


def test_concatenation_takes_unequal_lengths_and_stacking_does_not():
    assert on_sequence("y = ConcatFromSequence<axis = -1>(s)").accepts(f32(1, 2, 2, 3))
    assert on_sequence("y = ConcatFromSequence<axis = 0, new_axis = 1>(s)").status == "invalid"


def test_stacking_undoes_a_split_that_drops_the_axis():
    text = """g (string[2, 3] x) => (y) {
        parts = SplitToSequence<axis = 0, keepdims = 0>(x)
        y = ConcatFromSequence<axis = -1, new_axis = 1>(parts)
    }"""
    x = np.array([["a", "b", "c"], ["d", "e", "f"]], object)
    assert Answer(model_from_text(text), [x]).y.nominal.tolist() == x.T.tolist()


def test_split_by_a_scalar_ignores_keepdims_and_leaves_a_shorter_last_part():
    answer = ask("SplitToSequence", f32(1, 2, 3), np.int64(2), keepdims=0)
    assert contents(answer.y) == [[1, 2], [3]]


def test_a_part_of_length_zero_may_be_refused():
    answer = ask("SplitToSequence", f32(1, 2), i64(0, 2))
    assert contents(answer.y) == [[], [1, 2]]
    assert answer.excuse == "split-to-sequence-empty-part"


def test_mapping_an_empty_sequence_gives_the_declared_type():
    answer = on_sequence(
        "e = SequenceEmpty() y = SequenceMap(e)"
        " <body = b (float[] v) => (int64[] n) { n = Shape(v) }>"
    )
    assert (answer.y.type, answer.y.items) == ("int64", [])


def test_an_empty_optional_has_no_element():
    assert (
        on_sequence("o = Optional<type = float[1]>() y = OptionalGetElement(o)").status == "invalid"
    )
