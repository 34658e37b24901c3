import ctypes
import gc
import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings as hypothesis_settings

import scrubjay
from tests.footage import DEMO, photo, sign, talk

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # two test processes share the cores
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """No test sees the user's settings or indexes. Converted models are shared."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SCRUBJAY_")]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("SCRUBJAY_HOME", str(home))
        patch.setenv("SCRUBJAY_PROFILE", "cpu")
        yield home


@pytest.fixture(scope="module", autouse=True)
def memory_given_back():
    """Or each process would stay as large as its largest test."""
    yield
    gc.collect()
    if sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


@pytest.fixture(autouse=True)
def ordinary_priority():
    """A thread left at real-time priority starves the other test process, and hangs the run."""
    before = os.sched_getscheduler(0) if sys.platform == "linux" else None
    yield
    assert before is None or os.sched_getscheduler(0) == before


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home for one test."""
    monkeypatch.setenv("SCRUBJAY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def demo(shared_home):
    """The demo video, indexed."""
    scrubjay.index_video(DEMO, settings=scrubjay.Settings(home=shared_home))
    return str(DEMO)


@pytest.fixture(scope="session")
def graph(demo, shared_home):
    return scrubjay.build_graph(scrubjay.Settings(home=shared_home))


@pytest.fixture(scope="session")
def models(shared_home):
    from scrubjay.models.registry import Models

    return Models(scrubjay.Settings(home=shared_home))


@pytest.fixture(scope="session")
def shelf(tmp_path_factory, shared_home):
    """A folder of four dated videos and a broken one, indexed in a home of its own."""
    root = tmp_path_factory.mktemp("shelf")
    folder, settings = root / "videos", scrubjay.Settings(home=root / "home")
    videos = {
        "budget": talk(
            folder / "meetings" / "2026-03-02 budget.mp4",
            [(6, sign("Invoice\nNumber Q5521")), (3, photo("coffee"))],
            ["The budget for next year is nine million euros.", "We will open a branch in Vienna."],
        ),
        "hiring": talk(
            folder / "meetings" / "hiring_20260410.mp4",
            [(6, photo("astronaut"))],
            ["Our new head of design is Marta.", "She is moving here from Dublin."],
        ),
        "launch": talk(
            folder / "trips" / "2026-05-20 launch.mp4",
            [(3, photo("rocket")), (3, photo("cat"))],
            ["The launch was delayed by lightning."],
        ),
        "pets": talk(folder / "trips" / "2025-12-24 pets.mp4", [(4, photo("cat"))]),
    }
    (folder / "trips" / "broken.mp4").write_text("not a video")
    steps = []
    outcomes = scrubjay.index_videos(
        folder, settings=settings, progress=lambda *step: steps.append(step)
    )
    videos = {name: str(path) for name, path in videos.items()}
    return SimpleNamespace(
        folder=folder, settings=settings, outcomes=outcomes, steps=steps, **videos
    )


@pytest.fixture
def own_shelf(shelf, home):
    """The same, with a copy of the home that a test may change."""
    shutil.copytree(shelf.settings.home, home)
    return shelf
