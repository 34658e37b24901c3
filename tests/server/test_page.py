import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import scrubjay
from tests.footage import photo, sign, talk

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        errors, hosts = [], set()
        page.on("pageerror", errors.append)
        page.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(":")[0]))
        yield page
        assert (errors, hosts) == ([], {"127.0.0.1"})


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()
    turn = page.locator(".turn").last
    expect(turn.locator("summary")).to_be_visible()
    return turn


def test_add_ask_seek_read_and_search(folder, start, page, tmp_path):
    markup = '<img src=x onerror="throw 1">'
    lines = [
        "The exam is on Friday.",
        f"Type {markup.replace('<', '&lt;').replace('>', '&gt;')} to begin.",
    ]
    talk(folder / "lesson.mp4", [(6, photo("cat")), (9, sign("Exam room\nRoom K14"))], lines)
    with start([folder], token="secret") as client:
        page.goto(f"{client.base_url}/#token=secret")
        page.get_by_role("button", name="Add a video").click()
        page.get_by_role("button", name="lesson.mp4").click()
        expect(page.locator("#title")).to_have_text("lesson.mp4")
        expect(page.locator("#lines .row").last).to_contain_text("to begin.")
        assert "secret" not in page.url

        turn = ask(page, "Which room is the exam in?")
        expect(turn.locator(".answer")).to_contain_text("K14")
        expect(turn.locator(".card").first.locator(".box")).to_have_count(2)
        expect(page.locator("#timeline .cited").first).to_be_visible()
        turn.locator("summary").click()
        expect(turn.locator(".node", has_text="ocr")).to_contain_text("ms")
        turn.locator(".card").first.click()
        page.wait_for_function("() => player.currentTime >= 6 && player.videoWidth == 640")
        expect(ask(page, markup).locator(".question")).to_have_text(markup)

        page.get_by_role("tab", name="Chapters").click()
        expect(page.locator("#lines b").last).to_have_text("Exam room")
        page.get_by_label("Search").fill("a cat")
        page.keyboard.press("Enter")
        expect(page.locator("#moments .card").first).to_contain_text("frames · lesson.mp4")

        # A format that no browser plays is cut on demand.
        old = talk(tmp_path / "old.avi", [(3, sign("", "red"))], codec="mpeg4")
        page.locator("#upload").set_input_files(old)
        expect(page.locator("#title")).to_have_text("old.avi")
        page.wait_for_function("() => player.src.includes('clip') && player.videoWidth == 640")


def test_a_live_session_shows_its_newest_frame_and_answers(home, start, page):
    settings = scrubjay.Settings(without=["captioner"])
    with (
        scrubjay.watch(name="porch", settings=settings) as session,
        start([], streams=["porch"]) as client,
    ):
        session.push(sign("Parcel\nCode P771"))
        page.goto(f"{client.base_url}/#token=secret")
        page.locator("#videos").get_by_role("button", name="porch live").click()
        page.wait_for_function("() => still.naturalWidth == 640")
        page.get_by_role("tab", name="On screen").click()
        expect(page.locator("#lines")).to_contain_text("P771")
        expect(ask(page, "What is the parcel code?").locator(".answer")).to_contain_text("P771")
