"""The attention operators of com.microsoft, against attention in numpy."""

import numpy as np
import pytest
from asking_microsoft import ask_microsoft, i32, judges, normal
from building import f32, i64

VALUES = f32(1, 2, 6).reshape(1, 3, 1)


def split(x, heads):
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def joined(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def scores_of(q, k, bias=0, scale=None):
    k = k.repeat(q.shape[1] // k.shape[1], axis=1)
    return q @ k.swapaxes(2, 3) * q.dtype.type(scale or q.shape[3] ** -0.5) + bias


def mixed(scores, v, sink=-np.inf):
    weights = np.exp(scores.astype(float))
    weights /= weights.sum(axis=3, keepdims=True) + np.exp(sink)
    return joined(weights @ v.repeat(scores.shape[1] // v.shape[1], axis=1))


def hiding(seen):
    return np.where(seen, 0, -np.inf)


def turned(x, cos, sin, positions):
    a, b = np.split(x.astype(float), 2, axis=3)
    cos, sin = cos[positions], sin[positions]
    return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=3)


def online(q, k, v, order, dtype):
    """One pass over the keys, which rescales at each new peak and divides last."""
    q, k, v = (x.astype(dtype) for x in (q, k, v))
    q = q * dtype(q.shape[3] ** -0.5)
    peak, total, result = dtype(-np.inf), dtype(0), dtype(0)
    for key in order:
        score = sum(q[..., i : i + 1] * k[:, :, key, None, i : i + 1] for i in range(q.shape[3]))
        new_peak = np.maximum(peak, score)
        old, weight = np.exp(peak - new_peak), np.exp(score - new_peak)
        peak, total = new_peak, total * old + weight
        result = result * old + weight * v[:, :, key, None]
    return joined(result * (1 / total))


@pytest.mark.parametrize(("dtype", "wider"), [(np.float32, np.float64), (np.float16, np.float32)])
def test_other_lawful_ways_stay_inside_and_a_small_error_does_not(dtype, wider):
    given = normal(1, (2, 3, 16), (2, 12, 16), (2, 12, 16), dtype=dtype)
    y = ask_microsoft("MultiHeadAttention", *given, num_heads=2).y
    q, k, v = (split(x, 2) for x in given)
    for order in (range(12), range(11, -1, -1)):
        for inner in (dtype, wider):
            assert y.holds(online(q, k, v, order, inner).astype(dtype)).all()
    right = mixed(scores_of(q, k), v).astype(dtype)
    assert judges(
        y, right, right * (1 + 500 * np.finfo(dtype).eps), online(q, k, v, range(11), dtype)
    )


def test_an_exponential_may_not_overflow():
    y = ask_microsoft("MultiHeadAttention", f32([[20]]), VALUES, VALUES, num_heads=1).y
    assert y.holds(6) and y.tight and not y.nan


def evenly(queries=1, **named):
    """Equal scores give the mean of the values that a query sees."""
    zeros = np.zeros((1, queries, 1), np.float32)
    return ask_microsoft("MultiHeadAttention", zeros, 0 * VALUES, VALUES, num_heads=1, **named)


@pytest.mark.parametrize("mask", [i32(2), i32([1, 1, 0]), i32([[1, 1, 0]])])
def test_each_form_of_mask_hides_the_same_key(mask):
    assert judges(evenly(key_padding_mask=mask).y, 1.5, 3, 1.501)


def test_a_mild_filter_does_not_hide_a_key():
    y = evenly(key_padding_mask=i32(2), mask_filter_value=-1.0).y
    assert judges(y, (3 + 6 / np.e) / (2 + 1 / np.e), 1.5)


def test_a_mild_filter_does_not_serve_the_causal_mask():
    y = evenly(3, unidirectional=1, mask_filter_value=-1.0).y
    assert y.tight.all() and y.holds(f32(1, 1.5, 3).reshape(1, 3, 1)).all()


@pytest.mark.parametrize(
    ("row", "rule"), [([0, 0, 0], "attention-no-key"), ([2, 1, 0], "attention-mask-value")]
)
def test_only_the_query_with_a_senseless_mask_is_open(row, rule):
    y = evenly(2, key_padding_mask=i32([row, [1, 0, 1]])).y
    assert y.open.ravel().tolist() == [True, False] and rule in y.rules


def test_one_causal_query_among_three_keys_may_be_first_or_last():
    y = evenly(unidirectional=1).y
    assert y.holds(1) and judges(y, 3, 3.01)


def test_a_scale_of_zero_may_be_none():
    y = ask_microsoft("MultiHeadAttention", f32([[1]]), VALUES, VALUES, num_heads=1, scale=0.0).y
    usual = mixed(VALUES.reshape(1, 1, 1, 3), VALUES[None])
    assert y.holds(3) and judges(y, usual, usual + 0.01, 2.99)


def test_keys_in_the_form_of_a_cache_may_have_had_their_bias():
    cached = np.ones((1, 1, 2, 1), np.float32)
    y = ask_microsoft("MultiHeadAttention", f32([[0]]), cached, cached, f32(0, 0, 1), num_heads=1).y
    assert y.holds(1) and judges(y, 2, 2.01, 0.99)


def test_beams_read_each_other_and_the_free_rows_of_a_buffer_are_not_read():
    past = f32([10, np.nan, np.nan], [20, np.nan, np.nan]).reshape(2, 1, 3, 1)
    new = np.zeros((2, 1, 1), np.float32)
    caches = {"past_key": 0 * past, "past_value": past, "past_sequence_length": i32(1)}
    beams = i32([[1, 0, 0], [1, 0, 0]])
    y, _, present = ask_microsoft(
        "MultiHeadAttention",
        new,
        new,
        new,
        **caches,
        cache_indirection=beams,
        num_heads=1,
        outputs=3,
    ).outputs
    assert y.tight.all() and y.holds(10).all()
    assert present.open.ravel().tolist() == [False, False, True] * 2
    assert present.nominal[:, 0, :2, 0].tolist() == [[10, 0], [20, 0]]


def test_attention_projects_and_appends_to_its_past():
    x, w, b, past = normal(2, (2, 2, 3), (3, 12), 12, (2, 2, 2, 3, 2))
    y, present = ask_microsoft(
        "Attention", x, w, b, past=past, num_heads=2, unidirectional=1, outputs=2
    ).outputs
    q, *new = (split(part, 2) for part in np.split(x.astype(float) @ w + b, 3, axis=2))
    k, v = both = np.concatenate([past, new], axis=3)
    right, unshifted = (mixed(scores_of(q, k, hiding(np.tri(2, 5, n))), v) for n in (3, 0))
    assert judges(y, right, unshifted) and judges(present, both, both[::-1])


def test_quantized_attention_may_multiply_integers_first():
    random = np.random.default_rng(3)
    x, w = random.integers(0, 256, (1, 3, 4), np.uint8), random.integers(-128, 128, (4, 6), np.int8)
    scales = np.linspace(0.001, 0.004, 6, dtype=np.float32)
    given = [x, w, np.ones(6, np.float32), np.float32(0.01), scales, None, np.uint8(100)]

    def result(zero_point):
        projected = np.float32((x.astype(int) - zero_point) @ w) * (np.float32(0.01) * scales) + 1
        q, k, v = (split(part, 1) for part in np.split(projected, 3, axis=2))
        return mixed(scores_of(q, k), v)

    assert judges(ask_microsoft("QAttention", *given, num_heads=1).y, result(100), result(101))


Q, K, V, PAST_K, PAST_V = normal(4, (1, 2, 16), (1, 2, 8), (1, 2, 8), (1, 2, 3, 4), (1, 2, 3, 4))
ALL_K, ALL_V = (np.concatenate([a, split(b, 2)], axis=2) for a, b in [(PAST_K, K), (PAST_V, V)])
CAUSAL = hiding(np.tri(2, 5, 3))


def grouped(*inputs, **named):
    """Two new tokens after three, in four heads that share two."""
    inputs = inputs or (Q, K, V, PAST_K, PAST_V, i32(4), np.int32(5))
    return ask_microsoft("GroupQueryAttention", *inputs, num_heads=4, kv_num_heads=2, **named)


def test_a_window_counts_the_token_itself():
    y = grouped(local_window_size=2).y
    two, three = (CAUSAL + hiding(1 - np.tri(2, 5, n)) for n in (1, 0))
    assert judges(y, *(mixed(scores_of(split(Q, 4), ALL_K, bias), ALL_V) for bias in (two, three)))


def test_packed_inputs_are_turned_at_their_place_after_the_past():
    cos, sin = normal(5, (5, 2), (5, 2))
    packed = np.concatenate([Q, K, V], axis=2)
    given = [packed, None, None, PAST_K, PAST_V, i32(4), np.int32(5), cos, sin]

    def result(positions):
        q, k = (turned(x, cos, sin, positions) for x in (split(Q, 4), split(K, 2)))
        return mixed(scores_of(q, np.concatenate([PAST_K, k], axis=2), CAUSAL), ALL_V)

    assert judges(grouped(*given, do_rotary=1).y, result([3, 4]), result([0, 1]))
    assert judges(grouped(*given, i64([2, 0]), do_rotary=1).y, result([2, 0]), result([3, 4]))


def test_a_sink_and_a_smooth_softmax_add_to_the_denominator():
    scores, sinks = scores_of(split(Q, 4), ALL_K, CAUSAL), f32(-1, 0, 1, 2)
    plain = mixed(scores, ALL_V)
    assert judges(grouped(smooth_softmax=1).y, mixed(scores, ALL_V, 0), plain)
    assert judges(grouped(head_sink=sinks).y, mixed(scores, ALL_V, sinks[:, None, None]), plain)


def test_the_bias_may_come_before_softcap_but_the_causal_mask_may_not():
    [bias] = normal(6, (1, 1, 2, 5))
    y, scores = grouped(softcap=1.0, attention_bias=bias).y, scores_of(split(Q, 4), ALL_K)
    assert y.holds(mixed(np.tanh(scores + bias) + CAUSAL, ALL_V)).all()
    right, leaking = np.tanh(scores) + bias + CAUSAL, np.tanh(scores + CAUSAL) + bias
    assert judges(y, mixed(right, ALL_V), mixed(leaking, ALL_V))


def test_the_scores_are_given_at_some_step_before_the_softmax():
    scores = scores_of(split(Q, 4), ALL_K)
    shown = grouped(softcap=1.0, qk_output=1, outputs=4).outputs[3]
    assert shown.holds(np.tanh(scores)).all() and judges(shown, scores, 2 * scores)
    assert (shown.open == np.isinf(CAUSAL)).all()


def test_a_padded_chunk_leaves_only_its_padding_open():
    y, keys, _ = grouped(
        Q, K, V, PAST_K, PAST_V, i32(3), np.int32(5), query_seqlens=i32(1), outputs=3
    ).outputs
    assert y.open.all(axis=2).tolist() == [[False, True]] and y.open.sum() == 16
    assert y.holds(mixed(scores_of(split(Q, 4), ALL_K, CAUSAL), ALL_V)).all()
    assert keys.open.sum() == 8 and (keys.nominal[:, :, :4] == ALL_K[:, :, :4]).all()


def test_a_sliding_cache_evicts_in_batches():
    _, keys, _ = grouped(local_window_size=2, sliding_window_cache=1, outputs=3).outputs
    assert keys.tight.all() and (keys.nominal == ALL_K[:, :, 2:]).all()


def test_an_int8_cache_rounds_to_the_nearest_code_and_may_be_read_or_not():
    zeros, past = np.zeros((1, 1, 4), np.float32), np.zeros((1, 1, 0, 4), np.int8)
    modes = {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "outputs": 3}
    given = [zeros, zeros, f32([[0.7, 1.25, -100, 100]]), past, past, i32(0), np.int32(1)]
    y, _, codes = ask_microsoft(
        "GroupQueryAttention",
        *given,
        k_scale=f32(1),
        v_scale=f32(0.5),
        num_heads=1,
        kv_num_heads=1,
        **modes,
    ).outputs
    assert codes.low.ravel().tolist() == [1, 2, -128, 127]
    assert codes.high.ravel().tolist() == [1, 3, -127, 127]
    assert [y.holds(value).ravel()[0] for value in (0.49, 0.5, 0.7, 0.71)] == [0, 1, 1, 0]


def test_a_total_beyond_the_longest_member_may_be_refused_but_is_still_judged():
    padded = [np.pad(past, [(0, 0), (0, 0), (0, 4), (0, 0)]) for past in (PAST_K, PAST_V)]
    answer = grouped(Q, K, V, *padded, i32(4), np.int32(7))
    right = mixed(scores_of(split(Q, 4), ALL_K, CAUSAL), ALL_V)
    assert answer.excuse == "grouped-query-form" and judges(answer.y, right, right + 0.01)
    assert not grouped().excuse and not grouped().y.doubt
    assert grouped(Q, K, V, PAST_K, PAST_V, i32(3), np.int32(4)).y.doubt


@pytest.mark.parametrize(
    "inputs",
    [
        (Q, K, V, PAST_K, PAST_V, i32(5), np.int32(5)),
        (Q, K, V, PAST_K, PAST_V, i32(-1), np.int32(5)),
        (Q, K, V, None, None, i32(4), np.int32(5)),
        (Q, K, V, PAST_K, None, i32(4), np.int32(5)),
        (Q[..., 1:], K, V, PAST_K, PAST_V, i32(4), np.int32(5)),
    ],
)
def test_lengths_and_shapes_that_do_not_fit_are_invalid(inputs):
    assert grouped(*inputs).status == "invalid"


def test_only_a_huge_query_may_overflow_on_the_codes_of_a_cache():
    queries, new = f32([[3e38] * 8], [[1e30] * 8]), np.zeros((2, 1, 8), np.float32)
    cache, scale = np.zeros((2, 1, 1, 8), np.int8), f32(0.02)
    given = [queries, new, new, cache, cache, i32(0, 0), np.int32(1), *[None] * 5, scale, scale]
    kinds = {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "kv_cache_bit_width": 8}
    y = ask_microsoft("GroupQueryAttention", *given, num_heads=1, kv_num_heads=1, **kinds).y
    assert y.open[0].all() and not y.open[1].any() and judges(y, 0, 1)
