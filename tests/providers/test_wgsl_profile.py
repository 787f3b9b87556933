"""Each allowance of the wgsl profile takes what WGSL permits, and nothing far beside it."""

import numpy as np
import pytest
from asking import ask
from building import f32, model_of_node, write_case
from running import refusal

F32, F16 = np.float32, np.float16


@pytest.mark.parametrize(
    ("op", "dtype", "inputs", "exact", "lawful", "wrong"),
    [
        # The last two are errors in ULP of 1, times the result where that is larger.
        ("Div", F32, (3, 1.7), np.divide, 2.5, 8),
        ("Sqrt", F32, (3,), np.sqrt, 4.5, 8),
        ("Exp", F32, (1,), np.exp, 5, 8),
        ("Exp", F32, (40,), np.exp, 83, 90),
        ("Log", F32, (1.1,), np.log, 4, 6),
        ("Pow", F32, (10, 20), np.power, 300, 450),
        ("Sin", F32, (3,), np.sin, 4090, 4200),
        ("Cos", F32, (2,), np.cos, 4090, 4200),
        ("Tan", F32, (0.5,), np.tan, 7000, 7500),
        ("Atan", F32, (9,), np.arctan, 4090, 4200),
        ("Asin", F32, (0.01,), np.arcsin, 570, 800),
        ("Acos", F32, (0.99,), np.arccos, 570, 1400),
        ("Tanh", F32, (0.1,), np.tanh, 83, 90),
        ("Sinh", F32, (20,), np.sinh, 43, 50),
        ("Cosh", F32, (20,), np.cosh, 43, 50),
        ("Asinh", F32, (-30,), np.arcsinh, 1500, 4000),
        ("Acosh", F32, (1.001,), np.arccosh, 10, 30),
        ("Atanh", F32, (0.01,), np.arctanh, 3.5, 8),
        ("Erf", F32, (0.5,), lambda x: 0.5204998778130465, 14, 26),
        ("Add", F16, (1, 0.3), np.add, 0.7, 2.5),
        ("Div", F16, (3, 1.7), np.divide, 2.5, 4),
        ("Sqrt", F16, (3,), np.sqrt, 4.5, 6),
        ("Exp", F16, (4,), np.exp, 8, 12),
        ("Pow", F16, (3, 4), np.power, 40, 60),
        ("Log", F16, (100,), np.log, 3, 7),
        ("Cos", F16, (2,), np.cos, 7.5, 9),
        ("Tan", F16, (0.5,), np.tan, 14, 18),
        ("Atan", F16, (9,), np.arctan, 5, 7),
        ("Asin", F16, (0.01,), np.arcsin, 7.5, 9),
        ("Asin", F16, (0.9,), np.arcsin, 10, 19),
        ("Acos", F16, (0.99,), np.arccos, 7.5, 10),
        ("Acos", F16, (-0.5,), np.arccos, 10, 16),
        ("Sinh", F16, (4,), np.sinh, 10, 13),
        ("Cosh", F16, (4,), np.cosh, 10, 13),
        ("Tanh", F16, (2,), np.tanh, 4.5, 8),
        ("Asinh", F16, (3,), np.arcsinh, 6, 11),
        ("Acosh", F16, (1.1,), np.arccosh, 10, 14),
        ("Atanh", F16, (0.01,), np.arctanh, 4, 7.5),
        ("Log1p", F16, (3,), np.log1p, 3, 6),
        ("Expm1", F16, (2,), np.expm1, 1, 4),
        ("Log", F16, (1.1,), np.log, 7.5, 10),
        ("Sin", F16, (3,), np.sin, 7.5, 10),
        ("Tanh", F16, (0.1,), np.tanh, 2, 4),
        ("Sigmoid", F16, (0,), lambda x: 0.5, 2.5, 4),
        ("Erf", F16, (0.5,), lambda x: 0.5204998778130465, 11, 14),
    ],
)
def test_a_function_may_be_so_far_off_and_no_further(op, dtype, inputs, exact, lawful, wrong):
    arrays = [np.array([value], dtype) for value in inputs]
    right = exact(*(float(array[0]) for array in arrays))
    step = float(np.finfo(dtype).eps) * max(abs(right), 1)
    y = ask(op, *arrays, opset=29, profile="wgsl").y
    assert y.holds(right + lawful * step).all()
    assert not y.holds(right + wrong * step).any() and not y.holds(right - wrong * step).any()


@pytest.mark.parametrize(
    ("op", "inputs", "rule"),
    [
        ("Add", (f32(np.inf, 1), f32(1, 1)), "finite-math"),
        ("Div", (f32(1, 1), f32(0, 2)), "finite-math"),
        ("Exp", (f32(-np.inf, 1),), "finite-math"),
        ("Sqrt", (f32(-1, 1),), "finite-math"),
        ("Pow", (f32(np.nan, 2), f32(0, 2)), "finite-math"),
        ("Sin", (f32(3.2, 3.1),), "unbounded-error"),
        ("Add", (F16([np.inf, 1]), F16([1, 1])), "finite-math"),
        ("Sin", (F16([3.2, 3.1]),), "unbounded-error"),
        ("Cos", (F16([3.2, 3.1]),), "unbounded-error"),
    ],
)
def test_only_the_element_that_wgsl_leaves_open_is(op, inputs, rule):
    y = ask(op, *inputs, profile="wgsl").y
    assert y.open.tolist() == [True, False] and rule in y.rules
    assert not ask(op, *inputs).y.open.any()


def test_moving_an_infinity_and_other_types_are_as_by_default():
    assert not ask("Transpose", f32(np.inf), profile="wgsl").accepts(f32(0))
    wgsl, default = (ask("Sin", np.float64([9]), profile=name).y for name in ("wgsl", "default"))
    assert (wgsl.low, wgsl.high) == (default.low, default.high)


@pytest.mark.parametrize(
    ("text", "key"),
    [("functions: {sin: {inherited: true}}", "inherited"), ("float16: {float32: {}}", "float32")],
)
def test_a_key_that_would_mean_nothing_is_refused(text, key, tmp_path):
    case = write_case(tmp_path / "case", model_of_node("Neg", [f32(1)]), [f32(1)])
    (tmp_path / "p.yaml").write_text(text)
    assert f"'{key}'" in refusal("replay", case, "-b", "cpu", "--profile", tmp_path / "p.yaml")
