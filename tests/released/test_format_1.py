"""What release 0.1.0 stored opens whole. `make.py` wrote these stores with that release."""

import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

import scrubjay
from scrubjay import Answer, Evidence, Plan, Settings
from scrubjay.question import Asked, Turn
from scrubjay.scale.archive import Archive
from tests.footage import spans


@pytest.fixture
def stores(tmp_path, home, monkeypatch):
    shutil.unpack_archive(
        Path(__file__).with_name("format-1") / "stores.tar.xz", tmp_path, filter="data"
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_an_index_is_used_as_it_is(stores):
    assert scrubjay.index_video("tour.mp4").worked == []
    assert spans(scrubjay.export("tour.mp4", "text")) == [(0, 2, "Room K14"), (2, 5, "Room B27")]
    assert scrubjay.search("B27", by="words")[0].start_s == 2
    assert scrubjay.ask("tour.mp4", "Who will run the gift shop?").text == "Patricia"


def test_an_archive_of_it_is_used_as_it_is(stores, home):
    [index] = [
        path for path in home.glob("videos/*/index.sqlite") if "stream" not in path.parent.name
    ]
    published = stores / "archive" / index.parent.name
    published.mkdir(parents=True)
    shutil.copy(index, published)
    assert Archive(str(stores / "archive")).keys() == [index.parent.name]
    settings = Settings(home=stores / "elsewhere", archive=stores / "archive")
    assert scrubjay.index_video("tour.mp4", settings=settings).worked == []


def test_a_stream_keeps_its_records_and_recording_and_carries_on(stores):
    assert scrubjay.ask("porch", "What was the parcel code?").text == "P771"
    assert scrubjay.clip([(0, 2)], "clip.mp4", video="porch").stat().st_size > 1000
    with scrubjay.watch(name="porch", realtime=False, settings=Settings(without=["captioner"])):
        pass
    assert spans(scrubjay.export("porch", "text")) == [(0, 2, "Parcel code P771")]


def test_a_thread_loads_with_its_types_and_takes_a_follow_up(stores, caplog):
    thread = {"configurable": {"thread_id": "1"}}
    with SqliteSaver.from_conn_string("threads.sqlite") as saver:
        graph = scrubjay.build_graph(checkpointer=saver)
        state = graph.get_state(thread).values
        kinds = [type(state[name]) for name in ("answer", "plan", "asked", "turn")]
        assert (kinds, type(state["evidence"][0])) == ([Answer, Plan, Asked, Turn], Evidence)
        assert (state["answer"].text, state["answer"].found) == ("Patricia", True)
        assert len(list(graph.get_state_history(thread))) > 5
        following = graph.invoke({"question": "What was on screen then?"}, thread)
    assert len(following["messages"]) == 4
    assert following["answer"].citations[0].start_s < 5
    assert not caplog.records
