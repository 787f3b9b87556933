import numpy as np
import pytest
from asking import ask
from building import f32, i64

VALUES = f32(1, 2, 6).reshape(1, 1, 3, 1)


def zeros(tokens):
    return np.zeros((1, 1, tokens, 1), np.float32)


def attend(*rest, queries=1, values=VALUES, opset=24, **attributes):
    """Attention with equal scores, which gives the mean of the values that a query sees."""
    return ask("Attention", zeros(queries), zeros(3), values, *rest, opset=opset, **attributes)


def test_grouped_heads_share_keys_and_a_causal_query_sees_no_later_one():
    generator = np.random.default_rng(2)
    q, k, v = (generator.normal(size=(2, heads, 3, 4)).astype(np.float32) for heads in (4, 2, 2))
    scores = q.astype(float) @ k.repeat(2, axis=1).swapaxes(2, 3) / 2
    weights = np.tril(np.exp(scores))
    expected = weights / weights.sum(axis=3, keepdims=True) @ v.repeat(2, axis=1)
    y = ask("Attention", q, k, v, opset=24, is_causal=1).y
    assert y.holds(expected).all()
    assert y.tight.mean() > 0.9


@pytest.mark.parametrize(("opset", "nan_too"), [(24, True), (27, True), (28, False)])
def test_a_query_that_sees_no_key_gives_zero(opset, nan_too):
    answer = attend(np.array([[False] * 3, [True, False, True]]), queries=2, opset=opset)
    assert answer.y.nominal.ravel().tolist() == [0, 3.5] and not answer.excuse
    assert answer.y.nan.ravel().tolist() == [nan_too, False]
    assert not answer.y.holds(3).any()


@pytest.mark.parametrize(("scale", "excuse"), [(0.0, None), (-1.0, "attention-negative-scale")])
def test_a_scale_may_be_refused_only_if_it_has_no_root(scale, excuse):
    answer = attend(scale=scale)
    assert answer.excuse == excuse
    assert answer.y.holds(3).all() and not answer.y.holds(3.01).any()


def test_from_opset_28_masks_have_one_reading():
    capped = attend(np.array([[True, True, False]]), softcap=1.0, opset=28).y
    aligned = attend(None, None, None, i64(2), is_causal=1, opset=28).y
    assert capped.holds(1.5) and capped.tight and aligned.holds(1.5) and aligned.tight


@pytest.mark.parametrize(
    ("window", "means"),
    [
        ({"left_window_size": 0}, [3, 4, 6]),
        ({"right_window_size": 1}, [1.5, 3, 3]),
        ({"left_window_size": 1, "right_window_size": 1, "is_causal": 1}, [1, 1.5, 4]),
    ],
)
def test_a_window_bounds_what_a_query_sees(window, means):
    y = attend(queries=3, opset=25, **window).y
    assert y.holds(np.reshape(means, y.shape)).all() and y.tight.all()


def test_softcap_may_come_before_or_after_the_mask():
    y = attend(np.array([[True, True, False]]), softcap=1.0).y
    assert y.holds(1.5) and y.holds((3 + 6 / np.e) / (2 + 1 / np.e)) and not y.holds(3)
    assert y.rules == {"attention-mask-order"}


def test_a_causal_mask_may_be_aligned_with_either_end_of_a_cache():
    y = attend(None, None, None, i64(2), is_causal=1).y
    assert y.holds(1) and y.holds(1.5) and not y.holds(1.6)


def test_a_short_mask_is_padded_and_one_of_length_one_may_be_broadcast():
    padded, either = attend(f32([0, 0])).y, attend(f32([0])).y
    assert padded.holds(1.5) and padded.tight
    assert either.holds(1) and either.holds(3)


def test_a_masked_infinite_value_may_be_skipped():
    answer = attend(np.array([[True, True, False]]), values=f32(1, 2, np.inf).reshape(1, 1, 3, 1))
    assert answer.y.holds(1.5) and answer.y.holds(np.nan)


def test_a_narrow_softmax_precision_widens_the_result():
    assert attend(softmax_precision=10).y.holds(9 * float(np.float16(1 / 3)))


def test_an_empty_batch_of_packed_heads_may_be_refused():
    x = np.zeros((0, 1, 2), np.float32)
    answer = ask("Attention", x, x, x, opset=24, q_num_heads=1, kv_num_heads=1)
    assert (answer.y.shape, answer.excuse) == (x.shape, "empty-in-function-body")


def test_rotation_by_a_position_out_of_range_opens_only_the_rotated_pairs_of_that_token():
    x = f32([1, 2, 3, 4], [5, 6, 7, 8])[None]
    caches = f32([1], [0]), f32([0], [1])
    answer = ask(
        "RotaryEmbedding", x, *caches, i64([1, 2]), opset=23, num_heads=1, rotary_embedding_dim=2
    )
    assert answer.y.nominal[0, 0].tolist() == [-2, 1, 3, 4]
    assert answer.y.open[0].tolist() == [[False] * 4, [True, True, False, False]]


def test_linear_attention_holds_the_result_of_a_chunked_evaluation():
    generator = np.random.default_rng(3)
    q, k, v, g = generator.normal(size=(4, 1, 16, 4)).astype(np.float32)
    g = -abs(g[..., :1])
    heads = {"q_num_heads": 1, "kv_num_heads": 1}
    answer = ask(
        "LinearAttention", q, k, v, None, g, opset=27, outputs=2, update_rule="gated", **heads
    )
    running = np.cumsum(g[0], axis=0)
    chunked = np.tril(q[0] @ k[0].T * np.exp(running - running.T)) @ v[0] / 2
    assert answer.y.holds(chunked).all()
    assert answer.y.tight.mean() > 0.9


def test_linear_attention_needs_the_gates_of_its_update_rule():
    x = f32([[1]])
    answer = ask("LinearAttention", x, x, x, opset=27, outputs=2, q_num_heads=1, kv_num_heads=1)
    assert answer.status == "invalid"


@pytest.mark.parametrize(("position", "excuse"), [(1, None), (-1, "index-out-of-range")])
def test_positions_are_checked_even_without_heads(position, excuse):
    x, cache = np.zeros((1, 0, 2, 2), np.float32), f32([0], [0])
    answer = ask("RotaryEmbedding", x, cache, cache, i64([0, position]), opset=23)
    assert answer.excuse == excuse and not answer.accepts(np.zeros((1, 1, 2, 2), np.float32))
