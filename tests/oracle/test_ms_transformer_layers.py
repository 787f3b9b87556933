"""The norms, embeddings, rotations, experts and linear attention of com.microsoft."""

from math import erf

import numpy as np
import pytest
from asking import ask
from asking_microsoft import ask_microsoft, i32, judges, normal
from building import f32, i64

X, SKIP, GAMMA, BETA, BIAS = normal(1, (2, 3, 8), (3, 8), 8, 8, 8)


def layer_norm(x, epsilon=1e-12, gamma=GAMMA, beta=BETA):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axis=-1, keepdims=True) + epsilon) * gamma + beta


def test_a_skip_norm_may_add_in_any_order_and_take_its_variance_in_one_pass():
    y, _, _, total = ask_microsoft(
        "SkipLayerNormalization", X, SKIP, GAMMA, BETA, BIAS, outputs=4
    ).outputs
    for x in (X + SKIP + BIAS, X + (SKIP + BIAS), X.astype(float) + BIAS + SKIP):
        mean = x.mean(axis=2, keepdims=True)
        one_pass = (x - mean) / np.sqrt((x * x).mean(axis=2, keepdims=True) - mean * mean)
        assert y.holds(one_pass * GAMMA + BETA).all() and judges(total, x, X + SKIP)
        assert judges(y, layer_norm(x), layer_norm(x, 1e-3), layer_norm(X + SKIP))


def test_a_simplified_norm_takes_no_mean_off():
    x = X.astype(float) + BIAS
    inverse = 1 / np.sqrt((x * x).mean(axis=2, keepdims=True) + 0.5)
    y, mean, saved = ask_microsoft(
        "SkipSimplifiedLayerNormalization", X, 0 * X, GAMMA, BIAS, epsilon=0.5, outputs=3
    ).outputs
    assert judges(y, x * inverse * GAMMA, layer_norm(x, 0.5, beta=0)) and mean.open.all()
    alone = ask_microsoft("SimplifiedLayerNormalization", X + BIAS, GAMMA, epsilon=0.5, outputs=2)
    assert judges(alone.y, x * (inverse * GAMMA), x * inverse * GAMMA * 1.0001)
    assert all(judges(each, inverse, inverse * 1.0001) for each in (saved, alone.outputs[1]))


IDS, WORDS, PLACES, SEGMENTS = i32([2, 0, 1]), *normal(2, (3, 8), (4, 8), (2, 8))


def embedded(ids=IDS, **named):
    given = [ids, i32([0, 1, 1]), WORDS, PLACES, SEGMENTS, GAMMA, BETA]
    return ask_microsoft("EmbedLayerNormalization", *given, outputs=3, **named)


def test_embeddings_are_summed_in_any_order_and_their_sum_may_lack_the_segments():
    y, _, total = embedded(position_ids=i32([3, 3, 0])).outputs
    words, places, segments = WORDS[IDS], PLACES[[3, 3, 0]], SEGMENTS[[0, 1, 1]]
    for x in (words + places + segments, words + (places + segments)):
        assert judges(y, layer_norm(x), layer_norm(words + PLACES[:3] + segments))
        assert total.holds(x).all() and judges(total, words + places, words + segments)


def test_a_mask_with_holes_has_two_lengths_and_a_negative_id_has_no_row():
    lengths = [embedded(mask=i32(mask)).outputs[1] for mask in ([1, 1, 0], [1, 0, 1])]
    assert [(each.low[0], each.high[0]) for each in lengths] == [(2, 2), (1, 2)]
    assert embedded(i32([-1, 0, 0])).y.doubt == "index-out-of-range"


def test_each_quantized_table_has_its_own_scale_and_zero_point():
    random = np.random.default_rng(3)
    words, places, gamma, beta = (
        random.integers(0, 256, s, np.uint8) for s in [(3, 8), (3, 8), 8, 8]
    )
    scales = [np.float32(2.0**-n) for n in (4, 5, 6, 7)]
    zeros = [np.uint8(n) for n in (10, 20, 30, 40)]
    given = [IDS, None, words, places, None, gamma, beta, None]
    given += [*scales[:2], None, *scales[2:], *zeros[:2], None, *zeros[2:]]

    def result(zeros):
        tables = zip([words[IDS], places, gamma, beta], scales, zeros, strict=True)
        a, b, gain, shift = ((x.astype(float) - zero) * scale for x, scale, zero in tables)
        return layer_norm(a + b, gamma=gain, beta=shift)

    y = ask_microsoft("QEmbedLayerNormalization", *given, outputs=2).y
    assert judges(y, result(zeros), result(zeros[::-1]))


COS, SIN = normal(4, (6, 2), (6, 2))


