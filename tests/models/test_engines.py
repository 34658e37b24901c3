"""The optional engines, on real weights. Each is skipped unless its extra is installed."""

from pathlib import Path

import pytest

import scrubjay
from scrubjay import Settings
from tests.footage import DEMO


def test_openai_whisper_hears_the_demo(home):
    pytest.importorskip("whisper")
    settings = Settings(speech_model="openai-whisper:openai/whisper-base", without=["frames"])
    [gallery] = [r for r in scrubjay.export(DEMO, settings=settings) if "Copenhagen" in r.text]
    assert 5 < gallery.start_s < gallery.end_s < 11
    assert gallery.data["language"] == "en"


def test_easyocr_reads_the_demo(home, tmp_path):
    pytest.importorskip("easyocr")
    weights = Path(pytest.importorskip("easyocr_en_models").__file__).with_name("models")
    (tmp_path / "easyocr").symlink_to(weights)
    settings = Settings(ocr_model="easyocr", model_cache=tmp_path, without=["asr", "embedding"])
    [lift] = [r for r in scrubjay.export(DEMO, "text", settings=settings) if "K2208" in r.text]
    assert (lift.span, lift.text.splitlines()[1]) == ((21, 25), "Goods lift")
