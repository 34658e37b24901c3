import asyncio
import base64
import io
import json
import os
import sys

import numpy as np
from mcp import Client, StdioServerParameters
from PIL import Image

import scrubjay
from scrubjay import Settings
from scrubjay.agents import mcp
from scrubjay.api.access import Access
from tests.footage import SIZE, photo, sign, talk

NAMES = {
    "ask",
    "search",
    "transcript",
    "summarize",
    "videos",
    "frames",
    "index",
    "look",
    "sightings",
    "detect",
}


def test_an_mcp_client_indexes_asks_and_looks(shelf, tmp_path, home):
    video = talk(
        tmp_path / "in" / "v.mp4",
        [(6, sign("Room 14"))],
        ["The exam is on Friday.", "Bring a pencil."],
    )
    arguments = ["-m", "scrubjay", "mcp", str(video.parent)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    steps = []

    async def note(progress, total, message):
        steps.append(progress)

    async def use():
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments, progress_callback=note)
                return (
                    result.content[0].text
                    if result.is_error
                    else result.structured_content or result.content
                )

            assert {tool.name for tool in (await client.list_tools()).tools} == NAMES
            assert await call("index", path=str(video.parent)) == {
                "indexed": [str(video)],
                "failed": {},
            }
            assert steps == sorted(set(steps))
            assert steps[-1] == 1
            assert (await call("ask", question="When is the exam?"))["text"] == "Friday"
            assert (await call("search", query="pencil"))["moments"][0]["start_s"] == 3.2
            assert await call("transcript", video="v.mp4", start="0:03") == {
                "lines": ["[0:03] Bring a pencil."]
            }
            label, image = await call("frames", video="v.mp4", times=[2])
            assert (label.text, Image.open(io.BytesIO(base64.b64decode(image.data))).size) == (
                "At 0:02:",
                SIZE,
            )
            assert "no frame at 1:30" in await call("frames", video="v.mp4", times=["1:30"])
            assert "outside the folders" in await call("transcript", video=shelf.budget)
            assert "--allow-urls" in await call(
                "ask", video="http://127.0.0.1:1/a.mp4", question="Who?"
            )

    asyncio.run(use())


def test_langchain_tools_answer_and_give_errors_as_text(own_shelf, tmp_path):
    tools = {tool.name: tool for tool in scrubjay.langchain_tools([own_shelf.folder / "meetings"])}
    assert set(tools) == NAMES

    def call(name, **arguments):
        return tools[name].invoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})

    assert (
        json.loads(call("ask", question="Who is the new head of design?").content)["text"]
        == "Marta"
    )
    listed = json.loads(call("videos").content)["videos"]
    assert [entry["video"] for entry in listed] == [own_shelf.budget, own_shelf.hiring]
    assert json.loads(call("search", query="lightning").content) == {"moments": []}
    assert (
        json.loads(call("summarize", video=own_shelf.budget).content)["chapters"][0]["title"]
        == "Invoice"
    )
    assert [b["type"] for b in call("frames", video=own_shelf.budget, times=[1]).content] == [
        "text",
        "image",
    ]
    refused = call("index", path=str(tmp_path / "pets.mp4"))
    assert (refused.status, "outside the folders" in refused.content) == ("error", True)


def test_a_call_that_outlasts_the_clients_patience_carries_on_and_pictures_stay_small(
    tmp_path, home, monkeypatch
):
    noise = np.random.default_rng(0).integers(0, 255, (720, 1280, 3), np.uint8)
    shots = [(3, Image.fromarray(noise)), (2, photo("cat").resize((1280, 720)))]
    talk(tmp_path / "v.mp4", shots, ["The exam is on Friday."])
    monkeypatch.setattr(mcp, "PATIENCE_S", 0.05)
    server, steps = mcp.build_server(Access([tmp_path], Settings(without=["ocr"]))), []

    async def note(progress, total, message):
        steps.append(message)

    async def use():
        async with Client(server) as client:

            async def finished(name, **arguments):
                results = []
                while not results or "same call again" in results[-1].content[0].model_dump_json():
                    given = {"video": "v.mp4"} | arguments
                    results.append(await client.call_tool(name, given, progress_callback=note))
                return results

            first, *_, last = await finished("ask", question="When is the exam?")
            assert first.structured_content["status"] == "working"
            assert (last.structured_content["text"], steps[-1]) == ("Friday", "Indexing")
            *_, frames = await finished("frames", times=[1] * 8)
            *_, looked = await finished("look", start=0, end=2, rate=4)
            for result in (frames, looked):
                assert (len(result.content), len(result.model_dump_json()) < 1e6) == (16, True)
            *_, found = await finished("detect", objects=["cat"], at=4)
            assert found.structured_content["boxes"][0]["label"] == "cat"

    asyncio.run(use())
