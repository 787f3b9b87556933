import numpy as np
import pytest
from asking import ask
from building import f32, i64


def texts(*values):
    return np.array(values, object)


def test_concat_broadcasts():
    answer = ask("StringConcat", texts(["a"], [""]), texts("é", ""))
    assert answer.accepts(texts(["aé", "a"], ["é", ""]))


def test_an_empty_string_splits_into_one_part_or_none():
    answer = ask("StringSplit", texts("a--b--c--", ""), delimiter="--", maxsplit=2, outputs=2)
    parts, counts = answer.outputs
    assert parts.nominal.tolist() == [["a", "b", "c--"], ["", "", ""]]
    assert (counts.low.tolist(), counts.high.tolist()) == ([3, 0], [3, 1])


def test_only_the_space_is_surely_whitespace():
    assert ask("StringSplit", texts("a\u2003b"), outputs=2).y.doubt == "string-whitespace"
    y = ask("StringSplit", texts(" é  b c", "a b "), maxsplit=1, outputs=2).y
    assert y.nominal.tolist() == [["é", "b c"], ["a", "b "]]
    assert y.open.tolist() == [[False, False], [False, True]]


def test_case_is_defined_for_ascii_alone():
    words = texts("The", "cat", "straße")
    y = ask("StringNormalizer", words, stopwords=["tHE"], case_change_action="UPPER").y
    assert y.nominal[0] == "CAT"
    assert y.open.tolist() == [False, True]


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        (r"\d\w\s?", ["1a", "1_\n"], ["٣a", "1é", "1a\v"]),
        (r"[^\W\d]+|[[:^alpha:]]", ["ab", "é", "1"], ["a1", "aé"]),
        (r"a|ab$|.\b.", ["a", "ab", "aé", "\ra"], ["ab\n", "cd", "\na"]),
        (r"(?i)a{,2}\Q+", ["A{,2}+"], ["a", "aa+"]),
    ],
)
def test_patterns_mean_what_they_do_in_re2(pattern, matching, others):
    y = ask("RegexFullMatch", texts(*matching, *others), pattern=pattern).y
    assert y.nominal.tolist() == [True] * len(matching) + [False] * len(others)


@pytest.mark.parametrize("pattern", [r"(a)\1", "(?=a)a", "a*+", "a)(b"])
def test_patterns_that_re2_lacks_are_invalid(pattern):
    assert ask("RegexFullMatch", texts("a"), pattern=pattern).status == "invalid"


def test_a_match_that_backtracks_without_end_is_cut_off():
    assert ask("RegexFullMatch", texts("a" * 60 + "!"), pattern="(a|aa)+").status == "beyond"


def test_weights_follow_the_pool_and_skips_count_single_tokens_once():
    answer = ask(
        "TfIdfVectorizer",
        i64([7, 7, 8], [8, 7, 0]),
        mode="TFIDF",
        min_gram_length=1,
        max_gram_length=2,
        max_skip_count=2**62,
        pool_int64s=[7, 7, 8],
        ngram_counts=[0, 1],
        ngram_indexes=[2, 0],
        weights=[10.0, 100.0],
    )
    assert answer.accepts(f32([200, 0, 20], [0, 0, 10]))
