import numpy as np
import pytest
from asking import Answer, ask
from building import f32, model_from_text


def normal(*shape, seed=0, dtype=np.float32):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def standardized(x, axes, epsilon=1e-5):
    x = x.astype(np.float64)
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def assert_pins(allowed, expected):
    assert allowed.shape == expected.shape
    assert allowed.holds(expected).all()
    assert allowed.tight.mean() > 0.95


def test_variance_may_take_one_pass_or_two_when_the_mean_dwarfs_the_spread():
    x = normal(8, 6) + np.float32(100)
    y = ask("LayerNormalization", x, np.ones(6, np.float32)).y
    mean = x.mean(1, keepdims=True)
    one_pass = (x - mean) / np.sqrt((x * x).mean(1, keepdims=True) - mean * mean + np.float32(1e-5))
    assert y.holds(one_pass).all()
    assert y.holds(standardized(x, 1)).all()
    assert not y.holds(-standardized(x, 1)).any()


def test_epsilon_goes_under_the_root():
    x, scale, bias = normal(2, 3, 4), f32(1, -2, 3), f32(4, 5, 6)
    y = ask("InstanceNormalization", x, scale, bias, epsilon=0.5).y
    assert_pins(y, standardized(x, 2, 0.5) * scale[:, None] + bias[:, None])


def test_scale_and_shift_may_be_folded():
    mean, variance, scale, bias = f32(1000), f32(0.3), f32(1.7), f32(0.1)
    x = normal(64) + mean
    y = ask("BatchNormalization", x, scale, bias, mean, variance).y
    factor = scale / np.sqrt(variance + np.float32(1e-5))
    assert y.holds(x * factor + (bias - mean * factor)).all()
    assert (y.high - y.low).max() < 3e-3


def test_batch_normalization_may_be_folded_into_a_convolution():
    model = model_from_text("""
        g (float[1,64,9] x, float[1,64,1] w, float[1] s, float[1] b, float[1] m, float[1] v)
            => (float[1,1,9] y) { c = Conv(x, w)  y = BatchNormalization(c, s, b, m, v) }""")
    x, w = normal(1, 64, 9), normal(1, 64, 1, seed=1) / 1000
    scale, bias, mean, variance = f32(1.3), f32(-700), f32(900), f32(2)
    factor = scale / np.sqrt(variance + np.float32(1e-5))
    total = bias - mean * factor
    for weight, row in zip(w[0], x[0], strict=True):
        total = total + weight * factor * row
    assert_pins(Answer(model, [x, w, scale, bias, mean, variance]).y, total.reshape(1, 1, 9))


@pytest.mark.parametrize(("first", "overflows"), [(-2e38, True), (-2e37, False)])
def test_a_running_mean_may_overflow_between_signs(first, overflows):
    mean = ask("LayerNormalization", f32(first, 3e38), f32(1, 1), outputs=2).outputs[1]
    assert mean.holds(np.inf).item() == overflows


def test_a_folded_scale_may_overflow_terms_that_would_have_cancelled():
    model = model_from_text("""
        g (float[1,2,1] x, float[3,2,1] w, float[3] s, float[3] zero, float[3] v)
            => (float[1,3,1] y) { c = Conv(x, w)  y = BatchNormalization(c, s, zero, zero, v) }""")
    w = np.tile(f32([8], [-7.5]), (3, 1, 1))
    y = Answer(model, [f32([[1], [1]]), w, f32(np.inf, 1e38, 1e30), f32(0, 0, 0), f32(1, 1, 1)]).y
    assert y.nan.ravel().tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("between", "may_overflow"),
    [
        ("Slice<starts = [0], ends = [9]>(c)", True),
        ("Cast<to = 1>(c)", True),
        ("Dropout(c)", True),
        ("Relu(c)", False),
    ],
)
def test_a_scale_may_be_folded_across_a_node_that_does_nothing(between, may_overflow):
    text = f"""g (float[1,1,1] x, float[1,1,1] w, float s) => (float[1,1,1] y)
        {{ c = Conv(x, w)  d = {between}  y = Mul(d, s) }}"""
    y = Answer(model_from_text(text, opset=9), [f32([[0]]), f32([[3e38]]), np.float32(2)]).y
    assert y.open.item() == may_overflow


