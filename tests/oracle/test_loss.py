from asking import ask
from building import f32, i64

LOG_PROBABILITIES = f32([-1, -2], [-3, -4])


def test_a_mean_may_or_may_not_count_ignored_samples():
    y = ask("NegativeLogLikelihoodLoss", LOG_PROBABILITIES, i64(1, -5), ignore_index=-5).y
    assert [bool(y.holds(mean)) for mean in (0.9, 1, 2, 2.1)] == [False, True, True, False]


def test_a_label_out_of_range_opens_only_its_own_loss():
    answer = ask("SoftmaxCrossEntropyLoss", LOG_PROBABILITIES, i64(-1, 0), reduction="none")
    assert answer.y.open.tolist() == [True, False]
    assert answer.excuse == "index-out-of-range"


def test_cross_entropy_of_no_samples_may_be_refused():
    answer = ask("SoftmaxCrossEntropyLoss", LOG_PROBABILITIES[:0], i64(), reduction="sum")
    assert answer.y.holds(0)
    assert answer.excuse == "empty-in-function-body"
