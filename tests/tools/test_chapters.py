from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel

import scrubjay
from scrubjay import Settings
from scrubjay.algorithms.partition import partition, scatter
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
    for chapter, lines in zip(chapters, SUBJECTS, strict=True):
        assert f"{chapter.title}." in lines

    writer = FakeListChatModel(
        responses=["Title: Baking\nHow to bake.", "Space\nThe planets.", "Two lessons."]
    )
    written = scrubjay.summarize(video, settings=Settings(text_model=writer))
    assert ([c.title for c in written.chapters], written.text) == (
        ["Baking", "Space"],
        "Two lessons.",
    )


def test_a_list_is_read_from_the_whole_transcript(tmp_path):
    cities = ["Lisbon", "Nairobi", "Osaka", "Quito", "Krakow", "Denver", "Perth", "Glasgow"]
    lines = [
        line
        for city, other in zip(cities, SUBJECTS[0] + SUBJECTS[1], strict=False)
        for line in (f"After that we flew to {city}.", other)
    ]
    answer = scrubjay.ask(
        talk(tmp_path / "v.mp4", [(48, sign(""))], lines), "List all the cities mentioned"
    )
    assert answer.text.split("; ") == cities
    assert [round(citation.start_s) for citation in answer.citations] == list(range(0, 48, 6))


def test_a_list_is_read_from_the_screen_too(demo):
    assert scrubjay.ask(demo, "What are all the fault codes?").text == "K7315; K2208"


def test_a_capable_model_lists_part_by_part_and_an_item_that_it_invents_is_dropped(demo):
    writer = FakeListChatModel(responses=["- Copenhagen\n- Atlantis\nNOT FOUND"])
    settings = Settings(text_model=writer, planner="rules")
    answer = scrubjay.ask(demo, "List all the cities mentioned", settings=settings)
    assert (answer.text, int(answer.citations[0].start_s)) == ("Copenhagen", 5)
