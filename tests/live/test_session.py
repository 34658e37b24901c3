import json
import threading
import time
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from PIL import Image

import scrubjay
from scrubjay import Record, Settings, Tool
from scrubjay.errors import InputError
from scrubjay.index import catalog
from scrubjay.index.conversations import Conversations
from scrubjay.tools.alerts import Condition
from tests.footage import eventually, open_store, photo, sign, soundtrack

THINGS = ["a cat", "a rocket", "a cup of coffee"]


def watch(settings=None, **options):
    without = ["captioner", *["sightings"] * ("alerts" not in options)]
    return scrubjay.watch(settings=Settings(without=without, **settings or {}), **options)


def show(session, name, seconds=1.2):
    """Waits until the picture is in the index too, however busy the machine is."""
    session.push(photo(name))
    time.sleep(seconds)
    shown_s = session.status.newest_s
    eventually(lambda: min(session.status.indexed_s[t] for t in ("frames", "embedding")) > shown_s)


def test_now_is_the_newest_frame_though_its_event_is_still_open():
    with watch(name="desk") as session:
        for name, expected in (("cat", "a cat"), ("rocket", "a rocket")):
            show(session, name)
            assert session.ask("What do you see?", THINGS).text == expected
        assert session.ask("What was shown before this?", THINGS).text == "a cat"
        state = session.graph.invoke(
            {"video": "desk", "question": "What do you see?", "options": THINGS}
        )
        assert (state["fusion"].composite, state["fusion"].depth) == (1, 0)
        with pytest.raises(InputError, match="already being watched"):
            watch(name="Desk")


def test_a_camera_carries_on_across_restarts_and_answers_by_the_wall_clock():
    with watch(name="porch") as session:
        show(session, "cat")
    yesterday = (datetime.now() - timedelta(days=1)).replace(hour=15, minute=10, second=0)
    with open_store("porch") as store:
        store.set_fact("origin", yesterday.timestamp())
    stopped = scrubjay.ask("porch", "What was there at 15:10 yesterday?", THINGS)
    assert (stopped.found, stopped.text) == (True, "a cat")
    assert "not being received" in stopped.notes[0]
    assert not scrubjay.ask("porch", "What was there a minute ago?").found
    with watch(name="porch") as session:
        show(session, "rocket")
        then = session.ask("What was there at 15:10 yesterday?", THINGS)
        assert (then.text, then.citations[0].clock[11:16]) == ("a cat", "15:10")
        with av.open(urlsplit(then.citations[0].media_uri).path) as recording:
            assert next(recording.decode(video=0)).width == 640
        unseen = session.ask("What was there at 18:00 yesterday?")
        assert not unseen.found
        assert "Nothing was recorded from" in unseen.notes[0]
        assert session.ask("What is there now?", THINGS).notes == []


def test_old_footage_expires_and_the_answer_says_so():
    with watch({"retention_hours": 0.05}, name="lab", realtime=False) as session:
        session.push(sign("The old code is 1111"), 0)
        for second in range(20, 400, 20):
            session.push(sign("The new code is 2222" if second > 300 else ""), second)
    assert [record.text for record in scrubjay.export("lab", "text")] == ["The new code is 2222"]
    assert "has expired" in session.ask("What was shown at 0:10?").notes[0]


def test_a_servers_turns_expire_with_the_footage_that_they_cite(home):
    threads, cited = Conversations(home, ""), [("Lab", 10), ("lab", 390), ("talk.mp4", 10)]
    with watch({"retention_hours": 0.05}, name="lab", realtime=False) as session:
        for video, end_s in cited:
            reply = {"citations": [{"video": video, "end_s": end_s}]}
            threads.add("t", [catalog.stream_key("lab")], reply, [])
        for second in range(0, 400, 20):
            session.push(sign(""), second)
    assert [tuple(turn.reply["citations"][0].values()) for turn in threads.turns("t")] == cited[1:]


def test_disk_use_stays_under_its_cap(home):
    rng = np.random.default_rng(0)
    settings = Settings(retention_gb=0.008, without=["captioner", "ocr", "embedding", "sightings"])
    with scrubjay.watch(name="snow", realtime=False, settings=settings) as session:
        for second in range(0, 1200, 6):
            session.push(Image.fromarray(rng.integers(0, 255, (180, 320, 3), np.uint8)), second)
    assert 2e6 < catalog.disk_use(home) < 8e6
    assert scrubjay.export("snow", "frames")[-1].start_s == 1194


def test_a_slow_tool_skips_and_is_counted_while_the_frames_keep_up():
    release = threading.Event()

    class Slow(Tool):
        name = "slow"
        patience_s = 0.5

        def observe(self, feed):
            for frame in feed.frames():
                release.wait(120)
                yield Record(frame.time_s, frame.time_s, "Seen.")

    with watch(tools=[Slow]) as session:
        for name in ("cat", "coffee", "astronaut", "rocket"):
            show(session, name)
        answer = session.ask("What is there now?", THINGS)
        release.set()
        assert answer.text == "a rocket"
        eventually(lambda: len(scrubjay.export(session.name, "slow")) == 2)
        _, second, _, fourth = scrubjay.export(session.name, "frames")
        assert session.status.skipped_s["slow"] == pytest.approx(fourth.start_s - second.start_s)


def test_alerts_fire_once_for_each_occurrence_to_a_callback_and_a_webhook():
    posted, called = [], []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    def fragile(alert):
        called.append(alert)
        raise RuntimeError

    conditions = [
        "a cat is in the room",
        "someone mentions the garden",
        "the screen shows K99",
        "a horse",
    ]
    shown = [
        photo("rocket"),
        photo("cat"),
        photo("cat").rotate(4),
        sign("Fault K98"),
        sign("Fault K99"),
        photo("cat"),
    ]
    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hook.server_port}"
        with watch(realtime=False, alerts=conditions, on_alert=fragile, webhook=address) as session:
            for i, image in enumerate(shown):
                session.push(image, 6 * i)
            session.push_sound(soundtrack(36, (2, "shop"), (13, "garden")), 0)
        hook.shutdown()
    assert sorted((int(a.time_s), a.condition, a.track) for a in called) == [
        (6, conditions[0], "frames"),
        (13, conditions[1], "speech"),
        (24, conditions[2], "text"),
        (30, conditions[0], "frames"),
    ]
    assert posted == [alert.model_dump() for alert in called]
    assert all(Image.open(urlsplit(alert.frame_uri).path).size == (640, 360) for alert in called)


@pytest.mark.parametrize(
    ("text", "track", "target"),
    [
        ("somebody says help", "speech", "help"),
        ("the budget is mentioned", "speech", "the budget"),
        ("a sign says CLOSED", "text", "CLOSED"),
        ("speech: fire", "speech", "fire"),
        ("a dog is in the room", "embedding", "a dog is in the room"),
    ],
)
def test_a_conditions_wording_says_where_to_look(text, track, target):
    condition = Condition.parse(text)
    assert (condition.tracks[0], condition.target) == (track, target)
