"""The operators for several residual streams, against numpy."""

import numpy as np
import pytest
from quantizing import ask_vendor as ask

DRAW = np.random.default_rng(1)
X, QUERY = DRAW.normal(size=(2, 1, 2, 3, 4)).astype("f")
FLAT, WIDE = X.reshape(1, 2, 12), X.astype("d")
BLOCK, GATES = QUERY[:, :, 0], QUERY[..., 1]
MIX, SCALE = QUERY[..., :3], X[0, 1]


def unit(x, epsilon=1e-5):
    return x / np.sqrt((x.astype("d") ** 2).mean(-1, keepdims=True) + epsilon)


def engram(root):
    dot = (unit(X) * SCALE * unit(QUERY) * SCALE).sum(-1, keepdims=True) / 2
    return BLOCK[:, :, None] / (1 + np.exp(-np.sign(dot) * root(abs(dot))))


INJECTED = GATES[..., None].astype("d") * BLOCK[:, :, None]


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "right", "wrong"),
    [
        ("BranchwiseRMSNorm", [X], {"epsilon": 0.5}, unit(X, 0.5), unit(X)),
        (
            "BranchwiseRMSNorm",
            [FLAT, SCALE.ravel()],
            {"num_branches": 3, "epsilon": 1e-5},
            (unit(X) * SCALE).reshape(FLAT.shape),
            unit(FLAT) * SCALE.ravel(),
        ),
        (
            "HyperConnectionPreMix",
            [FLAT, GATES],
            {"num_branches": 3, "reduction_scale": 0.25},
            (WIDE * GATES[..., None]).sum(2) / 4,
            (WIDE * GATES[..., None]).mean(2),
        ),
        (
            "HyperConnectionPostMix",
            [X, BLOCK, GATES, MIX],
            {},
            MIX.swapaxes(2, 3) @ WIDE + INJECTED,
            MIX @ WIDE + INJECTED,
        ),
        ("EngramGate", [X, QUERY, BLOCK, SCALE, SCALE], {}, engram(np.sqrt), engram(abs)),
        ("GatedAdd", [X, QUERY, X[..., :1]], {}, X + QUERY * WIDE[..., :1], X + QUERY * WIDE),
    ],
)
def test_the_right_result_is_allowed_and_a_near_one_is_not(op, inputs, attributes, right, wrong):
    answer = ask(op, *map(np.ascontiguousarray, inputs), **attributes)
    assert answer.accepts(right.astype("f"))
    assert not answer.accepts(wrong.astype("f"))


def test_only_an_overflow_of_the_plain_product_may_give_nan():
    def gated(query):
        one = np.ones((1, 1), "f")
        return ask("EngramGate", 2 * one[None, None], query * one[None, None], one[None], one, one)

    nan = np.full((1, 1, 1, 1), np.nan, "f")
    assert gated(np.float32(3e38)).accepts(nan)
    assert not gated(np.float32(1e18)).accepts(nan)
