"""Each Python example prints what its comments say, and each shell example runs."""

import re
import shlex
import tomllib
from glob import glob

import pytest
import typer.main
from typer.testing import CliRunner

from scrubjay import Settings
from scrubjay.cli import app
from scrubjay.method import Method
from tests.footage import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page, language):
    text = "".join(blocks(page, language))
    lines = re.findall(r"^(?:\$ )?(?:\S+=\S+ |\.venv/bin/)?scrubjay (.*)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run_as_written(page, demo, tmp_path, monkeypatch, capsys):
    (tmp_path / "evals").symlink_to(ROOT / "evals")
    monkeypatch.chdir(tmp_path)
    for code in (
        blocks(page, "python") if page.stem != "tools" else ()
    ):  # the tutorial has its own test
        exec(code, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
    for words in commands(page, "sh"):
        words = [glob(word)[0] if "*" in word else word for word in words]  # noqa: PTH207
        assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    for name, *words in commands(page, "console"):  # these need a camera, a cluster or a user
        assert typer.main.get_command(app).commands[name].make_context(name, words).args == []
    for number, text in enumerate(blocks(page, "toml")):
        (path := tmp_path / f"{number}.toml").write_text(text)
        assert set(tomllib.loads(text)) <= Settings(settings=path).model_fields_set
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        assert (target := page.parent / name if name else page).exists()
        if anchor:
            assert re.search(f"(?im)^#+ {anchor.replace('-', '[ -]')}$", target.read_text())


def test_every_setting_and_switch_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    names = {re.sub(r"\w+_model", "<role>_model", name) for name in Settings.model_fields}
    assert {n for n in names | set(Method.model_fields) if f"`{n}`" not in page} == {"settings"}
