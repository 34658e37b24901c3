from itertools import compress

from hypothesis import given
from hypothesis import strategies as st

from scrubjay.index.text_search import Texts, query_words, stem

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


def test_numbers_match_as_words_or_as_digits():
    texts = Texts(["locker 47", "forty seven days", "15 000 seats", "fifteen thousand", "the one"])

    def matched(query):
        return [texts.having(word).nonzero()[0].tolist() for word in query_words(query)]

    assert matched("forty-seven") == matched("47") == [[0, 1]]
    assert matched("15,000") == matched("fifteen thousand") == [[2, 3]]
    assert matched("1") == [[]]


def test_a_slip_of_the_hand_is_forgiven_only_in_a_long_word_that_no_text_has():
    texts = Texts(["the harbour version", "a coat"])
    assert [texts.respelled(word) for word in ("verison", "harbor", "cost")] == [
        "version",
        "harbour",
        "cost",
    ]
