import numpy as np
import pytest
from asking import ask
from building import f32

STEPS, BATCH, INPUTS, HIDDEN = 3, 2, 2, 3
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def step(op, x, h, c, w, r, bias, peepholes, linear_before_reset):
    """One step of the equations, with the default activations."""
    from_x = np.split(w @ x + bias[: len(w)], GATES[op])
    from_h = np.split(r @ h + bias[len(w) :], GATES[op])
    gates = np.add(from_x, from_h)
    if op == "RNN":
        return np.tanh(gates[0]), c
    if op == "GRU":
        update, reset = sigmoid(gates[:2])
        early = r[2 * HIDDEN :] @ (reset * h) + bias[-HIDDEN:]
        candidate = np.tanh(from_x[2] + (reset * from_h[2] if linear_before_reset else early))
        return (1 - update) * candidate + update * h, c
    peep = np.split(peepholes, 3)
    c = sigmoid(gates[2] + peep[2] * c) * c + sigmoid(gates[0] + peep[0] * c) * np.tanh(gates[3])
    return sigmoid(gates[1] + peep[1] * c) * np.tanh(c), c


@pytest.mark.parametrize(
    ("op", "layout", "attributes"),
    [("RNN", 1, {}), ("GRU", 0, {}), ("GRU", 1, {"linear_before_reset": 1}), ("LSTM", 0, {})],
)
def test_both_directions_run_within_each_length(op, layout, attributes):
    rows, state, lengths = GATES[op] * HIDDEN, (2, BATCH, HIDDEN), np.array([2, 3], np.int32)
    shapes = [(STEPS, BATCH, INPUTS), (2, rows, INPUTS), (2, rows, HIDDEN), (2, 2 * rows)]
    generator = np.random.default_rng(1)
    x, w, r, bias, h, c, peepholes = (
        generator.uniform(-1, 1, shape) for shape in [*shapes, state, state, (2, 3 * HIDDEN)]
    )
    given_x, given_h = (value.swapaxes(0, layout).copy() for value in (x, h))
    inputs = [given_x, w, r, bias, lengths, given_h, *([c, peepholes] if op == "LSTM" else [])]
    answer = ask(op, *inputs, outputs=2, direction="bidirectional", layout=layout, **attributes)
    y = np.full((STEPS, *state), np.nan)
    for d, b in np.ndindex(2, BATCH):
        for t in range(lengths[b])[:: -1 if d else 1]:
            layer = (w[d], r[d], bias[d], peepholes[d], bool(attributes))
            h[d, b], c[d, b] = step(op, x[t, b], h[d, b], c[d, b], *layer)
            y[t, d, b] = h[d, b]
    y = y.transpose(2, 0, 1, 3) if layout else y
    assert (answer.y.open == np.isnan(y)).all()
    assert answer.y.holds(y).all()
    assert answer.outputs[1].holds(h.swapaxes(0, layout)).all()
    assert answer.outputs[1].tight.all()


X = f32(-2, -0.25, 0.75, 3)


def activated(names, **attributes):
    """The two activations of a bidirectional RNN, each applied to X."""
    w, r = np.ones((2, 1, 1), np.float32), np.zeros((2, 1, 1), np.float32)
    x = X.reshape(1, -1, 1)
    return ask("RNN", x, w, r, direction="bidirectional", activations=names, **attributes)


@pytest.mark.parametrize(
    ("names", "attributes", "expected"),
    [
        (["Relu", "LeakyRelu"], {"activation_alpha": [0.5]}, [X.clip(0), np.maximum(X, X / 2)]),
        (
            ["Affine", "ScaledTanh"],
            {"activation_alpha": [2.0, 3.0], "activation_beta": [1.0, 0.5]},
            [2 * X + 1, 3 * np.tanh(X / 2)],
        ),
        (["HardSigmoid", "Elu"], {}, [(X / 5 + 0.5).clip(0, 1), np.where(X < 0, np.expm1(X), X)]),
        (["Softsign", "Softplus"], {}, [X / (1 + abs(X)), np.log1p(np.exp(X))]),
        (
            ["ThresholdedRelu", "Sigmoid"],
            {"clip": 1.5},
            [[0, 0, 0, 1.5], sigmoid(X.clip(-1.5, 1.5))],
        ),
    ],
)
def test_activations_take_their_parameters_in_turn(names, attributes, expected):
    y = activated(names, **attributes).y
    assert y.holds(np.reshape(expected, y.shape)).all()
    assert y.tight.all()


def test_the_threshold_itself_may_be_kept_and_affine_has_no_defaults():
    answer = activated(["ThresholdedRelu", "Affine"], activation_alpha=[0.75])
    assert answer.y.holds(0)[0, 0, 2] and answer.y.holds(0.75)[0, 0, 2]
    assert answer.y.open[0, 1].all()
    assert answer.excuse == "recurrent-activation-default"


def one_cell(gate_inputs, state, length=1, **attributes):
    """Y_h and Y_c of an LSTM of one unit, whose input, output, forget and cell gates get these."""
    w, one = f32(*gate_inputs).reshape(1, 4, 1), f32([[1]])
    lengths = np.array([length], np.int32)
    return ask(
        "LSTM", one, w, 0 * w, None, lengths, one, state * one, outputs=3, **attributes
    ).outputs[1:]


def test_clip_may_or_may_not_reach_the_cell_state():
    hidden, cell = one_cell([0, 0, 0, 0], 4, clip=1.0)
    assert cell.holds(1) and cell.holds(2) and not cell.holds(2.01)
    assert hidden.holds(np.tanh(1) / 2) and hidden.holds(np.tanh(2) / 2)


def test_either_of_the_coupled_gates_may_lead():
    _, cell = one_cell([1, 0, 2, 0], 1, input_forget=1)
    assert cell.holds(1 - sigmoid(1)) and cell.holds(sigmoid(2)) and not cell.holds(0.9)


def test_after_no_step_the_state_is_the_initial_one_or_zero():
    _, cell = one_cell([0, 0, 0, 0], 4, length=0)
    assert (cell.low, cell.high, cell.rules) == (0, 4, {"recurrent-no-steps"})


def test_weights_of_the_wrong_shape_are_invalid():
    assert ask("GRU", f32([[1]]), f32([[1]]), f32([[1]])).status == "invalid"
