import json
import os
import socket
import subprocess
import traceback
from http.server import BaseHTTPRequestHandler

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import scrubjay
from scrubjay import ScrubjayError, Settings
from scrubjay.models.hub import fetch
from scrubjay.models.registry import Models
from tests.footage import free_port, handling, photo, serving

KEY = "sk-hunter2"
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Server(BaseHTTPRequestHandler):
    """OpenAI's interface, with the faults that real servers have."""

    def do_GET(self):
        self.reply(200, {"data": [{"id": "only"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((key := self.headers["Authorization"], body))
        images = json.dumps(body).count("data:image/jpeg")
        if status := self.server.fault(body, images):
            return self.reply(status, {"error": {"message": f"Refused {key}"}})
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": "B"},
            "finish_reason": "stop",
        }
        if body.get("logprobs"):
            top = [{"token": "B", "logprob": -0.2231}, {"token": " A", "logprob": -1.6094}]
            choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        return self.reply(200, {"choices": [choice]})

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    with handling(Server) as server:
        server.seen, server.fault = [], lambda body, images: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server


def test_a_server_is_not_charged_for_a_calibration(server):
    scale = Models(Settings(vision_model=server.url)).scale("confirmation")
    assert (scale.probability(0.0), server.seen) == (0.5, [])


def choose(model):
    return model.choose([photo("cat"), photo("coffee")], ["Which?"], "AB")[0].round(2).tolist()


def test_log_probabilities_are_used_and_a_key_goes_to_its_own_server_alone(server):
    models = Models(Settings(vision_model=server.url, text_model=server.url, text_api_key=KEY))
    assert choose(models.vision) == pytest.approx([0.2, 0.8])
    models.text.generate(["Hello"], 5)
    assert [key for key, _ in server.seen] == ["Bearer no-key-was-set", f"Bearer {KEY}"]
    assert models.name("text") == f"{server.url}/v1#only"


@pytest.mark.parametrize(
    ("fault", "chances"),
    [
        (lambda body, images: images > 1 and 400, [0.2, 0.8]),
        (lambda body, images: body.get("logprobs") and 400, [0, 1]),
        (lambda body, images: (images > 1 or body.get("logprobs")) and 422, [0, 1]),
    ],
)
def test_what_a_server_refuses_is_left_out_from_then_on(server, fault, chances):
    server.fault, model = fault, Models(Settings(vision_model=server.url)).vision
    assert choose(model) == pytest.approx(chances)
    server.seen.clear()
    assert choose(model) == pytest.approx(chances)
    assert len(server.seen) == 1


def test_a_busy_server_is_tried_again_and_a_silent_one_times_out(server):
    server.fault = lambda *_: len(server.seen) < 3 and 503
    assert Models(Settings(text_model=server.url)).text.generate(["Hello"], 5) == "B"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1#model"
        with pytest.raises(ScrubjayError, match="timed out"):
            Models(Settings(text_model=address, timeout_s=0.2, retries=0)).text.generate(
                ["Hello"], 5
            )


def test_a_key_reaches_no_error_log_or_checkpoint(server, demo, caplog):
    server.fault, saver = lambda *_: 401, InMemorySaver()
    settings = Settings(text_model=server.url, text_api_key=KEY)
    caplog.set_level("DEBUG")
    with pytest.raises(ScrubjayError, match=r"401.*Refused Bearer \*\*\*") as error:
        scrubjay.build_graph(settings, checkpointer=saver).invoke(
            {"video": demo, "question": "Who?"}, {"configurable": {"thread_id": "1"}}
        )
    kept = [
        traceback.format_exception(error.value),
        caplog.text,
        saver.writes,
        saver.blobs,
        settings,
    ]
    assert "ModelError" in repr(saver.writes)
    assert KEY not in repr(kept)
    with pytest.raises(ScrubjayError, match="cannot hold a password") as error:
        Settings(vision_model=f"http://me:{KEY}@127.0.0.1/v1")
    assert KEY not in str(error.value)


def test_a_real_server_fills_the_text_role_and_streams():
    port, folder = free_port(), fetch(CHAT_MODEL, "text")
    arguments = [
        "transformers",
        "serve",
        folder,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--device",
        "cpu",
    ]
    with serving(
        port, *arguments, env=os.environ | {"HF_HUB_OFFLINE": "1"}, stderr=subprocess.DEVNULL
    ):
        model = Models(Settings(text_model=f"http://127.0.0.1:{port}#{folder}")).text
        prompt, heard = ["What is the capital of France?"], []
        reply = model.stream(prompt, 12, lambda so_far: heard.append(so_far) or True)
        assert "Paris" in reply
        assert len(set(heard)) > 3
        assert len(model.generate(prompt, 2).split()) <= 2
        assert model.choose(prompt, [""], ["Rome", "Paris"]).tolist() == [[0, 1]]
