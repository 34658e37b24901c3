import os
import shutil

from langgraph_sdk import get_sync_client

from tests.footage import ROOT, free_port, serving

TOOL = """
from scrubjay import Tool
class Mine(Tool):
    name = "mine"
    def gather(self, inquiry):
        return []
"""


def test_the_dev_server_serves_both_graphs_with_a_users_tool(demo, tmp_path):
    shutil.copy(ROOT / "langgraph.json", tmp_path)
    (tmp_path / "scrubjay").symlink_to(ROOT / "scrubjay")
    (tmp_path / "mine.py").write_text(TOOL)
    (tmp_path / "s.toml").write_text('tools = ["mine.py"]')
    port = free_port()
    env = os.environ | {
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
        "SCRUBJAY_SETTINGS": str(tmp_path / "s.toml"),
    }
    arguments = ["langgraph", "dev", "--no-browser", "--no-reload", "--port", port]
    with serving(port, *arguments, cwd=tmp_path, env=env):
        client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
        [assistant] = client.assistants.search(graph_id="ask")
        schema = client.assistants.get_schemas(assistant["assistant_id"])["input_schema"]
        inputs = {"video", "question", "options", "at", "since", "until", "messages"}
        assert set(schema["properties"]) == inputs
        nodes = {node["id"] for node in client.assistants.get_graph("ask")["nodes"]}
        assert {"decompose", "ranker", "mine", "fuse"} <= nodes
        assert client.runs.wait(None, "ingest", input={"video": demo})["records"]["speech"] == 6

        # Chat mode sends messages and nothing else.
        thread = client.threads.create()["thread_id"]

        def chat(text):
            sent = {"messages": [{"role": "user", "content": text}]}
            parts = client.runs.stream(thread, "ask", input=sent, stream_mode="messages-tuple")
            messages = [part.data[0] for part in parts if part.event == "messages"]
            return "".join(m["content"] for m in messages if m["type"].lower().startswith("ai"))

        assert chat(f"{demo}: Where does the new gallery open?") == "Copenhagen"
        assert chat("When does it open?") == "next April"
