import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.errors import StoreError
from scrubjay.index.cache import Cache
from scrubjay.index.store import Store
from scrubjay.index.view import View
from scrubjay.records import Record, Span
from scrubjay.tools.asr.sentences import sentences, spread

SAID = [
    "The printer stopped with error E4021.",
    "The scanner stopped with error E4012.",
    "We have leased a building in Porto.",
    "新的办公室明年开业。",
]


@pytest.fixture(scope="module")
def view_at(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("view")
    with Store(folder / "index.sqlite", create=True) as store:
        speech = [
            r for i, t in enumerate(SAID) for r in sentences(spread(t, Span(10 * i, 10 * i + 6)))
        ]
        screens = [Record(0, text="A"), Record(5, text="A"), Record(9, text="B"), Record(12)]
        for track, records in (("speech", speech), ("text", screens)):
            store.start_track(track, {}, "")
            store.append(track, records, models.embed_text, until_s=40, complete=True)
        yield lambda now_s: View(store, now_s, models.embed_text, Cache(folder, enabled=True))


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ("E4012", 1),
        ("e4021", 0),
        ("Which city is the rented office in?", 2),
        ("办公室", 3),
        ("printers stopping", 0),
    ],
)
def test_search_matches_codes_paraphrases_and_inflections(view_at, query, index):
    assert view_at(40).search("speech", query)[0].record.text == SAID[index]


@given(st.text("\"*^():-+ NEARORND{}'\\\0", max_size=20))
def test_operators_in_a_query_stay_text(view_at, noise):
    hits = view_at(40).search("speech", f"{noise} E4021 {noise}")
    assert [hit.record.text for hit in hits if hit.overlap == max(h.overlap for h in hits)] == SAID[
        :1
    ]


def test_repeated_text_is_one_span_and_an_empty_record_ends_it(view_at):
    assert [(*r.span, r.text) for r in view_at(40).records("text")] == [(0, 9, "A"), (9, 12, "B")]


def test_what_is_still_on_screen_is_visible_and_clipped(view_at):
    assert [(*r.span, r.text) for r in view_at(7).records("text")] == [(0, 7, "A")]


def test_a_sentence_that_runs_past_now_is_found_only_by_the_words_said(view_at):
    view = view_at(24.5)
    assert view.records("speech")[-1].text == "We have leased a building"
    hit = next(hit for hit in view.search("speech", "Porto") if hit.record.start_s == 20)
    whole = view_at(40).search("speech", "Porto")[0]
    assert (hit.overlap, whole.overlap) == (0, pytest.approx(1))
    assert hit.similarity < whole.similarity - 0.2


def test_an_index_from_a_newer_format_is_left_alone(tmp_path):
    with Store(tmp_path / "index.sqlite", create=True) as store:
        store.rows("PRAGMA user_version = 99")
    before = (tmp_path / "index.sqlite").read_bytes()
    with pytest.raises(StoreError, match="format 99, from a newer Scrubjay"):
        Store(tmp_path / "index.sqlite")
    assert (tmp_path / "index.sqlite").read_bytes() == before


def test_a_failed_write_leaves_neither_records_nor_watermark(tmp_path):
    with Store(tmp_path / "index.sqlite", create=True) as store:
        store.start_track("t", {}, "")
        records = [Record(0, 1, vector=np.ones(2)), Record(1, 2, data={"bad": object()})]
        with pytest.raises(AttributeError):
            store.append("t", records, np.array, until_s=2)
        assert (store.records("t"), store.tracks()["t"].until_s) == ([], 0)
