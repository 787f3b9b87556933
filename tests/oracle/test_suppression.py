from asking import ask
from building import f32, i64

# The second box is half of the first, and the third lies apart.
BOXES = f32([[0, 0, 2, 3], [1, 3, 0, 0], [5, 5, 6, 6]])


def select(scores, most, overlap, least=None):
    least = None if least is None else f32(least)
    return ask("NonMaxSuppression", BOXES, f32([scores]), i64(most), f32(overlap), least).y


def test_a_box_stays_when_its_overlap_equals_the_threshold():
    for overlap, kept in ((0.5, [2, 0, 1]), (0.49, [2, 0])):
        y = select([2, 1, 3], 9, overlap)
        assert y.doubt is None
        assert y.nominal[:, 2].tolist() == kept


def test_equal_scores_matter_only_if_one_of_them_is_chosen():
    assert select([1, 1, 3], 1, 0.5).doubt is None
    assert select([1, 1, 3], 2, 0.5).doubt == "suppression-equal-scores"


def test_a_score_at_its_threshold_matters_only_if_the_box_could_be_chosen():
    assert select([2, 1, 3], 9, 0.1, least=1).doubt is None
    assert select([2, 1, 3], 9, 0.9, least=1).doubt == "suppression-score-at-threshold"
