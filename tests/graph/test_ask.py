import asyncio
import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from PIL import Image

import scrubjay
from scrubjay import Settings, build_graph
from scrubjay.errors import InputError, MediaError, ScrubjayError
from tests.footage import photo, sign, soundtrack, write

GALLERY = "Where does the new gallery open?"
SUIT = "What colour is the astronaut's suit?"


def ask(graph, video, question, **more):
    return graph.invoke({"video": str(video), "question": question, **more})["answer"]


def test_an_answer_cites_the_sentence_that_holds_it(demo):
    answer = scrubjay.ask(demo, GALLERY)
    citation = answer.citations[0]
    assert (answer.text, answer.found, answer.choice) == ("Copenhagen", True, None)
    assert (citation.video, citation.track) == (demo, "speech")
    assert 5 < citation.start_s < citation.end_s < 11


def test_an_open_question_on_what_is_seen_links_to_its_frame(graph, demo):
    answer = ask(graph, demo, SUIT)
    assert "orange" in answer.text.lower()
    assert 5 <= answer.citations[0].frame_s < 11
    assert Image.open(urlsplit(answer.citations[0].frame_uri).path).size == (854, 480)


@pytest.mark.parametrize(
    "question",
    [
        "What colour is the tractor?",
        "Why was the concert cancelled?",
        "What colour is the tractor at 0:14?",
    ],
)
def test_what_the_video_does_not_say_is_declined(graph, demo, question):
    answer = ask(graph, demo, question)
    assert (answer.found, answer.text, answer.citations) == (False, "The video does not say.", [])


def test_a_near_miss_is_unsure_and_shows_what_was_close(graph, demo):
    answer = ask(graph, demo, "What is the fault code of the boiler?")
    assert (answer.found, answer.status) == (False, "unsure")
    assert "Fault code" in answer.citations[0].text
    assert not re.search(r"K\d", answer.text)


def test_with_options_there_is_always_a_choice_and_it_may_be_to_decline(graph, demo):
    question = "Why was the concert cancelled?"
    assert ask(graph, demo, question, options=["rain", "illness"]).choice in ("A", "B")
    assert ask(graph, demo, question, options=["rain", "Unable to answer", "illness"]).choice == "B"


@pytest.mark.parametrize(
    ("question", "expected", "within_s"),
    [
        ("What is said after she mentions Copenhagen?", "Patricia", (11, 17)),
        ("When does the rocket appear?", "At 0:32", (32, 38)),
        ("What is shown right before the cat?", "astronaut|space", (5, 11)),
        ("What time do the doors open?", "9:30", (0, 5)),
        ("What happens at 9:30 according to the first slide?", "open", (0, 5)),
        ("Which comes first, the rocket or the cat?", "^the cat$", (11, 17)),
    ],
)
def test_times_are_located(graph, demo, question, expected, within_s):
    answer = ask(graph, demo, question)
    assert re.search(expected, answer.text)
    assert within_s[0] <= answer.citations[0].start_s < within_s[1]


def test_a_question_on_the_whole_video_gets_coverage(graph, demo):
    state = graph.invoke({"video": demo, "question": "What is this video about?"})
    scenes = {
        sum(e.frame_s >= edge for edge in (5, 11, 17, 25, 31, 38))
        for e in state["evidence"]
        if e.frame_uri
    }
    assert len(scenes) >= 5


def test_detection_gives_a_scene_graph_when_the_plan_asks(graph, demo):
    state = graph.invoke(
        {"video": demo, "question": "How many cups are on the table?", "options": ["3", "1"]}
    )
    detected = next(item for item in state["evidence"] if item.track == "objects")
    assert (detected.text, detected.boxes[0].label, state["answer"].choice) == (
        "Number of cup: 1.",
        "cup",
        "B",
    )


def test_the_vision_model_can_score_a_shortlist_and_is_not_asked_twice(demo, models, monkeypatch):
    graph = build_graph(Settings(switches={"scorer": "vlm", "shortlist": 2, "second_look": False}))

    def ranked():
        updates = graph.stream({"video": demo, "question": SUIT, "options": ["orange", "blue"]})
        return next(u["ranker"]["found"]["ranker"] for u in updates if "ranker" in u)

    first = ranked()
    assert len(first) == 2
    assert all(
        1 < item.grades[axis] < 5 for item in first for axis in ("object", "action", "location")
    )
    monkeypatch.setattr(models.vision, "choose", None)
    assert ranked() == first