def rotated(x, cos, sin):
    """Of heads of four elements, by the angles of each token."""
    a, b = np.split(x.reshape(2, 3, 2, 4), 2, axis=3)
    cos, sin = cos[..., None, :], sin[..., None, :]
    return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=3).reshape(x.shape)


def test_one_position_is_that_of_the_first_token():
    y = ask_microsoft("RotaryEmbedding", X, i64(2), COS, SIN).y
    assert y.holds(rotated(X.astype(float), COS[2:5], SIN[2:5])).all()
    assert judges(y, rotated(X, COS[2:5], SIN[2:5]), rotated(X, COS[2], SIN[2]))
    assert ask_microsoft("RotaryEmbedding", X, i64(2), COS, SIN, scale=1.0).y.tight.all()
    assert ask_microsoft("RotaryEmbedding", X, i64(2), COS, SIN, scale=2.0).y.open.all()


def test_a_wide_cache_may_be_refused_but_its_rows_are_still_positions():
    given = [f32([[1, 0, 5, 6]]), i64(1), COS, SIN]
    answer = ask_microsoft("RotaryEmbedding", *given, num_heads=1, rotary_embedding_dim=2)
    assert answer.excuse == "rotary-wide-cache"
    assert judges(answer.y, [COS[1, 0], SIN[1, 0], 5, 6], [COS[0, 1], SIN[0, 1], 5, 6])


@pytest.mark.parametrize(("layout", "streams"), [(0, [1, 2]), (1, [0, 1])])
def test_each_pair_is_turned_by_the_position_of_its_section(layout, streams):
    positions = np.random.default_rng(5).integers(0, 6, (3, 2, 3))
    given = [X, positions, COS, SIN]
    y = ask_microsoft("MRotaryEmbedding", *given, mrope_section=[0, 1, 1], mrope_layout=layout).y
    rows = np.moveaxis(positions[streams], 0, 2)
    right = rotated(X, COS[rows, [0, 1]], SIN[rows, [0, 1]])
    assert judges(y, right, rotated(X, COS[positions[0]], SIN[positions[0]]))


TOKENS, ROUTER, FIRST, SECOND, SHIFT = normal(6, (3, 4), (3, 3), (3, 4, 4), (3, 4, 4), (3, 4))


def mixture(activation, x=TOKENS, first=FIRST, second=SECOND, normalized=False):
    """Of the best two experts. Each is weighted before its last product, as a kernel may do."""
    shares = np.exp(ROUTER) / np.exp(ROUTER).sum(axis=1, keepdims=True)
    shares *= shares > shares.min(axis=1, keepdims=True)
    shares /= shares.sum(axis=1, keepdims=True) if normalized else 1
    inner = activation(np.einsum("th,eih->tei", x, first))
    return np.einsum("tei,ehi->th", inner * shares[..., None], second)


def experts(router=ROUTER, second=SECOND, **named):
    return ask_microsoft("MoE", TOKENS, router, FIRST, None, second, k=2, **named)


def relu(x):
    return np.maximum(x, 0)


def test_routing_weights_are_normalized_only_if_asked():
    plain, normalized = mixture(relu), mixture(relu, normalized=True)
    assert judges(experts().y, plain, normalized, plain * 1.001)
    assert judges(experts(normalize_routing_weights=1).y, normalized, plain)


def test_only_a_tie_at_the_last_chosen_expert_is_open():
    y = experts(f32([1, 1, 0], [1, 0, 0], [2, 1, 0])).y
    assert y.open.all(axis=1).tolist() == [False, True, False] and y.open.sum() == 4


@pytest.mark.parametrize("fusion", [1, 2])
def test_swiglu_clamps_its_gate_from_above_only(fusion):
    def swiglu(x, least=-np.inf):
        gate, linear = (x[..., ::2], x[..., 1::2]) if fusion == 1 else np.split(x, 2, axis=2)
        gate = np.clip(gate, least, 0.5)
        return gate / (1 + np.exp(-2 * gate)) * (np.clip(linear, -0.5, 0.5) + 1)

    second = SECOND[..., :2].copy()
    shaping = {"swiglu_limit": 0.5, "activation_alpha": 2.0, "activation_beta": 1.0}
    y = experts(second=second, activation_type="swiglu", swiglu_fusion=fusion, **shaping).y
    assert judges(
        y, mixture(swiglu, second=second), mixture(lambda x: swiglu(x, -0.5), second=second)
    )


def test_gelu_may_be_exact_or_by_tanh_but_not_by_a_sigmoid():
    y = experts(activation_type="gelu").y
    assert y.holds(
        mixture(lambda x: x / 2 * (1 + np.tanh(0.7978846 * (x + 0.044715 * x**3))))
    ).all()
    exact = mixture(lambda x: x / 2 * (1 + np.vectorize(erf)(x / 2**0.5)))
    assert judges(y, exact, mixture(lambda x: x / (1 + np.exp(-1.702 * x))))


