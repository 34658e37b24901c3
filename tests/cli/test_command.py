import json
import shutil
import subprocess
import sys

import pytest

import scrubjay
from tests.footage import command, sign, write


def test_json_is_alone_on_stdout_with_the_fields_of_python(demo):
    result = command(
        "ask",
        demo,
        "Where does the gallery open?",
        "--option",
        "Oslo",
        "--option",
        "Copenhagen",
        "--at",
        "0:20",
        "--json",
    )
    expected = scrubjay.ask(demo, "Where does the gallery open?", ["Oslo", "Copenhagen"], at=20)
    assert json.loads(result.stdout) == expected.model_dump(mode="json")
    assert (expected.choice, result.stderr) == ("B", "")


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("json", '"start_s": 21.0'),
        ("srt", "00:00:21,000 --> 00:00:25,000\nRepairs\nGoods lift\n"),
        ("vtt", "00:00:21.000 --> "),
    ],
)
def test_export_formats(demo, form, expected):
    assert expected in command("export", demo, "--track", "text", "--format", form).stdout


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["export", "DEMO"]])
def test_light_commands_import_nothing_heavy(demo, arguments):
    arguments = [demo if word == "DEMO" else word for word in arguments]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "scrubjay", *arguments],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "langgraph", "av", "cv2"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "absent.mp4", "Who?"], "no file at absent.mp4"),
        (["export", "DEMO", "--track", "speach"], "Did you mean 'speech'"),
        (["export", "DEMO", "--settings", "absent.toml"], "Cannot read absent.toml"),
        (["forget", "absent.mp4"], "Nothing is stored"),
    ],
)
def test_a_mistake_exits_with_its_cause_and_no_traceback(demo, arguments, cause):
    result = command(*[demo if word == "DEMO" else word for word in arguments])
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_control_characters_from_a_video_never_reach_the_terminal(tmp_path):
    video = write(tmp_path / "-dash.mp4", [(4, sign(""))])
    line = "The winner is Ada\x1b[2J\x1b]0;x\x07 of[bold] team\u009b nine."
    (tmp_path / "-dash.srt").write_text(
        f"1\n00:00:01,000 --> 00:00:03,000\n{line}\n", encoding="utf-8"
    )
    scrubjay.index_video(video)
    for arguments in (
        ["ask", video.name, "Who is the winner?"],
        ["export", video.name],
        ["export", video.name, "--format", "srt"],
    ):
        printed = command(*arguments, cwd=tmp_path).stdout
        assert "of[bold] team" in printed
        assert not set(printed) & set("\x1b\x07\u009b")


def test_index_goes_on_past_a_bad_file_and_forget_removes_all_of_a_video(
    demo, tmp_path, shared_home, home
):
    shutil.copytree(shared_home, home)
    shutil.copy(demo, tmp_path / "b.mp4")
    (tmp_path / "a.mp4").write_text("not a video")
    result = command("index", tmp_path / "a.mp4", tmp_path / "b.mp4")
    assert (result.returncode, result.stdout) == (
        1,
        f"{tmp_path / 'b.mp4'}: already indexed, 0:42\n",
    )
    assert f"Failed: {tmp_path / 'a.mp4'}" in result.stderr

    def listed():
        return {
            entry["key"]: entry["state"] for entry in json.loads(command("list", "--json").stdout)
        }

    key, before = scrubjay.index_video(demo).key, listed()
    assert command("forget", tmp_path / "b.mp4").returncode == 0
    assert listed() == {other: state for other, state in before.items() if other != key} != before
    assert not (home / "videos" / key).exists()
