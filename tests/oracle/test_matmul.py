import numpy as np
import pytest
from asking import Answer, ask
from building import f32, model_from_text

INF = np.inf


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [
        ((2, 1, 70, 5), (3, 5, 2), np.float32),
        ((5,), (2, 5, 3), np.float64),
        ((0, 2, 3), (1, 3, 4), np.float32),
        ((2, 0), (0, 3), np.float16),
    ],
)
def test_matmul_follows_numpy_and_sees_a_small_error(left, right, dtype):
    a, b = normal(left, dtype), normal(right, dtype)
    y = ask("MatMul", a, b).y
    assert y.shape == (a @ b).shape
    assert y.holds(a @ b).all()
    assert not y.holds(a @ b + 1e-4).any()


def test_matmul_carries_ranges_alike_in_its_fast_and_general_loops():
    model = model_from_text("""g (float[2,3] a, float[3,2] b) => (float[2,2] y, float[2,2] z) {
        p = Tanh(a)
        q = Tanh(b)
        y = MatMul(p, q)
        z = Einsum<equation = "ij,jk">(p, q)
    }""")
    y, z = Answer(model, [normal((2, 3)), normal((3, 2))]).outputs
    np.testing.assert_allclose([y.low, y.high], [z.low, z.high], rtol=0, atol=1e-12)


def test_a_scale_on_an_operand_may_be_applied_after_the_sum():
    model = model_from_text("""g (float[1,2] a, float s, float[1] b) => (float[2] y) {
        scaled = Div(a, s)
        turned = Transpose(scaled)
        y = MatMul(turned, b)
    }""")
    y = Answer(model, [f32([-(2.0**127), 1]), np.float32(4), f32(2)]).y
    assert y.holds([-(2.0**126), 0.5]).all()
    assert y.holds([-INF, INF]).tolist() == [True, False]
    assert y.tight[1]


def test_integer_matmul_is_exact_unless_a_partial_sum_may_overflow():
    a = np.array([[2**62 + 1, -2, 0], [2**62, 2**62, -(2**62)]], np.int64)
    y = ask("MatMul", a, np.ones(3, np.int64)).y
    assert int(y.low[0]) == int(y.high[0]) == 2**62 - 1
    assert y.open.tolist() == [False, True]


@pytest.mark.parametrize(("addend", "nan_too"), [(3e38, True), (1e30, False)])
def test_a_huge_addend_may_overflow_before_an_infinite_term_comes(addend, nan_too):
    y = ask("Gemm", f32([2e38, -INF]), f32([1], [1]), f32(addend)).y
    assert y.nan.item() == nan_too and y.holds([[-INF]]).all() and not y.holds([[0]]).any()


def test_gemm_may_skip_or_compute_a_term_whose_factor_is_zero():
    y = ask("Gemm", f32([2]), f32([3, 3]), f32(INF, 1), beta=0.0).y
    assert y.holds([[6, 6]]).all()
    assert y.nan.tolist() == [[True, False]]
    assert ask("Gemm", f32([INF]), f32([3]), f32(5), alpha=0.0).y.holds([[5]]).all()


def test_gemm_may_fold_alpha_into_an_operand():
    y = ask("Gemm", f32([2.0**100], [1]), f32([2.0**-100]), alpha=2.0**60).y
    assert y.holds([[2.0**60], [2.0**-40]]).all()
    assert y.holds([[INF], [INF]]).tolist() == [[True], [False]]


def test_integer_gemm_is_open_only_under_a_fractional_factor():
    a = np.array([[3]], np.int32)
    assert ask("Gemm", a, a, a, alpha=2.0, beta=-1.0).accepts(a * 5)
    assert ask("Gemm", a, a, alpha=0.5).y.rules == {"integer-fraction"}


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("b...a, ...c", [(2, 1, 3), (4, 2)]),
        ("iij,jk,l->li", [(2, 2, 3), (3, 4), (2,)]),
        ("ij,jk->ki", [(2, 0), (0, 3)]),
    ],
)
def test_einsum_follows_numpy(equation, shapes):
    operands = [normal(shape) for shape in shapes]
    y = ask("Einsum", *operands, equation=equation).y
    expected = np.einsum(equation, *operands, optimize=True)
    assert y.shape == expected.shape
    assert y.holds(expected).all()
    assert y.tight.all()


def test_einsum_may_sum_one_operand_before_it_meets_infinity():
    assert ask("Einsum", f32(1, -2), f32(INF), equation="i,j->").y.holds(-INF)


@pytest.mark.parametrize(("opset", "excuse"), [(21, "einsum-upper-case"), (28, None)])
def test_einsum_sorts_upper_case_first(opset, excuse):
    x = normal((2, 3))
    answer = ask("Einsum", x, equation="aB", opset=opset)
    assert answer.accepts(x.T) and not answer.accepts(x) and answer.excuse == excuse


@pytest.mark.parametrize("equation", ["ij->ii", "i.j", "ij,k"])
def test_einsum_refuses_a_malformed_equation(equation):
    assert ask("Einsum", normal((2, 2)), equation=equation).status == "invalid"


def test_det_holds_float32_elimination_even_of_a_singular_matrix():
    x = normal((40, 5, 5))
    x[0, 4] = x[0, 0] + x[0, 1]
    y = ask("Det", x).y
    for matrices in (x, x.transpose(0, 2, 1)):
        assert y.holds([determinant_in_float32(matrix) for matrix in matrices]).all()
    assert y.tight.mean() > 0.7


def determinant_in_float32(matrix):
    rest, product = matrix.copy(), np.float32(1)
    while rest.size:
        pivot = np.abs(rest[:, 0]).argmax()
        rest[[0, pivot]] = rest[[pivot, 0]]
        product *= -rest[0, 0] if pivot else rest[0, 0]
        rest = rest[1:, 1:] - np.outer(rest[1:, 0], rest[0, 1:]) / rest[0, 0]
    return product
