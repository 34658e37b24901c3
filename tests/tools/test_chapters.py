from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel

import scrubjay
from scrubjay import Settings
from scrubjay.algorithms.centrality import covering
from scrubjay.algorithms.partition import partition, scatter
from scrubjay.api.reading import opened
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Asked
from scrubjay.records import Span
from scrubjay.strategies.case import Case
from scrubjay.strategies.small.summary import summary as summarized
from tests.footage import sign, talk

SUBJECTS = [
    ["Bread dough needs flour, water, yeast and salt.", "Knead the dough until it is smooth.",
     "Let the dough rise in a warm kitchen.", "Bake the bread in a hot oven.",
     "A good loaf has a crisp crust.", "Cool the bread before you slice it."],
    ["The planets orbit around the sun.", "Jupiter is the largest planet.",
     "Saturn is a planet with bright rings.", "A telescope shows the moons of Jupiter.",
     "Mars is a cold and dusty planet.", "Comets come from the edge of the solar system."],
]  # fmt: skip


@given(st.integers(0, 10_000), st.integers(1, 7), st.floats(0.1, 5))
def test_no_partition_is_cheaper_than_the_one_found(seed, count, penalty):
    rng = np.random.default_rng(seed)
    items, weights = rng.normal(size=(count, 3)), rng.uniform(0.5, 3, count)

    def cost(starts):
        parts = [slice(*edges) for edges in pairwise([*starts, count])]
        spreads = [(items[p] - np.average(items[p], 0, weights[p])) ** 2 for p in parts]
        return sum(
            weights[p] @ s.sum(axis=1) + penalty for p, s in zip(parts, spreads, strict=True)
        )

    every = [(0, *cuts) for n in range(count) for cuts in combinations(range(1, count), n)]
    found = partition(scatter(items * weights[:, None], weights), penalty)
    assert cost(found) == pytest.approx(min(map(cost, every)))


@given(st.lists(st.lists(st.sampled_from("abcdefgh"), unique=True), max_size=9), st.integers(0, 12))
def test_the_texts_chosen_fit_the_budget_and_none_repeats_another(texts, budget):
    lengths = [len(text) + 1 for text in texts]
    chosen = covering(texts, [1.0] * len(texts), lengths, [0] * len(texts), budget)
    assert sum(lengths[i] for i in chosen) <= budget
    assert len({frozenset(texts[i]) for i in chosen}) == len(chosen)


def test_chapters_follow_the_scenes_and_use_the_videos_own_words(demo):
    summary = scrubjay.summarize(demo)
    starts = [round(chapter.start_s) for chapter in summary.chapters]
    assert {0, 5, 11, 17, 25, 38} <= set(starts) <= {0, 5, 11, 17, 25, 31, 32, 38}
    assert all(a.end_s == b.start_s for a, b in pairwise(summary.chapters))
    assert [summary.chapters[i].title for i in (0, 3)] == ["Harbour Museum", "Repairs"]
    assert "Our new gallery opens in Copenhagen next April." in summary.text
    whole = scrubjay.ask(demo, "What is this video about?")
    assert (whole.text, whole.citations[0].track) == (summary.text, "chapters")
    options = ["a cookery lesson", "news from a museum", "a football match"]
    assert scrubjay.ask(demo, "What is the main topic of the video?", options).choice == "B"


def test_a_talk_with_one_picture_is_cut_where_its_subject_changes(tmp_path):
    video = talk(tmp_path / "v.mp4", [(36, sign(""))], SUBJECTS[0] + SUBJECTS[1])
    chapters = scrubjay.summarize(video).chapters
    assert [round(chapter.start_s) for chapter in chapters] == [0, 18]
    assert "dough" in chapters[0].title.lower() and "planet" in chapters[1].title.lower()
    assert all(len(chapter.title.split()) <= 7 for chapter in chapters)

    writer = FakeListChatModel(
        responses=["Title: Baking\nHow to bake.", "Space\nThe planets.", "Two lessons."]
    )
    written = scrubjay.summarize(video, settings=Settings(text_model=writer))
    assert ([c.title for c in written.chapters], written.text) == (
        ["Baking", "Space"],
        "Two lessons.",
    )


def test_chapters_under_one_heading_get_titles_of_their_own(tmp_path):
    video = talk(tmp_path / "v.mp4", [(36, sign("Evening Class"))], SUBJECTS[0] + SUBJECTS[1])
    first, second = scrubjay.summarize(video).chapters
    assert first.title == "Evening Class" and "planet" in second.title.lower()


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    """Two people, with 130 words on bread and then 110 on planets."""
    video = tmp_path_factory.mktemp("meeting") / "v.mp4"
    lines = ["Um, in this meeting we will discuss baking and astronomy."]
    lines += [f"Uh, {line}" for subject in SUBJECTS for line in subject * 3]
    talk(video, [(3 * len(lines), sign(""))])
    cues = (
        f"00:{i // 20:02}:{3 * i % 60:02}.200 --> 00:{i // 20:02}:{3 * i % 60 + 2:02}.800\n"
        f"<v {'Ada' if i < 19 else 'Ben'}>{line}\n\n"
        for i, line in enumerate(lines)
    )
    video.with_suffix(".vtt").write_text("WEBVTT\n\n" + "".join(cues))
    return video


WORDS_ONLY = ["frames"]


def test_a_summary_opens_with_the_subject_and_covers_each_chapter_without_fillers(meeting):
    text = scrubjay.summarize(meeting, settings=Settings(without=WORDS_ONLY)).text
    assert text.startswith("Ada: “In this meeting we will discuss baking and astronomy.”")
    assert "dough" in text and "Ben: “" in text and "Uh" not in text
    assert len(text.split()) <= 110


def said(meeting, start_s, end_s, now_s=111.0):
    models = Models(Settings(without=WORDS_ONLY))
    with (
        opened(meeting, models.settings) as (index, _),
        index.view(models.embed_text, now_s) as view,
    ):
        asked = Asked(
            video=str(meeting),
            key=index.key,
            question="What is said?",
            options=[],
            live=False,
            now_s=now_s,
        )
        plan = Plan(goal="scene", operation="narrate", source="words")
        return summarized(
            Case(asked, plan, Span(start_s, end_s), [], None, view, models, Method(), True, print)
        )


def test_a_short_period_is_quoted_whole_and_a_long_one_is_summarized_with_a_note(meeting):
    short = said(meeting, 3, 9)
    assert short.text == f"Ada: “Uh, {SUBJECTS[0][0]} Uh, {SUBJECTS[0][1]}”" and not short.notes
    long = said(meeting, 57, 111)
    assert "planet" in long.text and "dough" not in long.text
    assert long.notes[0].startswith("This is a summary of the 141 words that are said from 0:57")


def test_a_stored_summary_tells_an_earlier_question_nothing_later(meeting):
    assert "planet" in said(meeting, 0, 111).text
    assert "planet" not in said(meeting, 0, 111, now_s=57.0).text
