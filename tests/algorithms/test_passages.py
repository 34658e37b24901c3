import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.algorithms.passages import BREAK_S, Passages, bm25, surroundings

SENTENCES = st.lists(st.tuples(st.integers(1, 90), st.sampled_from([0.0, 1.0, 30.0])), min_size=1)


@given(SENTENCES)
def test_passages_cover_every_sentence_and_span_no_long_silence(sentences):
    lengths, pauses_s = map(np.array, zip(*sentences, strict=True))
    passages = Passages.cut(lengths, pauses_s)
    runs = [range(start, end) for start, end in zip(*passages, strict=True)]
    assert {i for run in runs for i in run} == set(range(len(lengths)))
    assert all(run and pauses_s[run[1:]].max(initial=0) <= BREAK_S for run in map(list, runs))
    assert passages.sums(lengths).tolist() == [sum(lengths[i] for i in run) for run in runs]
    kept = [i for number in passages.apart(np.arange(len(runs))) for i in runs[number]]
    assert len(kept) == len(set(kept))


def test_a_rare_word_counts_for_more_than_a_common_one():
    lengths = np.full(4, 60.0)
    rare, common = (bm25(np.array(counts, float), lengths) for counts in ([1, 0, 0, 0], [1] * 4))
    assert rare[0] > common[0] > rare[1] == 0


def test_what_follows_a_mention_gains_more_than_what_precedes_it():
    near = surroundings(np.eye(9)[4])
    assert near[6] > near[2] > near[0]