def test_batch_normalization_7_can_keep_statistics_for_each_feature():
    x, scale, bias, mean = normal(2, 3, 4), *(normal(3, 4, seed=i) for i in (1, 2, 3))
    variance = np.full((3, 4), 4, np.float32)
    y = ask("BatchNormalization", x, scale, bias, mean, variance, opset=7, spatial=0, epsilon=0.0).y
    assert_pins(y, (x - mean) / 2 * scale + bias)


@pytest.mark.parametrize("opset", [9, 15])
def test_running_variance_divides_by_the_count_from_opset_14(opset):
    x, ones = normal(3, 2, 2), f32(1, 1)
    mode = {"outputs": 3, "training_mode": 1} if opset >= 14 else {"outputs": 5}
    answer = ask("BatchNormalization", x, ones, 0 * ones, ones, ones, opset=opset, **mode)
    assert_pins(answer.y, standardized(x, (0, 2)))
    assert_pins(answer.outputs[1], 0.9 + 0.1 * x.mean((0, 2)))
    assert answer.outputs[2].holds(0.9 + 0.1 * x.var((0, 2))).all()
    assert answer.outputs[2].holds(0.9 + 0.1 * x.var((0, 2), ddof=1)).all() == (opset < 14)


@pytest.mark.parametrize(("opset", "length"), [(18, 2), (21, 6)])
def test_group_scale_is_per_group_in_opset_18_and_per_channel_in_21(opset, length):
    x, scale = normal(2, 6, 3), normal(length, seed=1)
    y = ask("GroupNormalization", x, scale, 0 * scale, opset=opset, num_groups=2).y
    plain = standardized(x.reshape(2, 2, 9), 2).reshape(x.shape)
    assert_pins(y, plain * scale.repeat(6 // length)[:, None])


def test_stash_type_keeps_float16_squares_from_overflowing():
    x = normal(2, 8, dtype=np.float16) * np.float16(1000)
    y = ask("RMSNormalization", x, np.ones(8, np.float16), opset=23).y
    wide = x.astype(np.float64)
    assert_pins(y, wide / np.sqrt((wide**2).mean(1, keepdims=True)))


def test_mean_variance_normalization_of_a_constant_may_be_zero_or_nan():
    y = ask("MeanVarianceNormalization", f32([0, 0], [1, 3]), axes=[1]).y
    assert y.holds([[0, np.nan], [-1, 1]]).all()
    assert y.tight[1].all()


def test_a_norm_of_zero_gives_zero():
    y = ask("LpNormalization", f32([0, 0], [-1, 3]), p=1).y
    assert_pins(y, f32([0, 0], [-0.25, 0.75]))


def test_an_even_local_region_reaches_further_up_than_down():
    y = ask("LRN", f32([1, 2, 3]), size=2, alpha=2.0, beta=1.0).y
    assert_pins(y, np.array([[1 / 6, 2 / 14, 3 / 10]]))


def test_the_mean_of_no_elements_is_open():
    answer = ask("LayerNormalization", np.zeros((2, 0), np.float32), f32(), outputs=3)
    assert answer.y.shape == (2, 0)
    assert answer.outputs[1].open.all()


@pytest.mark.parametrize("seed", range(8))
def test_the_mean_may_be_a_running_one(seed):
    x = normal(16, 2 + 5 * seed, seed=seed) * (normal(16, 2 + 5 * seed, seed=99) > 1)
    x[0, 0] = -np.inf
    mean = np.zeros(16, np.float32)
    with np.errstate(invalid="ignore"):
        for k, column in enumerate(x.T, 1):
            mean = mean + (column - mean) / np.float32(k)
    allowed = ask("LayerNormalization", x, np.ones(x.shape[1], np.float32), outputs=2).outputs[1]
    assert allowed.holds(mean[:, None]).all()
    assert not allowed.holds(mean[:, None] + 1e-5)[1:].any()


@pytest.mark.parametrize("given", [{}, {"epsilon": 1e-5}])
def test_in_float64_a_default_may_be_read_as_it_is_printed(given):
    one, zero = np.ones(1), np.zeros(1)
    y = ask("BatchNormalization", one[None], one, zero, zero, zero, **given).y
    assert y.holds(1 / np.sqrt(float(np.float32(1e-5)))).item()
    assert y.holds(1 / np.sqrt(1e-5)).item() == (not given)
