import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.models.replies import label_in, without_thinking
from scrubjay.models.roles import Called
from scrubjay.strategies.agent.reading import steps_in, written_in

PIECES = [
    "[E1]",
    "[E9]",
    "[2]",
    " ",
    ".",
    "red",
    "{",
    '"action"',
    ":",
    "}",
    "NOT FOUND",
    "B.",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join), st.booleans())
def test_any_reply_can_be_read_and_cites_only_what_was_shown(reply, has_options):
    written = written_in(reply, ["red", "blue"] * has_options, {0, 1})
    assert set(written.places) <= {0, 1}
    assert written.option in ((None, 0, 1) if has_options else (None,))
    assert all(isinstance(step.arguments, dict) for step in steps_in(Called(reply)))


@given(st.dictionaries(st.sampled_from(["query", "start"]), st.text() | st.integers()))
def test_an_action_is_read_in_each_form_that_models_write(arguments):
    forms = [
        {"action": "search", "arguments": arguments},
        {"action": "search", **arguments},
        {"name": "search", "parameters": arguments},
        {"name": "search", "arguments": json.dumps(arguments)},
    ]
    for form in forms:
        [step] = steps_in(Called(f"Let me see.<tool_call>{json.dumps(form)}</tool_call>"))
        assert (step.action, step.arguments, step.thought) == ("search", arguments, "Let me see.")


@pytest.mark.parametrize(
    ("reply", "text", "places"),
    [
        ("It is red. [E2] It is big (E1).", "It is red. It is big.", [1, 0]),
        ('Answer: Red.\nEvidence: [E1] 0:00 to 0:09, speech: "Hello"', "Red.", []),
        ("Red [1, 2].", "Red.", [0, 1]),
        ("Use row[1] or `[2]` [E1].", "Use row[1] or `[2]`.", [0]),
        ("[E2] It is red.", "It is red.", [1]),
        ("The screen says file not found [E1].", "The screen says file not found.", [0]),
        ("Not found errors are shown [E1].", "Not found errors are shown.", [0]),
    ],
)
def test_numbers_are_taken_out_of_the_text(reply, text, places):
    written = written_in(reply, [], {0, 1})
    assert (written.text, written.places, written.declines) == (text, places, False)


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("(B)", 1),
        ("A man holds it, so C.", 2),
        ("The answer is A", 0),
        ("A cat", None),
        ("B or C", None),
    ],
)
def test_a_letter_is_told_from_a_word(reply, label):
    assert label_in(reply, "ABC") == label


@pytest.mark.parametrize(
    ("reply", "rest"),
    [("<think>A?</think>\nB", "B"), ("A?</think>B", "B"), ("<think>A", ""), ("<th", "")],
)
def test_thinking_is_no_part_of_a_reply(reply, rest):
    assert without_thinking(reply) == rest
