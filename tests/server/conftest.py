import shutil
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from scrubjay import Settings
from scrubjay.api.access import Access
from scrubjay.server.app import build_app
from tests.footage import eventually, free_port


@pytest.fixture
def start():
    @contextmanager
    def started(folders, token="secret", port=None, settings=None, **options):
        app, port = (
            build_app(Access(folders, settings or Settings(), uploads=True, **options), token),
            port or free_port(),
        )
        server = uvicorn.Server(
            uvicorn.Config(app, port=port, log_level="warning", timeout_graceful_shutdown=1)
        )
        (thread := threading.Thread(target=server.run, daemon=True)).start()
        eventually(lambda: server.started)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}",
                timeout=200,
                headers={"Authorization": f"Bearer {token}"},
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()

    return started


@pytest.fixture
def folder(own_shelf, tmp_path):
    """A served folder with one indexed video."""
    (folder := tmp_path / "served").mkdir()
    for path in (own_shelf.folder / "meetings").glob("*budget*"):
        shutil.copy(path, folder / f"budget{path.suffix}")
    return folder
