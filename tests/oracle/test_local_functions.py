from asking import Answer
from building import f32, model_from_text

OPSETS = 'opset_import: ["" : 21, "local" : 1]'


def run(nodes, *functions):
    text = f"<ir_version: 10, {OPSETS}> g (float[2] x) => (float[2] y) {{ {nodes} }}"
    for function in functions:
        text += f'\n<domain: "local", {OPSETS}> {function}'
    return Answer(model_from_text(text), [f32(-4, 8)])


SCALE = """Scale <factor: float = 0.5> (v) => (w) {
    k = Constant<value_float: float = @factor>()
    w = Mul(v, k)
}"""


def test_an_attribute_comes_from_the_caller_or_else_from_the_default():
    answer = run("half = local.Scale(x) y = local.Scale<factor = 3.0>(half)", SCALE)
    assert answer.y.nominal.tolist() == [-6, 12]


def test_a_reference_passes_through_subgraphs_and_calls_and_may_stay_unset():
    outer = """Outer <by> (v) => (w) {
        yes = Constant<value = bool {1}>()
        w = If(yes) <then_branch = t () => (a) { a = local.Scale<factor: float = @by>(v) },
                     else_branch = e () => (b) { b = Identity(v) }>
    }"""
    answer = run("half = local.Outer(x) y = local.Outer<by = 3.0>(half)", outer, SCALE)
    assert answer.y.nominal.tolist() == [-6, 12]


def test_an_omitted_input_stays_omitted_and_does_not_see_the_callers_names():
    bound = "Bound (v, x, high) => (w) { w = Clip(v, x, high) }"
    nodes = 'one = Constant<value_float = 1.0>() all = local.Bound(x) y = local.Bound(all, "", one)'
    assert run(nodes, bound).y.nominal.tolist() == [-4, 1]


def test_endless_recursion_is_given_up():
    answer = run("y = local.Again(x)", "Again (v) => (w) { w = local.Again(v) }")
    assert answer.status == "beyond"
