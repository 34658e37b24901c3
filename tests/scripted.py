"""A model that follows a script, for testing the loop's logic."""

import json
import re
from itertools import pairwise

from scrubjay.models.roles import Called, Limits


class Scripted:
    """Each reply is a text, an (action, arguments) pair, or a function of the prompt that gives one."""

    def __init__(self, *replies, **limits):
        self.replies, self.prompts, self.tools = list(replies), [], []
        self.limits = Limits(**{"calls_tools": True} | limits)

    def call(self, prompt, tools, max_tokens):
        self.prompts.append(prompt)
        self.tools.append(tools)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, str):
            return Called(reply)
        if self.limits.calls_tools:
            return Called("", [reply])
        action = json.dumps({"action": reply[0], "arguments": reply[1]})
        return Called(f"I need more.\n```json\n{action}\n```")


def text_of(prompt):
    return "".join(part for part in prompt if isinstance(part, str))


def pictures_in(prompt):
    """By their evidence's number."""
    pairs = pairwise(prompt)
    return {
        re.findall(r"E\d+", label)[0]: part for label, part in pairs if not isinstance(part, str)
    }


def number_of(words, prompt):
    return re.search(rf"^\[(E\d+)\].*{re.escape(words)}", text_of(prompt), re.MULTILINE)[1]


def citing(text, words):
    """An answer that names the evidence with those words."""
    return lambda prompt: f"{text} [{number_of(words, prompt)}]."
