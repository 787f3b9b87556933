import numpy as np
import pytest
from asking import Answer
from building import f32, i64, model_from_text

# Whether 1/3 * 3 falls short of 1 depends on rounding, so `short` may be either.
EITHER = """
    one = Constant<value = float {1}>()
    three = Constant<value = float {3}>()
    third = Div(one, three)
    nearly_one = Mul(third, three)
    short = Less(nearly_one, one)
"""


def run(text, *inputs, opset=21):
    return Answer(model_from_text(text, opset), inputs)


def branches(condition, when_true, when_false):
    return f"""g (bool c, float[2] x) => (float[] y, float[] same) {{
        {EITHER}
        y, same = If({condition}) <
            then_branch = t () => (float[] a, float[] b) {{ a = {when_true} b = Identity(x) }},
            else_branch = e () => (float[] a, float[] b) {{ a = {when_false} b = Identity(x) }}>
    }}"""


@pytest.mark.parametrize(
    ("other", "excuse"), [("Abs(x)", None), ("Reshape(x, x)", "invalid-subgraph-not-run")]
)
def test_if_takes_one_branch_and_may_be_refused_for_the_other(other, excuse):
    answer = run(branches("c", "Neg(x)", other), np.True_, f32(1, 2))
    assert answer.accepts(f32(-1, -2), f32(1, 2))
    assert answer.excuse == excuse


@pytest.mark.parametrize(("inner", "excuse"), [("x", None), ("c", "invalid-subgraph-not-run")])
def test_dead_code_is_inspected_inside_dead_code(inner, excuse):
    other = f"""If(c) <then_branch = u () => (float[2] p) {{ p = Abs(x) }},
                       else_branch = v () => (float[2] q) {{ q = Identity({inner}) }}>"""
    answer = run(branches("c", "Neg(x)", other), np.True_, f32(1, 2))
    assert answer.accepts(f32(-1, -2), f32(1, 2)) and not answer.accepts(f32(1, 2), f32(1, 2))
    assert answer.excuse == excuse


def test_a_subgraph_must_give_what_it_declares():
    text = branches("c", "Neg(x)", "Abs(x)").replace("float[] a", "float[3] a")
    assert run(text, np.True_, f32(1, 2)).status == "invalid"


def test_a_branch_cannot_give_a_type_that_the_version_lacks():
    text = branches("c", "Cast<to = 16>(x)", "Cast<to = 16>(x)").replace("float[] a", "a")
    assert run(text, np.True_, f32(1, 2), opset=13).status == "invalid"


def test_if_on_a_condition_that_may_be_either_allows_both_branches():
    answer = run(branches("short", "Neg(x)", "Abs(x)"), np.True_, f32(1, -2))
    assert answer.y.low.tolist() == [-1, 2]
    assert answer.y.high.tolist() == [1, 2]
    assert answer.y.nominal.tolist() == [1, 2]


def test_if_doubts_only_the_output_whose_shapes_differ():
    answer = run(branches("short", "Flatten(x)", "Abs(x)"), np.True_, f32(1, 2))
    assert [output.doubt for output in answer.outputs] == ["rounding", None]


def test_if_excuses_an_error_in_a_branch_that_may_be_taken():
    answer = run(branches("short", "Flatten<axis = 5>(x)", "Abs(x)"), np.True_, f32(1, 2))
    assert (answer.status, answer.excuse) == ("done", "rounding")


def doubling(operands, goes_on="Identity(going)"):
    return f"""g (int64 m, bool c, float x) => (float y, float[] all) {{
        {EITHER}
        y, all = Loop({operands}, x) <body = b (int64 i, bool going, float v)
                                               => (bool more, float doubled, float seen) {{
            doubled = Add(v, v)
            seen = Identity(v)
            more = {goes_on}
        }}>
    }}"""


@pytest.mark.parametrize(
    ("operands", "trips"), [("m, c", 2), ('"", c', 2), ('m, ""', 5)], ids=["both", "while", "for"]
)
def test_loop_heeds_its_condition_only_if_it_was_given_one(operands, trips):
    text = doubling(operands, "Less(doubled, three)")
    answer = run(text, np.int64(5), np.True_, np.float32(1))
    assert answer.accepts(np.float32(2**trips), 2 ** np.arange(trips, dtype=np.float32))


