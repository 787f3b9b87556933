import numpy as np
from asking import ask
from building import f32


def test_uniform_values_are_judged_by_type_shape_and_range():
    answer = ask("RandomUniformLike", np.zeros(2, np.int32), dtype=1, low=2.0, high=3.0)
    assert answer.y.open.all()
    assert answer.accepts(f32(2, 3))
    assert not answer.accepts(f32(2, 3.001))
    assert not answer.accepts(f32(2, np.nan))


def test_normal_values_stay_within_ten_deviations():
    y = ask("RandomNormal", shape=[4], mean=100.0, scale=2.0).y
    assert y.holds([79, 81, 119, 121]).tolist() == [False, True, True, False]


def test_multinomial_never_draws_an_impossible_class_at_either_end():
    y = ask("Multinomial", f32([-np.inf, 0, 1, -np.inf], [5, -np.inf, -np.inf, -np.inf])).y
    assert (y.type, y.low.tolist(), y.high.tolist()) == ("int32", [[1], [0]], [[2], [0]])


def test_bernoulli_gives_zero_or_one_whatever_the_probability():
    answer = ask("Bernoulli", f32(0, 1))
    assert answer.accepts(f32(1, 0))
    assert not answer.accepts(f32(0.5, 0))


def test_dropout_scales_or_drops_only_in_training():
    x, ratio = f32(1, -2), np.float32(0.75)
    y = ask("Dropout", x, ratio, np.True_).y
    assert (y.low.tolist(), y.high.tolist()) == ([0, -8], [4, 0])
    y, mask = ask("Dropout", x, ratio, np.False_, outputs=2).outputs
    assert y.low.tolist() == y.high.tolist() == [1, -2]
    assert mask.low.all()
    assert ask("Dropout", x, opset=10, outputs=2).outputs[1].open.all()
