from hypothesis import given
from hypothesis import strategies as st

from scrubjay.records import Span
from scrubjay.tools.asr.sentences import WINDOW_S, pack, sentences, spread


@given(st.lists(st.floats(0.2, WINDOW_S), max_size=40))
def test_packing_keeps_all_voice_in_order_within_whispers_window(lengths_s):
    voice = [Span(100 * i, 100 * i + length_s) for i, length_s in enumerate(lengths_s)]
    windows = pack(voice)
    assert [span for window in windows for span in window] == voice
    assert all(sum(end - start for start, end in window) <= 30 for window in windows)


@given(st.lists(st.sampled_from(["so", "well,", "end.", "Dr.", "why?"]), min_size=1, max_size=200))
def test_sentences_lose_no_word_and_fit_a_citation(words):
    records = list(sentences(spread(" ".join(words), Span(0, len(words) / 2))))
    assert " ".join(record.text for record in records).split() == words
    assert all(record.end_s - record.start_s < 30 for record in records)


def test_a_title_or_a_decimal_point_ends_no_sentence():
    records = sentences(spread("Dr. Ng paid 3.50 today. Why?", Span(0, 5)), "Ada")
    assert [record.text for record in records] == ["Ada: Dr. Ng paid 3.50 today.", "Ada: Why?"]
