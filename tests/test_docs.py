"""Each Python example prints what its comments say."""

import re

import pytest

from scrubjay import Settings
from scrubjay.method import Method
from tests.footage import ROOT

PAGES = ["README.md", *(f"docs/{name}.md" for name in ("asking", "graph", "live", "evals"))]


@pytest.mark.parametrize("page", PAGES)
def test_the_example_runs_as_written(page, demo, tmp_path, monkeypatch, capsys):
    (tmp_path / "evals").symlink_to(ROOT / "evals")
    monkeypatch.chdir(tmp_path)
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_every_setting_and_switch_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    names = {re.sub(r"\w+_model", "<role>_model", name) for name in Settings.model_fields}
    assert {n for n in names | set(Method.model_fields) if f"`{n}`" not in page} == {"settings"}