def test_loop_without_iterations_keeps_its_values_and_doubts_its_scan_outputs():
    answer = run(doubling("m, c"), np.int64(-1), np.True_, np.float32(7))
    assert (answer.y.nominal, answer.y.doubt) == (7, None)
    assert answer.outputs[1].doubt == "scan-output-without-iterations"


def test_loop_that_may_end_at_two_places_allows_both():
    text = doubling('"", c', "Less(v, nearly_one)")
    answer = run(text, np.int64(0), np.True_, np.float32(0.25))
    assert (answer.y.low, answer.y.nominal, answer.y.high, answer.y.doubt) == (2, 2, 4, None)
    assert answer.outputs[1].doubt == "rounding"


def test_loop_that_may_never_end_is_in_doubt():
    answer = run(doubling('"", c', "Identity(short)"), np.int64(0), np.True_, np.float32(1))
    assert (answer.status, answer.y.nominal, answer.y.doubt) == ("done", 2, "rounding")


@pytest.mark.parametrize("operands", ["m, c", '"", ""'])
def test_endless_loop_is_given_up(operands):
    text = f"""g (int64 m, bool c, float[4096] x) => (float[4096] y) {{
        y = Loop({operands}, x) <body = b (int64 i, bool going, float[4096] v)
                                           => (bool more, float[4096] w) {{
            more = Identity(going)
            w = Concat<axis = 0>(v)
        }}>
    }}"""
    assert run(text, np.int64(2**63 - 1), np.True_, np.ones(4096, np.float32)).status == "beyond"


def test_loop_may_grow_a_carried_value_but_not_a_scan_output():
    text = """g (int64 m, float[1] x) => (float[] y, float[] all) {{
        y, all = Loop(m, "", x) <body = b (int64 i, bool c, float[] v)
                                           => (bool more, float[] w, float[] seen) {{
            more = Identity(c)
            w = Concat<axis = 0>(v, x)
            seen = Identity({})
        }}>
    }}"""
    assert run(text.format("x"), np.int64(2), f32(5)).accepts(f32(5, 5, 5), f32([5], [5]))
    assert run(text.format("v"), np.int64(2), f32(5)).status == "invalid"


RUNNING_SUM = """body = b (float[2] total, float[2] a, float[2] b)
                           => (float[2] next, float[2] seen) {
    difference = Sub(a, b)
    next = Add(total, difference)
    seen = Identity(next)
}"""


def test_scan_follows_the_axes_and_directions_of_each_input_and_output():
    text = f"""g (float[2] s, float[3, 2] a, float[2, 3] b) => (float[2] y, float[2, 3] all) {{
        y, all = Scan(s, a, b) <num_scan_inputs = 2, scan_input_axes = [0, -1],
            scan_input_directions = [1, 0], scan_output_axes = [-1], scan_output_directions = [1],
            {RUNNING_SUM}>
    }}"""
    start, a, b = f32(1, 2), f32([10, 20], [30, 40], [50, 60]), f32([1, 2, 3], [4, 5, 6])
    sums = start + np.cumsum(a[::-1] - b.T, axis=0)
    assert run(text, start, a, b).accepts(sums[-1], sums[::-1].T)


def test_scan_8_reverses_each_sequence_within_its_length_and_leaves_the_padding_open():
    text = f"""g (int64[2] n, float[2, 2] s, float[2, 3, 2] a, float[2, 3, 2] b)
                  => (float[2, 2] y, float[2, 3, 2] all) {{
        y, all = Scan(n, s, a, b) <num_scan_inputs = 2, directions = [1, 0], {RUNNING_SUM}>
    }}"""
    a = np.arange(12, dtype=np.float32).reshape(2, 3, 2)
    last, seen = run(text, i64(2, 3), f32([0, 0], [1, 1]), a, 0 * a, opset=8).outputs
    assert last.nominal.tolist() == [[2, 4], [25, 28]]
    assert seen.nominal[0, :2].tolist() == [[2, 3], [2, 4]]
    assert seen.open.all(axis=2).tolist() == [[False, False, True], [False] * 3]


def test_scan_along_a_vast_axis_of_an_empty_tensor_is_given_up():
    text = """g (float[N, 0] x) => (float[] y) {
        y = Scan(x) <num_scan_inputs = 1, body = b (float[0] v) => (float[0] v) {}>
    }"""
    assert run(text, np.zeros((2**40, 0), np.float32)).status == "beyond"
