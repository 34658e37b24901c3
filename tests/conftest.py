import os

import pytest
from hypothesis import settings as hypothesis_settings

import scrubjay
from tests.footage import DEMO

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
    from scrubjay.models.cast import Models

    return Models(scrubjay.Settings(home=shared_home))