@pytest.mark.parametrize("level", [0, 4])
def test_quantized_experts_round_their_inputs_only_at_a_level_that_says_so(level):
    [x], random = normal(7, (3, 32)), np.random.default_rng(7)
    codes, zeros = (
        random.integers(0, 16, (3, 32, 32), np.uint8),
        random.integers(0, 16, (3, 32, 2), np.uint8),
    )
    scales = random.uniform(0.01, 0.02, (3, 32, 2)).astype(np.float32)
    weights = (codes.astype(float) - zeros.repeat(16, axis=2)) * scales.repeat(16, axis=2)
    packed, points = (each[..., ::2] | each[..., 1::2] << 4 for each in (codes, zeros))
    given = [x, ROUTER, packed, scales, None, packed, scales]
    named = {"fc1_zero_points": points, "fc2_zero_points": points, "accuracy_level": level}
    y = ask_microsoft("QMoE", *given, block_size=16, k=2, **named).y

    def result(most):
        step = np.abs(x).max(axis=1, keepdims=True) / most
        return mixture(relu, np.round(x / step) * step, weights, weights)

    assert judges(y, result(1e9), result(3)) and y.holds(result(127)).all() == (level == 4)


def test_weights_of_the_router_replace_the_softmax_but_negative_ones_have_no_norm():
    codes, scales = np.full((2, 1, 1), 129, np.uint8), f32([1], [2])
    given = [f32([1], [1]), f32([0, 1], [0, 1]), codes, scales, None, codes, scales]
    named = {"router_weights": f32([3, 1], [3, -1]), "expert_weight_bits": 8, "k": 2}
    assert judges(ask_microsoft("QMoE", *given, **named).y, f32([7], [-1]), f32([7], [3]))
    y = ask_microsoft("QMoE", *given, normalize_routing_weights=1, **named).y
    assert y.open.ravel().tolist() == [False, True] and judges(y, 1.75, 7)


@pytest.mark.parametrize(("weight", "right", "wrong"), [(0, 0, 1), (1, np.inf, 0)])
def test_only_an_expert_without_weight_may_be_skipped(weight, right, wrong):
    codes = np.full((1, 1, 1), 129, np.uint8)
    given = [f32([np.inf]), f32([0]), codes, f32([1]), None, codes, f32([1])]
    y = ask_microsoft("QMoE", *given, router_weights=f32([weight]), expert_weight_bits=8).y
    assert judges(y, right, wrong)


@pytest.mark.parametrize(("size", "nan_too"), [(3e38, True), (1e30, False)])
def test_experts_in_int8_may_overflow_only_in_a_huge_sum_of_codes(size, nan_too):
    x, codes = np.float32(size) * np.eye(1, 16, dtype="f"), np.full((1, 16, 16), 200, np.uint8)
    scales = np.full((1, 16, 1), 1e-6, np.float32)
    given = [x, f32([0]), codes, scales, None, codes, scales]
    y = ask_microsoft("QMoE", *given, expert_weight_bits=8, block_size=16).y
    assert y.nan.all() == nan_too and (nan_too or not y.holds(0).any())


def test_a_dilated_causal_convolution_keeps_a_longer_state_in_either_layout():
    x, weights, past = normal(8, (1, 2, 3), (2, 1, 2), (1, 2, 2))
    whole = np.concatenate([past, x], axis=2)
    right, dense = (whole[..., n : n + 3] * weights[..., 0] + x * weights[..., 1] for n in (0, 1))
    y, state = ask_microsoft(
        "CausalConvWithState", x, weights, None, past, dilation=2, outputs=2
    ).outputs
    assert judges(y, right, dense) and (state.nominal == x[..., 1:]).all()
    given = [x.swapaxes(1, 2), weights, None, past.swapaxes(1, 2)]
    y = ask_microsoft("CausalConvWithState", *given, dilation=2, channels_last=1, outputs=2).y
    assert judges(y, right.swapaxes(1, 2), dense.swapaxes(1, 2))


def test_linear_attention_is_the_standard_one_and_its_gate_is_a_softplus():
    named = {"q_num_heads": 2, "kv_num_heads": 2, "update_rule": "linear", "outputs": 2}
    standard = ask("LinearAttention", X, X, X, opset=27, **named).y.nominal
    assert judges(ask_microsoft("LinearAttention", X, X, X, **named).y, standard, standard * 1.001)
    decay = ask_microsoft("LinearAttentionGate", X, BIAS, GAMMA).y
    assert judges(decay, GAMMA * np.logaddexp(0, X + BIAS), GAMMA * np.logaddexp(0, X))
