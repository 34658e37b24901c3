import json
import socket
import traceback
from http.server import BaseHTTPRequestHandler
from itertools import islice

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import scrubjay
from scrubjay import ScrubjayError, Settings
from scrubjay.api.doctor import checks
from scrubjay.models.registry import Models
from tests.footage import command, handling, photo, write

KEY = "sk-hunter2"
SHOP = "Who will run the gift shop?"


class Server(BaseHTTPRequestHandler):
    """OpenAI's interface, with the faults that real servers have."""

    def do_GET(self):
        pages = {"/v1/models": {"data": [{"id": "only"}]}} | self.server.pages
        self.reply(200 if self.path in pages else 404, pages.get(self.path, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.do_GET()
        self.server.seen.append((key := self.headers["Authorization"], body))
        if fault := self.server.fault(body, images_in(body)):
            status, message = fault if isinstance(fault, tuple) else (fault, f"Refused {key}")
            if body.get("stream") and status == 200:
                return self.events(
                    {"choices": [{"delta": {"content": "It is"}}]}, {"error": message}
                )
            return self.reply(status, {"error": {"message": message}})
        message, finish = self.server.says(body)
        if body.get("stream"):
            deltas = [{"content": letter} for letter in message["content"]]
            return self.events(*({"choices": [{"delta": delta}]} for delta in deltas))
        choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish}
        if body.get("logprobs") and message["content"] == "B":
            top = [{"token": "B", "logprob": -0.2231}, {"token": " A", "logprob": -1.6094}]
            choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        return self.reply(200, {"choices": [choice], "usage": usage})

    def events(self, *events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(e)}\n\n" for e in events).encode())

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def images_in(body):
    return json.dumps(body).count("data:image/jpeg")


def saying(content, finish="stop", **more):
    return lambda body: ({"content": content, **more}, finish)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    with handling(Server) as server:
        server.seen, server.fault = [], lambda body, images: None
        server.pages, server.says = {}, saying("B")
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server


def test_a_server_is_not_charged_for_a_calibration(server):
    scale = Models(Settings(vision_model=server.url)).scale("confirmation")
    assert (scale.probability(0.0), server.seen) == (0.5, [])


def choose(model):
    return model.choose([photo("cat"), photo("coffee")], ["Which?"], "AB")[0].round(2).tolist()


def test_log_probabilities_are_used_and_a_key_goes_to_its_own_server_alone(server):
    models = Models(Settings(vision_model=server.url, model=server.url, api_key=KEY))
    assert choose(models.vision) == pytest.approx([0.2, 0.8])
    models.text.generate(["Hello"], 5)
    assert [key for key, _ in server.seen] == ["Bearer no-key-was-set", f"Bearer {KEY}"]
    assert models.name("text") == f"{server.url}/v1#only"


@pytest.mark.parametrize(
    ("option", "status", "message"),
    [
        ("images", 400, "At most 1 image(s) may be provided in one prompt."),  # vLLM
        ("images", 500, "this model only supports one image while more than one image requested"),
        ("logprobs", 403, "You are not allowed to request logprobs from this model"),  # OpenAI
        (
            "temperature",
            400,
            "Unsupported value: 'temperature' does not support 0 with this model.",
        ),
        (
            "max_tokens",
            400,
            "Unsupported parameter: 'max_tokens' is not supported with this model.",
        ),
    ],
)
def test_what_a_server_says_it_cannot_do_is_left_out_from_then_on(
    server, caplog, option, status, message
):
    def fault(body, images):
        return (images > 1 if option == "images" else option in body) and (status, message)

    server.fault, model = fault, Models(Settings(vision_model=server.url, retries=0)).vision
    chances = [0, 1] if option == "logprobs" else [0.2, 0.8]
    assert choose(model) == choose(model) == pytest.approx(chances)
    assert (len(server.seen), len(caplog.records)) == (3, 1)


@pytest.mark.parametrize("fault", [400, 500, (400, "You uploaded an unsupported image.")])
def test_a_failure_that_names_no_limit_teaches_nothing(server, fault):
    server.fault = lambda *_: len(server.seen) < 4 and fault
    model = Models(Settings(vision_model=server.url)).vision
    with pytest.raises(ScrubjayError, match="failed"):
        choose(model)
    server.fault = lambda *_: None
    assert choose(model) == pytest.approx([0.2, 0.8])
    assert images_in(server.seen[-1][1]) == 2


def test_a_model_that_thinks_is_given_room_and_its_thinking_is_left_out(server):
    def says(body):  # as Ollama does
        is_cut = body["max_tokens"] < 1000
        content = "" if is_cut else "<think>A is wrong.</think>\nB"
        return {"content": content, "reasoning": "Let me see"}, "length" if is_cut else "stop"

    server.says, model = says, Models(Settings(vision_model=server.url)).vision
    assert (choose(model), model.generate(["Which?"], 8), len(server.seen)) == ([0, 1], "B", 3)


@pytest.mark.parametrize("strategy", ["agent", "published"])
@pytest.mark.parametrize(
    ("says", "cause"),
    [
        (saying("", "length"), "still thinking"),
        (saying("<think>Perhaps A", "length"), "still thinking"),
        (saying(""), "overflows the context"),  # LM Studio
        (saying(None, refusal="I cannot help."), "it refused: 'I cannot help"),
    ],
)
def test_no_reply_is_an_error_that_names_the_cause(server, demo, strategy, says, cause):
    server.says, settings = says, Settings(model=server.url, strategy=strategy, planner="rules")
    with pytest.raises(ScrubjayError, match=cause):
        scrubjay.ask(demo, SHOP, ["Omar", "Patricia"], settings=settings)


def test_a_reply_that_is_cut_off_or_names_no_option_is_never_taken_for_an_answer(server, demo):
    server.says = saying("It is Patricia [E1], or else", "length")
    assert scrubjay.ask(demo, SHOP, model=server.url).status == "unsure"
    with pytest.raises(ScrubjayError, match="asked for one of A, B, and replied 'It is"):
        choose(Models(Settings(model=server.url)).vision)


def test_a_stream_leaves_out_thinking_and_an_error_inside_it_is_raised(server):
    server.says, heard = saying("<think>No.</think>Yes"), []
    model = Models(Settings(model=server.url)).text
    server.fault = lambda *_: (200, {"message": "The model has crashed"})
    with pytest.raises(ScrubjayError, match="has crashed"):
        model.stream(["Well?"], 9, bool)
    server.fault = lambda *_: None
    assert model.stream(["Well?"], 9, lambda text: heard.append(text) or True) == "Yes"
    assert sorted(set(heard)) == ["Y", "Ye", "Yes"]


def test_the_loop_calls_tools_natively_and_reports_its_calls_and_tokens(server, demo):
    call = {"name": "read", "arguments": '{"track": "text"}'}
    replies = [
        saying(None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": call}]),
        saying("Patricia [E3]."),
    ]
    server.says = lambda body: replies.pop(0)(body)
    result = command("ask", demo, SHOP, "--model", server.url)
    assert result.stdout.startswith("Patricia.")
    assert result.stderr.splitlines() == [
        "read(track=text)",
        "2 model calls, 200 tokens in and 14 out.",
    ]
    assert "default" not in json.dumps(server.seen[0][1]["tools"])  # which Azure refuses


@pytest.fixture(scope="module")
def portrait(tmp_path_factory):
    """One frame, since the local vision model describes each for a model that reads only text."""
    return write(tmp_path_factory.mktemp("portrait") / "v.mp4", [(1, photo("astronaut"))], rate=1)


@pytest.mark.parametrize(
    ("is_refused", "status", "message", "note"),
    [
        (lambda body: "tools" in body, 400, "library/x does not support tools", "'tools'"),
        (lambda body: "tools" in body, 500, "tools param requires --jinja flag", "'tools'"),
        (lambda body: "tools" in body, 400, '"auto" tool choice requires --enable-auto', "'tools'"),
        (images_in, 500, "image input is not supported - hint: provide the mmproj", "only text"),
        (images_in, 400, "facebook/opt-125m is not a multimodal model", "only text"),
        (None, 400, "This model's maximum context length is 4096", "4,096"),
        (
            None,
            200,
            "loaded with context length of only 4096 tokens",
            "4,096",
        ),
    ],
)
def test_the_loop_goes_on_within_a_limit_that_it_meets(
    server, portrait, is_refused, status, message, note
):
    is_refused = is_refused or (lambda _: len(server.seen) == 1)
    server.fault = lambda body, images: is_refused(body) and (status, message)
    server.says = saying("Orange [E1].")
    settings = Settings(model=server.url, retries=0)
    answer = scrubjay.ask(portrait, "What colour is the astronaut's suit?", settings=settings)
    assert (answer.found, answer.usage.calls, len(server.seen)) == (True, 1, 2)
    assert note in answer.notes[0]
    assert ('{\\"action\\"' in json.dumps(server.seen[1][1])) == (note == "'tools'")


@pytest.mark.parametrize(
    ("listed", "pages"),
    [
        ({"max_model_len": 5000}, {}),
        ({"owned_by": "llamacpp"}, {"/props": {"default_generation_settings": {"n_ctx": 5000}}}),
        (
            {"owned_by": "organization_owner"},
            {"/api/v0/models": {"data": [{"id": "only", "loaded_context_length": 5000}]}},
        ),
        (
            {"owned_by": "library"},
            {"/api/ps": {"models": [{"name": "only:latest", "context_length": 5000}]}},
        ),
    ],
)
def test_a_prompt_is_fitted_to_the_context_that_the_server_reports(server, listed, pages):
    server.pages = {"/v1/models": {"data": [{"id": "only"} | listed]}} | pages
    model = Models(Settings(model=server.url)).vision
    model.generate([photo("cat")] * 8, 8)
    assert images_in(server.seen[0][1]) == 1
    with pytest.raises(ScrubjayError, match="does not fit the 5,000 tokens"):
        model.generate(["word " * 6000], 8)


def test_the_doctor_fails_a_model_that_replies_but_is_wrong(server):
    found = islice(checks(Settings(model=server.url)), 2)
    assert [(check.state, "sample wrong" in check.error) for check in found] == [
        ("failed", True)
    ] * 2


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
