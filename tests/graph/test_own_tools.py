import json
import re
import runpy

import pytest

import scrubjay
from scrubjay import Evidence, Record, Settings, Tool, build_graph
from scrubjay.errors import InputError
from tests.footage import ROOT, command


@pytest.fixture
def tutorial(tmp_path):
    """The tutorial's own code blocks, as files."""
    blocks = re.findall(
        r"```(?:python|toml)\n(.*?)```", (ROOT / "docs" / "tools.md").read_text(), re.DOTALL
    )
    for name, block in zip(("darkness.py", "use.py", "scrubjay.toml"), blocks, strict=True):
        (tmp_path / name).write_text(block)
    return tmp_path


def test_the_tutorial_runs_as_written_and_redoes_nothing_else(demo, tutorial, monkeypatch, capsys):
    settings = Settings(settings=tutorial / "scrubjay.toml")
    assert scrubjay.index_video(demo, settings=settings).worked == ["darkness"]
    monkeypatch.syspath_prepend(tutorial)
    monkeypatch.chdir(ROOT)
    names = runpy.run_path(str(tutorial / "use.py"))
    assert capsys.readouterr().out == "At 0:31 darkness\n"
    assert "darkness" in names["graph"].get_graph().nodes

    result = command(
        "ask", demo, "When is the picture dark?", "--json", "--settings", tutorial / "scrubjay.toml"
    )
    assert json.loads(result.stdout)["citations"][0]["track"] == "darkness"


def test_a_tool_can_replace_the_ranker(demo):
    class Stubborn(Tool):
        name = "ranker"

        def gather(self, inquiry):
            yield Evidence(start_s=13, end_s=14, frame_s=13, score=0.9)
            yield Evidence(start_s=34, end_s=35, frame_s=34, score=0.1)

    answer = scrubjay.ask(
        demo, "What stands on the launch pad?", ["a rocket", "a cat"], tools=[Stubborn]
    )
    assert [citation.frame_s for citation in answer.citations if citation.frame_s] == [13]


def test_a_tool_after_detect_gets_its_boxes_and_is_cited(demo):
    class Stock(Tool):
        name = "stock"
        after = ("detect", "asr")

        def gather(self, inquiry):
            for seen in inquiry.upstream["detect"]:
                text = f"There are {11 * len(seen.boxes)} {seen.boxes[0].label}s in stock."
                yield Evidence(start_s=seen.start_s, end_s=seen.end_s, text=text)

    answer = scrubjay.ask(demo, "How many cups are in stock?", tools=[Stock])
    assert (answer.text, answer.citations[0].track) == ("11", "stock")


@pytest.mark.parametrize("stage", ["observe", "gather"])
def test_a_tool_that_fails_does_not_pass_for_the_video_not_saying(demo, stage):
    def fail(self, _):
        raise RuntimeError("the badge reader is offline")

    graph = build_graph(tools=[type("Badges", (Tool,), {"name": "badges", stage: fail})])
    answer = graph.invoke({"video": demo, "question": "Why was the badge refused?"})["answer"]
    assert (answer.found, answer.text) == (
        False,
        "No answer was found, but badges could not be consulted.",
    )
    assert "the badge reader is offline" in answer.notes[0]
    assert (
        graph.invoke({"video": demo, "question": "Who will run the gift shop?"})["answer"].text
        == "Patricia"
    )


def test_a_tool_that_is_switched_off_has_no_node_and_gives_no_evidence(demo):
    graph = build_graph(Settings(without=["asr", "ranker"]))
    assert not {"asr", "ranker"} & set(graph.get_graph().nodes)
    assert not graph.invoke({"video": demo, "question": "Why is the roof garden closed?"})[
        "answer"
    ].found


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"name": "fuse"}, "other than"),
        ({"after": ["detcet"]}, "Did you mean 'detect'"),
        ({"name": "ranker", "after": ["windows"]}, "wait for each other"),
        ({"track": "speech", "observe": lambda *_: [Record(0)]}, "both write 'speech'"),
    ],
)
def test_a_tool_that_cannot_be_wired_says_why(members, message):
    with pytest.raises(InputError, match=message):
        build_graph(
            tools=[type("Mine", (Tool,), {"name": "mine", "gather": lambda *_: []} | members)]
        )
