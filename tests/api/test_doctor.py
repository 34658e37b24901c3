import os

from scrubjay.api.doctor import checks, machine
from scrubjay.models.registry import ROLES
from tests.footage import command


def test_each_role_runs(shelf):
    assert {c.role: c.state for c in checks(shelf.settings, download=True)} == dict.fromkeys(
        ROLES, "ok"
    )
    here = machine(shelf.settings)
    assert (here.videos, here.profile, here.home_bytes > 100_000) == (4, "cpu", True)


def test_it_fetches_nothing_unasked_and_names_a_model_that_fails(tmp_path):
    env = os.environ | {
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "SCRUBJAY_READER_MODEL": str(tmp_path),
    }
    result = command("doctor", env=env)
    assert result.stdout.count("not downloaded") == len(ROLES) - 2  # OCR comes with its package
    assert f"Cannot load {tmp_path} as the reader model" in result.stdout
    assert result.returncode == 1
    assert not list(tmp_path.rglob("*.safetensors"))
