"""A real Ollama on loopback, with a real model that is too small to lead well."""

import os
import shutil
import subprocess

import pytest

import scrubjay
from scrubjay import Settings
from scrubjay.models.conversion import converted
from scrubjay.models.hub import fetch
from scrubjay.models.registry import Models
from scrubjay.models.roles import Limits
from tests.footage import free_port, serving, sign, talk

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODELFILE = """FROM .
TEMPLATE \"\"\"{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
\"\"\"
PARAMETER stop <|im_end|>
"""


def ollama(models_folder, port):
    if not (program := shutil.which("ollama")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ollama is not on PATH")
    place = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(models_folder)}
    return program, os.environ | place | {"OLLAMA_NO_CLOUD": "1", "HOME": str(models_folder)}


def import_model(source, target):
    """Ollama refuses links to files outside the folder that it imports."""
    program, env = ollama(target, port := free_port())
    copy = shutil.copytree(source, target / "source")
    (copy / "Modelfile").write_text(MODELFILE)
    with serving(port, program, "serve", env=env, stderr=subprocess.DEVNULL):
        create = [program, "create", "smol", "--quantize", "q8_0"]
        subprocess.run(create, cwd=copy, env=env, check=True, capture_output=True)
    shutil.rmtree(copy)


@pytest.fixture(scope="module")
def address():
    ollama("", 0)
    source = fetch(MODEL, "text")
    folder = converted(
        source, Settings().model_cache, "ollama", lambda to: import_model(source, to)
    )
    program, env = ollama(folder, port := free_port())
    with serving(port, program, "serve", env=env, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}#smol"


def test_ollama_reports_its_limits_streams_and_leads_a_question_to_its_end(address, tmp_path):
    settings = Settings(model=address, without=["frames"], max_steps=1, timeout_s=400)
    model, heard = Models(settings).text, []
    assert model.limits == Limits(context_tokens=4096, max_images=0, calls_tools=False)
    assert "Paris" in model.stream(
        ["What is the capital of France?"], 12, lambda text: heard.append(text) or True
    )
    assert len(set(heard)) > 3

    video = talk(tmp_path / "v.mp4", [(3, sign(""))], ["The exam is on Friday."])
    answer = scrubjay.ask(video, "When is the exam?", settings=settings)
    assert answer.usage.calls in (1, 2)
    assert 200 < answer.usage.input_tokens < 4096
    assert answer.status == "not_found" or "Friday" in answer.citations[0].text
