import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from langgraph_sdk import get_sync_client

from tests.footage import ROOT, eventually, free_port, listening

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
    server = subprocess.Popen(
        [
            Path(sys.executable).with_name("langgraph"),
            "dev",
            "--no-browser",
            "--no-reload",
            "--port",
            str(port),
        ],
        cwd=tmp_path,
        start_new_session=True,
        env=os.environ
        | {
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "LANGGRAPH_NO_VERSION_CHECK": "true",
            "SCRUBJAY_SETTINGS": str(tmp_path / "s.toml"),
        },
    )
    try:
        eventually(lambda: server.poll() is not None or listening(port), 120)
        client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
        [assistant] = client.assistants.search(graph_id="ask")
        schema = client.assistants.get_schemas(assistant["assistant_id"])["input_schema"]
        assert set(schema["properties"]) == {"video", "question", "options", "at", "messages"}
        nodes = {node["id"] for node in client.assistants.get_graph("ask")["nodes"]}
        assert {"decompose", "ranker", "mine", "fuse"} <= nodes
        state = client.runs.wait(
            None, "ask", input={"video": demo, "question": "Who will run the gift shop?"}
        )
        assert state["answer"]["text"] == "Patricia"
        assert client.runs.wait(None, "ingest", input={"video": demo})["records"]["speech"] == 6
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
