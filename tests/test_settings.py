import pytest

from scrubjay import Settings
from scrubjay.errors import InputError


def test_python_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    path = tmp_path / "scrubjay.toml"
    path.write_text('speech_model = "a/file"\ntext_model = "a/file"\nvision_model = "a/file"')
    monkeypatch.setenv("SCRUBJAY_SETTINGS", str(path))
    monkeypatch.setenv("SCRUBJAY_TEXT_MODEL", "an/environment")
    monkeypatch.setenv("SCRUBJAY_VISION_MODEL", "an/environment")
    chosen = Settings(vision_model="a/call")
    assert (chosen.speech_model, chosen.text_model, chosen.vision_model) == (
        "a/file",
        "an/environment",
        "a/call",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_gives_the_same_settings(tmp_path, encoding):
    path = tmp_path / "scrubjay.toml"
    text = '# Réglages de la réunion\r\n\r\nHints = ["Zoë", "Café Müller"]\r\n'
    text += 'Retention-Hours = 5\r\nplanner = "Rules"\r\n'
    path.write_bytes(text.encode(encoding))
    chosen = Settings(settings=path)
    assert (chosen.hints, chosen.retention_hours, chosen.planner) == (
        ["Zoë", "Café Müller"],
        5,
        "rules",
    )


def test_paths_in_a_file_are_relative_to_it(tmp_path):
    (tmp_path / "whisper").mkdir()
    (tmp_path / "s.toml").write_text('tools = ["mine.py"]\nspeech_model = "whisper"')
    chosen = Settings(settings=tmp_path / "s.toml")
    assert (chosen.tools, chosen.speech_model) == (
        [str(tmp_path / "mine.py")],
        str(tmp_path / "whisper"),
    )


def test_a_file_in_the_working_folder_is_not_read_unasked(tmp_path, monkeypatch):
    (tmp_path / "scrubjay.toml").write_text('tools = ["mine.py"]')
    monkeypatch.chdir(tmp_path)
    assert Settings().tools == []


def test_a_misspelt_setting_suggests_the_right_name(tmp_path, monkeypatch):
    (tmp_path / "s.toml").write_text('speach_model = "x"')
    with pytest.raises(InputError, match="Did you mean 'speech_model'"):
        Settings(settings=tmp_path / "s.toml")
    with pytest.raises(InputError, match="Did you mean 'qsvideo'"):
        Settings(preset="qs-video")
    monkeypatch.setenv("SCRUBJAY_PROFIL", "cpu")
    with pytest.raises(InputError, match="Did you mean SCRUBJAY_PROFILE"):
        Settings()


def test_a_bad_value_names_its_setting():
    with pytest.raises(InputError, match="'threads' cannot be 0"):
        Settings(threads=0)
    with pytest.raises(InputError, match="'frames' cannot be 'many'"):
        Settings(switches={"frames": "many"})


def test_switches_change_a_preset(monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SWITCHES__SCORER", "vlm")
    method = Settings(preset="qsvideo").method
    assert (method.scorer, method.selection) == ("vlm", "windows")
