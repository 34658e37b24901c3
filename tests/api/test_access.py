import shutil
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler

import pytest

import scrubjay
from scrubjay import Settings
from scrubjay.api.access import Access, Refused
from scrubjay.library.receipts import note_upload
from tests.footage import handling, sign, write

LIGHT = ["embedding", "ocr", "asr", "captioner"]


def names(access):
    return [index.video.rpartition("/")[2] for index in access.library()]


def test_cameras_downloads_and_uploads_are_reached_only_by_those_given_them(home, tmp_path):
    settings = Settings(without=LIGHT)
    for folder in (tmp_path / "served", tmp_path / "site", home / "uploads" / "x"):
        folder.mkdir(parents=True)
        video = write(folder / f"{folder.name}.mp4", [(1, sign(folder.name))])
        if folder.name != "site":
            scrubjay.index_video(video, settings=settings)
    note_upload(video)
    with scrubjay.watch(name="porch", realtime=False, settings=settings) as session:
        session.push(sign("porch"), 0)
    with handling(partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        address = f"http://127.0.0.1:{site.server_port}/site.mp4"
        scrubjay.index_video(address, settings=settings)

    served = partial(Access, [tmp_path / "served"], settings)
    assert names(served(urls=True)) == ["served.mp4"]
    [download] = home.glob("downloads/*/site.mp4")
    for private in (download, video):
        with pytest.raises(Refused):
            served(urls=True).one(str(private))
    assert served().one("porch") != "porch"
    assert names(served(streams=["Porch"], uploads=True)) == ["x.mp4", "served.mp4", "porch"]
    served(urls=True).one(address)
    assert names(served()) == ["site.mp4", "served.mp4"]
    assert names(Access([tmp_path / "site"], settings, urls=True)) == []


def test_with_no_folder_an_agent_reaches_only_what_is_indexed(own_shelf, tmp_path):
    access = Access(None, Settings())
    assert access.one(own_shelf.pets) == own_shelf.pets
    assert access.among(str(own_shelf.folder / "trips")) == [own_shelf.pets, own_shelf.launch]
    unseen = shutil.copy(own_shelf.pets, tmp_path / "copy.mp4")
    for video in (unseen, tmp_path, tmp_path / "absent.mp4"):
        with pytest.raises(Refused, match="has not been indexed"):
            access.among(str(video))


def test_only_a_graph_from_build_graph_follows_langsmiths_variable(demo, monkeypatch):
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.tracers import langchain as tracer
    from langsmith import Client, utils

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.server.uploads += self.command != "GET"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        do_PATCH = do_POST

    question, talker = "Who will run the gift shop?", FakeListChatModel(responses=["Title\nText"])
    with handling(Collector) as collector:
        url = f"http://127.0.0.1:{collector.server_port}"
        client = Client(url, api_key="key", auto_batch_tracing=False, info={})
        monkeypatch.setattr(tracer, "get_client", lambda: client)
        monkeypatch.setenv("LANGSMITH_ENDPOINT", url)
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        utils.get_env_var.cache_clear()

        def uploads(use):
            collector.uploads = 0
            use()
            return collector.uploads > 0

        try:
            tools = {tool.name: tool for tool in scrubjay.langchain_tools()}
            assert not uploads(lambda: scrubjay.ask(demo, question))
            assert not uploads(lambda: tools["transcript"].invoke({"video": demo}))
            assert not uploads(
                lambda: scrubjay.summarize(demo, settings=Settings(text_model=talker, cache=False))
            )
            assert uploads(lambda: scrubjay.ask(demo, question, settings=Settings(tracing=True)))
            assert uploads(
                lambda: scrubjay.build_graph().invoke({"video": demo, "question": question})
            )
        finally:
            monkeypatch.undo()
            utils.get_env_var.cache_clear()