def test_every_node_shows_in_the_trace(graph, demo):
    nodes = [
        name for update in graph.stream({"video": demo, "question": GALLERY}) for name in update
    ]
    assert nodes[:4] == ["follow_up", "decompose", "ensure_index", "locate"]
    assert set(nodes[4:-2]) == {
        "chapters",
        "sightings",
        "asr",
        "ocr",
        "captioner",
        "ranker",
        "windows",
        "detect",
    }
    assert nodes[-2:] == ["fuse", "answer"]


def test_a_second_look_is_bounded_and_visible(graph, demo):
    updates = graph.stream(
        {"video": demo, "question": "How old is the cat?", "options": ["three", "four"]}
    )
    nodes = [name for update in updates for name in update]
    assert (nodes.count("look_again"), nodes.count("answer")) == (1, 2)


def test_the_graph_runs_asynchronously(graph, demo):
    assert (
        asyncio.run(graph.ainvoke({"video": demo, "question": GALLERY}))["answer"].text
        == "Copenhagen"
    )


def test_a_thread_keeps_its_video_and_nothing_else_of_the_last_question(demo, caplog):
    graph, thread = build_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    with caplog.at_level(logging.WARNING):
        first = graph.invoke(
            {"video": demo, "question": GALLERY, "options": ["Oslo", "Copenhagen"], "at": 12},
            thread,
        )
        second = graph.invoke({"messages": [("human", "Who will run the gift shop?")]}, thread)
    assert (first["answer"].choice, second["answer"].choice, second["answer"].text) == (
        "B",
        None,
        "Patricia",
    )
    assert (
        second["evidence"]
        == build_graph().invoke({"video": demo, "question": "Who will run the gift shop?"})[
            "evidence"
        ]
    )
    assert [message.type for message in second["messages"]] == ["human", "ai", "human", "ai"]
    assert graph.get_state(thread).values["answer"] == second["answer"]
    assert not caplog.records


def test_eight_threads_get_the_answers_that_one_does(graph, demo):
    questions = [
        GALLERY,
        SUIT,
        "Who will run the gift shop?",
        "What is the fault code of the goods lift?",
    ] * 2
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda question: ask(graph, demo, question), questions))
    assert together == [ask(graph, demo, question) for question in questions[:4]] * 2


def test_no_sound_or_no_picture_is_no_error(graph, tmp_path):
    mute = write(tmp_path / "mute.mp4", [(2, sign("Room 41 is the library"))])
    blind = write(tmp_path / "blind.m4a", sound=soundtrack(6, (0, "gallery")))
    assert "41" in ask(graph, mute, "Which room is the library?").text
    assert ask(graph, blind, GALLERY).text == "Copenhagen"
    assert not ask(graph, blind, SUIT).found


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("¿Dónde abre la nueva oficina?", 0),
        ("新仓库在哪个城市？", 1),
        ("Where is the new warehouse?", 1),
    ],
)
def test_evidence_that_the_reader_cannot_read_is_quoted(graph, tmp_path, question, line):
    lines = [
        "La nueva oficina abre en Valencia.",
        "新仓库建在成都。",
        "El almuerzo es a las dos.",
        "今天天气很好。",
    ]
    video = write(tmp_path / "v.mp4", [(40, photo("cat"))], rate=1)
    cues = (
        f"{i + 1}\n00:00:{i}1,000 --> 00:00:{i}4,000\n{text}\n\n" for i, text in enumerate(lines)
    )
    (tmp_path / "v.srt").write_text("".join(cues), encoding="utf-8")
    assert ask(graph, video, question).text == lines[line]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"question": "  ? "}, "question is empty"),
        ({"question": "Why? " * 1000}, "limit is 4000"),
        ({"at": "2:00"}, "2:00 is past the end"),
        ({"at": "later"}, "Cannot read 'later'"),
        ({"question": "What is shown at 5:00?"}, "about 5:00, but the video ends at 0:42"),
        ({"question": "Where is the cat at 5:00?"}, "about 5:00"),
        ({"options": ["one"]}, "2 to 26"),
        ({"options": ["x"] * 27}, "2 to 26"),
        ({"options": "ab"}, "as a list"),
        ({"video": ""}, "No video"),
    ],
)
def test_bad_input_names_its_cause(graph, demo, inputs, message):
    with pytest.raises(InputError, match=message):
        graph.invoke({"video": demo, "question": GALLERY} | inputs)


