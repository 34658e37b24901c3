"""The graph among LangGraph's own features."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

import scrubjay
from scrubjay import Answer, Evidence, Tool, build_graph
from scrubjay.errors import InputError
from scrubjay.graph import decompose

THREAD = {"configurable": {"thread_id": "1"}}
GALLERY, SHOP = "Where does the new gallery open?", "Who will run the gift shop?"


class Caretaker(Tool):
    name = "caretaker"

    def gather(self, inquiry):
        yield Evidence(start_s=1, end_s=2, text=interrupt("What should I say?"))


def test_a_tool_can_pause_the_run_and_be_resumed(demo):
    graph, question = (
        build_graph(tools=[Caretaker], checkpointer=InMemorySaver()),
        "Who has the key?",
    )
    paused = graph.invoke({"video": demo, "question": question}, THREAD)
    assert paused["__interrupt__"][0].value == "What should I say?"
    answer = graph.invoke(Command(resume="Olga has the key."), THREAD)["answer"]
    assert (answer.text, answer.citations[0].track, answer.notes) == ("Olga", "caretaker", [])
    with pytest.raises(InputError, match="checkpointer"):
        scrubjay.ask(demo, question, tools=[Caretaker])


def test_under_a_parent_a_new_message_beats_the_old_question(graph, demo, caplog):
    class Parent(MessagesState):
        video: str
        question: str
        options: list[str]
        answer: Answer

    parent = StateGraph(Parent).add_node("ask", graph).add_edge(START, "ask")
    parent = parent.compile(InMemorySaver())
    first = {"video": demo, "question": GALLERY, "options": ["Oslo", "Copenhagen"]}
    assert parent.invoke(first, THREAD)["answer"].choice == "B"
    state = parent.invoke({"messages": [("human", SHOP)]}, THREAD)
    assert (state["answer"].text, len(state["messages"])) == ("Patricia", 4)
    assert parent.get_state(THREAD).values["answer"] == state["answer"]
    assert not caplog.records


def test_a_question_asked_again_after_a_mistake_is_the_one_answered(demo):
    graph = build_graph(checkpointer=InMemorySaver())
    graph.invoke({"video": demo, "question": GALLERY}, THREAD)
    with pytest.raises(InputError):
        graph.invoke({"question": "What is shown at 5:00?"}, THREAD)
    assert graph.invoke({"question": GALLERY}, THREAD)["answer"].text == "Copenhagen"


def test_even_a_strict_serializer_loads_our_types(graph):
    """This fails if LangGraph moves the private list that they are added to."""
    strict, answer = JsonPlusSerializer(allowed_msgpack_modules=None), Answer(text="x", found=True)
    assert strict.loads_typed(strict.dumps_typed(answer)) == answer


def test_a_question_of_many_videos_is_planned_once(shelf, monkeypatch):
    plans, plan = [], decompose.plan_question
    monkeypatch.setattr(
        decompose, "plan_question", lambda *a, **k: plans.append(a) or plan(*a, **k)
    )
    answer = scrubjay.ask(
        shelf.folder, "How many times does a cat appear?", settings=shelf.settings
    )
    assert (len({citation.video for citation in answer.citations}), len(plans)) == (2, 1)
