import html
import re
import shutil
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import scrubjay
from scrubjay import Settings
from scrubjay.media.container import probe
from tests.footage import photo, sign, soundtrack, talk, write
from tests.scripted import Scripted, number_of

expect.set_options(timeout=60_000)

GATE = """
import pathlib, time
from scrubjay import Tool
class Gate(Tool):
    name = "gate"
    def observe(self, feed):
        while not pathlib.Path(r"OPEN").exists():
            feed.advance(0)
            time.sleep(0.05)
        return []
"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page, errors, hosts = context.new_page(), [], set()
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on(
            "request", lambda sent: hosts.add(urlsplit(sent.url.removeprefix("blob:")).hostname)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert (errors, hosts) == ([], {"127.0.0.1"})


def enter(page, client, rest=""):
    page.goto(f"{client.base_url}/#token=secret{rest}")


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name).first.click()


def send(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def ask(page, question):
    send(page, question)
    turn = page.locator(".turn", has=page.locator(".question", has_text=question)).last
    expect(turn.locator("summary")).to_be_visible()
    return turn


def saved(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path()


def test_index_ask_seek_read_search_and_save(home, start, page, tmp_path):
    markup = '<img src=x onerror="throw 1">'
    lines = ["The exam is on Friday.", f"Type {html.escape(markup, quote=False)} to begin."]
    shots = [(6, photo("cat")), (3, sign("Exam room")), (6, sign("Exam room\nRoom K14"))]
    video = talk(tmp_path / "served" / "term 1" / "lesson.mp4", shots, lines)
    with start([tmp_path / "served"]) as client:
        enter(page, client)
        expect(page.locator("#moments")).to_contain_text(re.compile("served / term 1not indexed"))
        press(page, "Index 1 video")
        expect(page.locator("#videos .complete")).to_be_visible()
        expect(page.locator("#viewer")).to_be_hidden()
        press(page, "lesson.mp4", "#videos")
        expect(page.locator("#lines .row").last).to_contain_text(markup)
        assert "secret" not in page.url

        turn = ask(page, "Which room is the exam in?")
        expect(turn.locator(".answer")).to_contain_text("K14")
        expect(turn.locator(".card").first.locator(".box")).to_have_count(2)
        expect(page.locator("#timeline .cited").first).to_be_visible()
        turn.locator(".cite").first.click()
        page.wait_for_function("() => player.currentTime >= 9 && player.videoWidth == 640")
        assert "data:image/jpeg" in saved(page, "Save page").read_text()
        assert probe(saved(page, "Save clip")) > 5
        press(page, "Save…")
        assert saved(page, "Save the transcript").read_text().startswith("[0:00] The exam is on")

        page.get_by_role("tab", name="On screen").click()
        expect(page.locator("#lines .row")).to_have_text(["0:06Exam room / Room K14"])
        page.evaluate("player.pause()")
        box = page.locator("#timeline").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 3, box["y"] + 5)  # inside a chapter
        expect(page).to_have_url(re.compile(r"t=(5|4\.9)$"))
        expect(page.locator("#timeline .labels span").first).to_have_text("0:00")
        expect(ask(page, "What is this?").locator(".answer")).to_contain_text(
            re.compile("cat", re.I)
        )

        page.reload()
        page.wait_for_function("() => Math.round(player.currentTime) == 5")
        page.keyboard.press("/")
        page.keyboard.type("a cat\nand more")
        expect(page.locator("#moments .card").first).to_contain_text("frames · lesson.mp4")
        page.go_back()
        expect(page.locator("#title")).to_have_text("lesson.mp4")
        page.go_forward()
        expect(page.locator("#moments .card").first).to_be_visible()
        scrubjay.forget(video)
        expect(page.locator("#moments")).to_have_text("Nothing matches.")
        assert b"K14" not in (home / "conversations.sqlite").read_bytes()


def test_conversations_follow_their_video_and_survive_a_restart(own_shelf, start, page):
    page.set_viewport_size({"width": 390, "height": 700})
    with start([own_shelf.folder / "meetings"]) as client:
        enter(page, client, "&since=2031-01-01")
        expect(page.locator("#moments")).to_contain_text("between those dates")
        press(page, "Show all dates")
        send(page, "Who is the new head of design?")
        expect(ask(page, "Where is she moving from?").locator(".answer")).to_have_text("Dublin")
        page.locator(".turn .card").last.click()
        expect(page.locator("#title")).to_have_text("hiring_20260410.mp4")
        expect(page.locator("#stage")).to_be_in_viewport(ratio=0.9)
        expect(page.get_by_placeholder("Ask about this video")).to_be_visible()
        expect(page.locator("#timeline .cited").first).to_be_visible()
        expect(ask(page, "What is the budget for next year?").locator(".status")).to_contain_text(
            "Not"
        )
        press(page, "All videos", "nav")
        press(page, "budget.mp4", "#moments")
        expect(page.locator("#lines")).to_contain_text("Vienna")
        expect(page.locator("[data-name=Evidence] span")).to_have_count(0)
    expect(page.locator("#lost")).to_be_visible()

    Path(own_shelf.budget).rename(moved := own_shelf.folder / "budget.moved")
    try:
        with start([own_shelf.folder / "meetings"], port=client.base_url.port) as client:
            page.goto(str(client.base_url))
            expect(page.locator(".answer")).to_have_text(["Marta", "Dublin"])
            press(page, "file is gone", "#moments")
            expect(page.locator("#moments .card")).to_have_count(1)
    finally:
        moved.rename(own_shelf.budget)


def test_uploads_and_their_jobs(home, start, page, tmp_path, monkeypatch):
    (tmp_path / "gate.py").write_text(GATE.replace("OPEN", str(tmp_path / "open")))
    monkeypatch.setenv("SCRUBJAY_TOOLS", str(tmp_path / "gate.py"))
    monkeypatch.setenv("SCRUBJAY_WITHOUT", "ocr,embedding")
    videos = [talk(tmp_path / f"{i}.mp4", [(2, sign(str(i)))]) for i in range(5)]
    (tmp_path / "bad.mp4").write_text("not a video")
    with start([]) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Token").fill("wrong")
        press(page, "Open")
        expect(page.locator("#token-error")).to_contain_text("not this server's")
        page.get_by_label("Token").fill("http://host/#token=secret")
        with page.expect_navigation():
            press(page, "Open")
        expect(page.locator("#moments")).to_contain_text("No videos")
        page.locator("#upload").set_input_files([tmp_path / "bad.mp4", *videos])
        expect(page.locator("#jobs")).to_contain_text("4 jobs waiting")
        expect(page.locator("#jobs .error")).to_contain_text("Cannot read bad.mp4")
        press(page, "Cancel", "#jobs")
        expect(page.locator("#jobs")).to_contain_text("Cancelled: 0.mp4")
    next(home.glob("uploads/*/4.mp4")).write_text("damaged since")
    (tmp_path / "open").touch()
    with start([], port=client.base_url.port) as client:
        page.reload()
        expect(page.locator("#videos .complete")).to_have_count(3)
        expect(page.locator("#jobs .name")).to_have_text(["Cancelled: 0.mp4", "Failed: 4.mp4"])
        press(page, "Retry", "#jobs")
        expect(page.locator("#videos .complete")).to_have_count(4)
        page.locator("#upload").set_input_files(shutil.copy(videos[1], tmp_path / "again.mp4"))
        expect(page.locator("#toast")).to_have_text("again.mp4 is already here, as 1.mp4.")
        assert not list(home.glob("uploads/*/again.mp4"))


@pytest.mark.parametrize(
    ("name", "codecs"), [("old.avi", {"codec": "mpeg4"}), ("film.mkv", {"audio_codec": "mp2"})]
)
def test_a_format_that_a_browser_cannot_play_has_one_timeline(
    home, start, page, tmp_path, name, codecs
):
    video = write(tmp_path / name, [(60, sign("", "red"))], soundtrack(60, (41, "shop")), **codecs)
    key = scrubjay.index_video(video, settings=Settings(without=["ocr", "embedding", "asr"])).key
    with start([tmp_path]) as client:
        enter(page, client, f"&video={key}&t=40")
        page.wait_for_function("() => player.videoWidth == 640 && player.readyState > 2")
        assert page.evaluate("[player.duration, player.currentTime]") == pytest.approx(
            [60, 40], abs=0.3
        )
        page.evaluate("player.muted = true; player.playbackRate = 4; player.play()")
        page.wait_for_function("() => player.ended")
        page.locator("#timeline").press("Home")
        page.keyboard.press("k")
        page.wait_for_function("() => 4 < player.currentTime && player.currentTime < 30")
        assert page.evaluate("[player.playbackRate, player.webkitAudioDecodedByteCount > 0]") == [
            4,
            True,
        ]


def test_a_leading_models_steps_show_as_they_happen(own_shelf, start, page):
    go_on = threading.Event()

    def reply(prompt):
        go_on.wait(60)
        said, shown = number_of("budget", prompt), number_of("Q5521", prompt)
        return f"Nine million [{said}]. It is on an invoice [{shown}]."

    model = Scripted(("read", {"track": "text"}), reply)
    with start([own_shelf.folder], settings=Settings(model=model)) as client:
        enter(page, client)
        press(page, "budget.mp4", "#videos")
        send(page, "What is the budget?")
        expect(page.locator(".steps")).to_have_text("read track text")
        go_on.set()
        expect(page.locator(".answer .cite")).to_have_count(2)
        expect(page.locator(".turn summary")).to_contain_text("2 calls")


def test_a_camera_shows_its_alerts_and_zones_and_a_citation_returns_to_live(home, start, page):
    zones = {"porch": {"step": [(0, 0.5), (1, 0.5), (1, 1)]}}
    settings = Settings(without=["captioner", "sightings", "asr"], zones=zones)
    with (
        scrubjay.watch(name="porch", alerts=["text: parcel"], settings=settings) as session,
        start([], streams=["porch"], settings=settings) as client,
    ):
        session.push(sign(""))
        enter(page, client)
        press(page, "porch", "#videos")
        page.wait_for_function("() => still.naturalWidth == 640")
        expect(page.locator("#zones span")).to_have_text("step")
        session.push(sign("Parcel\nCode P771"))
        expect(page.locator("#lines .row")).to_have_text(
            re.compile(r"\d\d:\d\d:\d\dAlert: text: parcel")
        )
        expect(page.locator("#timeline .alerts")).to_have_count(1)
        turn = ask(page, "What is the parcel code?")
        expect(turn.locator(".answer")).to_contain_text("P771")
        expect(turn.locator(".time").first).to_have_text(re.compile(r"^\d\d:\d\d:\d\d$"))
        session.wait(6)
        page.evaluate("player.defaultPlaybackRate = 4")
        turn.locator(".card").first.click()
        page.wait_for_function("() => !player.hidden && player.videoWidth == 640")
        expect(page.locator("#still")).to_be_visible()
