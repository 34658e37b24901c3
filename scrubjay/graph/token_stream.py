"""An answer's text, sent on LangGraph's `messages` stream as it is written."""

from uuid import uuid4

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message


class TokenStream:
    def __init__(self) -> None:
        self.message_id = str(uuid4())
        self._sent = ""

    def say(self, so_far: str) -> None:
        """Sends what is new. A stream cannot take words back, so a revision sends nothing."""
        if so_far.startswith(self._sent) and (new := so_far[len(self._sent) :]):
            push_message(AIMessageChunk(content=new, id=self.message_id), state_key=None)
            self._sent = so_far
