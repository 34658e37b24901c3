"""What a card or Apple's MPS would do, as far as a processor can show it."""

import re
import runpy
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import pytest
import torch

import scrubjay
from scrubjay import Settings
from scrubjay.models import cuda, hub
from scrubjay.models.engines.fast_paths import FastPath
from scrubjay.models.engines.whisper import Whisper
from scrubjay.models.profiles import CPU
from scrubjay.models.registry import ROLES, Models
from scrubjay.models.runtime import Runtime
from scrubjay.records import Sound, Span
from tests.footage import ROOT, open_store, photo, sign, soundtrack, voice, write


@pytest.mark.parametrize(
    ("gpu", "free_gb", "profile", "vision"),
    [
        (None, 0, "cpu", "SmolVLM2"),
        (cuda.Gpu(24, (8, 6), 12), 24, "cpu", "SmolVLM2"),  # the driver is older than torch's CUDA
        (cuda.Gpu(11, (6, 1), 13), 11, "cpu", "SmolVLM2"),  # torch has no kernels for it
        (cuda.Gpu(8.5, (8, 6), 13), 7.8, "gpu-small", "2B"),
        (cuda.Gpu(16.7, (8, 9), 13), 15.6, "gpu", "2B"),
        (cuda.Gpu(25, (8, 9), 13), 24, "gpu", "4B"),
        (cuda.Gpu(85, (9, 0), 13), 80, "gpu", "8B"),
        (cuda.Gpu(85, (9, 0), 13), 10, "gpu", "SmolVLM2"),  # another program has most of it
    ],
)
def test_the_index_suits_the_card_and_the_vision_model_its_free_memory(
    monkeypatch, gpu, free_gb, profile, vision
):
    monkeypatch.setattr(cuda, "torch_cuda", lambda: 13)
    monkeypatch.setattr(cuda, "find_gpu", lambda ordinal: gpu)
    monkeypatch.setattr(cuda, "free_gb", lambda ordinal: free_gb)
    monkeypatch.setattr(cuda, "usable_gb", cuda.usable_gb.__wrapped__)
    models = Models(Settings(profile="auto"))
    assert (models.profile.name, vision in models.name("vision")) == (profile, True)


def test_torchs_cuda_is_read_without_importing_it():
    assert cuda.torch_cuda() == int((torch.version.cuda or "0").partition(".")[0])


@pytest.mark.skipif(torch.cuda.is_available(), reason="here it would run on the card")
def test_speech_that_cannot_start_on_the_card_runs_on_the_processor_and_says_so(
    monkeypatch, caplog
):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    whisper = Whisper(hub.fetch(CPU.speech, "speech"), Settings().model_cache, "auto", 2)
    [(_, words)] = whisper.transcribe(Sound(0, voice("shop")), [[Span(0, 4)]], "en", "")
    assert "gift shop" in "".join(word.text for word in words)
    assert "runs on the processor" in caplog.text


def test_threads_take_turns_on_mps_but_not_while_one_waits(tmp_path):
    runtime, inside, other_ran = Runtime(torch.device("mps"), 2, tmp_path), [], threading.Event()

    def work(number):
        with runtime.running():
            inside.append(number)
            time.sleep(0.02)
            alone, inside[:] = inside == [number], []
            return alone and (
                runtime.aside(lambda: other_ran.wait(30)) if number == 0 else not other_ran.set()
            )

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))


def test_a_fast_path_that_fails_gives_way_once_and_for_all(caplog):
    path = FastPath("The short cut", is_on=True)
    assert [path.run(lambda: 1 / 0, lambda: "plain") for _ in range(2)] == ["plain"] * 2
    assert (path.is_on, len(caplog.records)) == (False, 1)


def test_resizing_on_the_device_gives_the_processors_pixels(models):
    encoder, images = models.image_embedding, [photo("cat"), photo("rocket").resize((100, 700))]
    encoder.embed_images(images[:1])
    plain = encoder._processor(images, return_tensors="pt")["pixel_values"]
    assert (encoder._resized_on_device(images) - plain).abs().mean() < 0.005


def test_a_batch_is_detected_as_its_frames_are_alone(models):
    images, objects = [photo("coffee"), photo("cat")], ["cat", "cup"]
    for image, boxes in zip(images, models.detection.detect_each(images, objects), strict=True):
        best, alone = (
            max(b, key=lambda box: box.score)
            for b in (boxes, models.detection.detect(image, objects))
        )
        assert (best.label, best[1:]) == (alone.label, pytest.approx(alone[1:], abs=0.02))


def test_frames_read_side_by_side_give_the_text_that_they_do_in_turn(tmp_path, monkeypatch):
    lines = ["Agenda", "Agenda\nBudget 41", "Agenda\nBudget 47\nHiring", "", "Exit K9"]
    shots = [(1.5, sign(text)) for text in lines] + [(1, photo("cat"))]
    video, found = write(tmp_path / "v.mp4", 2 * shots, rate=4), []
    for cores in (99, 1):
        monkeypatch.setattr("scrubjay.tools.ocr.MANY_CORES", cores)
        settings = Settings(home=tmp_path / str(cores), threads=2, without=["embedding"])
        scrubjay.index_video(video, settings=settings)
        records = scrubjay.export(video, "text", settings=settings)
        found.append([(r.span, r.known_s, r.text, r.boxes) for r in records])
    assert found[0] == found[1]
    assert len(found[0]) == 8


def test_the_default_models_are_pinned_and_a_track_records_its_revisions(demo, models):
    assert {models.name(role) for role in ROLES} - hub.PINNED.keys() == {"rapidocr"}
    with open_store(demo) as store:
        assert store.fact("revisions")["speech"][CPU.speech] == hub.fetch(CPU.speech, "speech").name


def test_the_gpu_benchmark_runs_on_tiny_models(tmp_path, capsys):
    video = write(
        tmp_path / "v.mp4", [(2, sign("Gate 4")), (2, photo("cat"))], soundtrack(4, (0, "shop"))
    )
    runpy.run_path(str(ROOT / "benchmarks" / "gpu.py"))["main"](video, tiny=True)
    assert re.search(
        r"(?s)Indexing: .*Plain paths.*Fast paths.*detector.*with options: ",
        capsys.readouterr().out,
    )