def test_a_bad_file_names_its_cause(graph, tmp_path):
    (tmp_path / "empty.mp4").touch()
    for name, cause in (("absent.mp4", "no file at"), ("empty.mp4", "0 bytes"), (".", "0 bytes")):
        with pytest.raises(ScrubjayError, match=cause):
            ask(graph, tmp_path / name, GALLERY)


def planned_by(**plan):
    return Settings(strategy="small", text_model=FakeListChatModel(responses=[json.dumps(plan)]))


def test_a_capable_model_plans_to_the_schema(demo):
    settings = planned_by(
        queries=["a launch pad"], source="seen", requests=[{"tool": "ranker", "request": "pad"}]
    )
    graph = build_graph(settings.but(vision_model=FakeListChatModel(responses=["A rocket."])))
    state = graph.invoke({"video": demo, "question": "What was that big thing?"})
    assert {item.track for item in state["evidence"]} == {"frames"}
    assert (state["answer"].text, state["answer"].citations[0].start_s) == ("A rocket", 32)


def test_a_plan_that_breaks_the_schema_falls_to_the_rules_and_says_so(demo):
    answer = scrubjay.ask(demo, GALLERY, settings=planned_by(urgency=7))
    assert answer.text == "Copenhagen"
    assert "no usable plan" in answer.notes[0]


@pytest.mark.parametrize(
    ("preset", "frames", "tracks"),
    [
        ("blind", 0, set()),
        ("uniform", 8, set()),
        ("uniform-transcript", 8, {"speech"}),
        ("last-frames", 4, set()),
        ("top-k", 3, {"speech", "text"}),
        ("video-rag", 32, {"speech", "text"}),
        ("qsvideo", 8, set()),
        ("streamrag", 4, {"caption"}),
    ],
)
def test_each_preset_gives_the_model_what_its_source_does(demo, preset, frames, tracks):
    model = FakeListChatModel(responses=["The museum has a cat."])
    settings = Settings(preset=preset, vision_model=model, planner="rules")
    state = build_graph(settings).invoke(
        {"video": demo, "question": "When is the museum's spring update?"}
    )
    assert sum(item.track == "frames" for item in state["evidence"]) == frames
    assert {item.track for item in state["evidence"]} - {"frames"} == tracks
    cited = {citation.track for citation in state["answer"].citations[:5]}
    assert cited >= tracks
    if preset == "top-k":
        assert "frames" in cited
        assert state["plan"].queries == ["When is the museum's spring update?"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many times did Ada win the regatta?", "four"),
        ("How many volunteers are there in total?", "ninety"),
        ("What is the overall budget?", "two million"),
        ("What is the strange noise caused by?", "pump"),
        ("When does the pool reopen, according to the video?", "March"),
        ("How many times is the pool mentioned?", "2"),
    ],
)
def test_a_question_that_only_sounds_like_a_tally_is_read_from_the_words(
    graph, tmp_path, question, expected
):
    lines = [
        "Ada won the regatta four times.",
        "We have ninety volunteers in total.",
        "The overall budget is two million.",
        "The strange noise comes from the pump.",
        "The pool reopens in March.",
        "Bring a towel to the pool.",
    ]
    video = write(tmp_path / "v.mp4", [(60, photo("galaxies"))], rate=1)
    cues = (f"00:{i}1.000 --> 00:{i}4.000\n{text}\n\n" for i, text in enumerate(lines))
    (tmp_path / "v.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    assert expected in ask(graph, video, question).text


def test_an_address_is_refused_without_repeating_its_password(graph):
    with pytest.raises(MediaError, match="scrubjay watch") as caught:
        ask(graph, "rtsp://admin:secret@127.0.0.1/yard", GALLERY)
    assert "secret" not in str(caught.value)
