from itertools import compress

from hypothesis import given
from hypothesis import strategies as st

from scrubjay.index.text_search import Texts, stem

WORDS = [
    "city",
    "cities",
    "cats",
    "category",
    "opened",
    "e4021",
    "e40210",
    "hope",
    "hoping",
    "happy",
    "happiness",
]


def test_a_word_matches_its_inflections_and_a_code_only_itself():
    def matched(word):
        return list(compress(WORDS, Texts(WORDS).having(word)))

    assert matched("cities") == matched("city") == ["city", "cities"]
    assert [matched(word) for word in ("cat", "opening", "e4021")] == [
        ["cats"],
        ["opened"],
        ["e4021"],
    ]


@given(st.lists(st.lists(st.sampled_from(WORDS))), st.sampled_from(WORDS))
def test_the_fast_match_is_that_of_stemming_every_term(texts, word):
    plain = [stem(word) in map(stem, text) for text in texts]
    assert Texts([" ".join(text) for text in texts]).having(word).tolist() == plain
