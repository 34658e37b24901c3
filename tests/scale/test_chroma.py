import shutil
import subprocess
from contextlib import ExitStack
from threading import Thread

import pytest

import scrubjay
from scrubjay import ScrubjayError, Settings
from scrubjay.scale import chroma
from scrubjay.scale.archive import Archive
from tests.footage import free_port, serving

QUERIES = ("Q5521", "how much money can we spend", "a cat")


def found(settings, *videos, **options):
    return [
        [
            (c.video, c.track, c.start_s, c.text)
            for c in scrubjay.search(q, *videos, settings=settings, **options)
        ]
        for q in QUERIES
    ]


def test_the_copy_survives_a_restart_matches_exact_search_and_is_forgotten(
    own_shelf, tmp_path, home, monkeypatch
):
    port, exact = free_port(), Settings()
    remote = Settings(chroma_url=f"http://127.0.0.1:{port}")
    arguments = [
        "chroma",
        "run",
        "--path",
        tmp_path / "chroma",
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    with ExitStack() as stack:

        def start():
            return stack.enter_context(serving(port, *arguments, stdout=subprocess.DEVNULL))

        server, restart = start(), Thread(target=start)

        def kill_half_way(done, total):
            if done == 2:
                server.kill()
                server.wait()
                restart.start()

        assert scrubjay.mirror(settings=remote, progress=kill_half_way) == 4
        restart.join()
        assert scrubjay.mirror(settings=remote) == 0
        assert found(remote) == found(exact)
        assert all(found(remote))
        for videos, dates in (([own_shelf.folder / "trips"], {}), ([], {"since": "2026-04-01"})):
            assert found(remote, *videos, **dates) == found(exact, *videos, **dates) != found(exact)

        # A machine that holds no index searches the server alone.
        elsewhere = remote.but(home=tmp_path / "elsewhere")
        assert found(elsewhere) == found(exact)
        scrubjay.forget(own_shelf.budget, settings=exact)  # the index knows where its copy is
        assert found(elsewhere)[:2] == [[], []]
        scrubjay.index_video(own_shelf.budget, settings=remote)
        assert found(elsewhere) == found(exact)

        # Another library's `mirror` adds its archive's video, and takes none of this home's away.
        Archive(str(tmp_path / "archive")).publish(
            home / "videos" / scrubjay.index_video(own_shelf.pets).key / "index.sqlite"
        )
        scrubjay.mirror(settings=elsewhere.but(archive=tmp_path / "archive"))
        scrubjay.mirror(settings=elsewhere)
        assert found(elsewhere) == found(exact)

        # A video leaves with its last owner.
        shutil.copytree(home / "videos", tmp_path / "kept")
        shutil.rmtree(home / "videos")
        scrubjay.mirror(settings=remote)
        assert {video for hits in found(elsewhere) for video, *_ in hits} == {own_shelf.pets}
        shutil.copytree(tmp_path / "kept", home / "videos")

    monkeypatch.setattr(chroma, "RETRY_AFTER_S", ())
    with pytest.raises(ScrubjayError, match="Cannot use the Chroma server"):
        scrubjay.forget(own_shelf.pets, settings=remote)
    assert len(scrubjay.list_videos()) == 4
