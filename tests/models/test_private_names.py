"""The names that we use and their libraries do not promise. Each has a bound in pyproject.toml.

To raise a bound, install the newer version and run this file.
"""

import ast
import inspect
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch

import scrubjay
from scrubjay.models.engines.whisper import has_avx512
from scrubjay.models.runtime import PackedLinear
from tests.footage import sign

PACKAGE = Path(scrubjay.__file__).parent
PRIVATE = {
    "chromadb": {"_server", "_session"},
    "faster-whisper": set(),  # its inner names have no underscore
    "langgraph-checkpoint": {"_msgpack"},
    "onnxruntime": {"_model_path"},
    "rapidocr": {"_load_det_model", "_load_rec_model"},
    "ray": {"_private"},
    "torch": {"_reorder_linear_weight", "_linear_pointwise"},
}
OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}


def test_every_private_name_of_another_library_is_listed_here():
    used, own = set(), set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Attribute(value=ast.Name(id="self" | "cls")):
                    pass
                case ast.Attribute(ctx=ast.Store(), attr=name) | ast.FunctionDef(name=name):
                    own.add(name)
                case ast.Attribute(attr=name):
                    used.add(name)
                case ast.ImportFrom(module=str(name)) | ast.alias(name=name):
                    used.update(name.split("."))
    private = {name for name in used - own if name.startswith("_") and not name.endswith("__")}
    assert private - OF_NAMED_TUPLES <= set().union(*PRIVATE.values())


@pytest.mark.parametrize("library", PRIVATE)
def test_each_of_those_libraries_has_an_upper_bound(library):
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    [line] = [line for line in project["dependencies"] + extras if line.startswith(f"{library}>")]
    assert ",<" in line


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="This torch has no oneDNN.")
def test_packed_weights_give_the_plain_product():
    """In single precision, which takes the same two operators and runs on any processor."""
    linear, inputs = torch.nn.Linear(32, 16).requires_grad_(False), torch.randn(2, 5, 32)
    with torch.inference_mode():
        torch.testing.assert_close(PackedLinear(linear)(inputs), linear(inputs))


def test_rapidocr_runs_on_the_sessions_that_we_give_it(tmp_path, monkeypatch):
    from scrubjay.models.engines import rapid_ocr

    ran, open_session = [], rapid_ocr.open_session

    def watched(path, threads):
        session = open_session(path, threads)
        run = session.run
        session.run = lambda *given: ran.append(path) or run(*given)
        return session

    monkeypatch.setattr(rapid_ocr, "open_session", watched)
    ocr, image = rapid_ocr.RapidSpotter("rapidocr", tmp_path, 1), sign("Dock 12")
    assert [text for text, _ in ocr.read(image, ocr.find(image, 0.5))] == ["Dock 12"]
    assert len(set(ran)) == 2


def test_faster_whisper_takes_the_arguments_that_we_give_by_position():
    from faster_whisper import WhisperModel, tokenizer, transcribe, vad

    for function, names in {
        WhisperModel.get_prompt: "self tokenizer previous_tokens without_timestamps prefix hotwords",
        WhisperModel.find_alignment: "self tokenizer text_tokens encoder_output num_frames",
        tokenizer.Tokenizer: "tokenizer multilingual task language",
        transcribe.get_suppressed_tokens: "tokenizer suppress_tokens",
        transcribe.get_compression_ratio: "text",
        vad.get_speech_timestamps: "audio vad_options",
    }.items():
        assert " ".join(inspect.signature(function).parameters).startswith(names)
    for attribute in ("model", "hf_tokenizer", "feature_extractor"):
        assert f"self.{attribute} = " in inspect.getsource(WhisperModel.__init__)


def test_numpy_names_avx512_as_we_expect():
    groups = np.show_config("dicts")["SIMD Extensions"].values()
    if (capability := torch.backends.cpu.get_cpu_capability()).startswith("AVX"):
        assert {"AVX512_SKX", "X86_V4"} & {name for group in groups for name in group}
        assert has_avx512() == (capability == "AVX512")


def test_chroma_keeps_its_http_session_where_we_set_the_timeout():
    pytest.importorskip("chromadb")
    from chromadb.api.client import Client
    from chromadb.api.fastapi import FastAPI

    assert "self._server = " in inspect.getsource(Client.__init__)
    assert "self._session = httpx.Client(" in inspect.getsource(FastAPI.__init__)


def test_ray_starts_its_reporting_where_we_stop_it():
    node = pytest.importorskip("ray._private.node").Node
    assert "self.start_api_server(" in inspect.getsource(node.start_head_processes)
