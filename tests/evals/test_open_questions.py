import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from scrubjay import evals
from scrubjay.cli import app
from scrubjay.errors import InputError
from scrubjay.evals.asking import Evaluator
from scrubjay.evals.marking import has_hit, mark, rouge_1
from scrubjay.evals.replies import first_number, first_time_s
from scrubjay.evals.runner import select
from scrubjay.evals.suite import Result
from scrubjay.evals.summary import append_result, read_results
from scrubjay.evidence import Answer, Citation


def suite_of(folder, *rows):
    lines = (json.dumps({"video": "v.mp4", "question": "What?"} | row) for row in rows)
    (folder / "questions.jsonl").write_text("\n".join(lines))
    return evals.load_suite(folder)


def reply(text):
    return Answer(text=text or "The video does not say.", found=bool(text))


@pytest.mark.parametrize(
    ("row", "right", "not_right"),
    [
        ({"must": [["red", "pink"], ["car"]]}, ["A PINK car."], ["A red cart.", "Red.", None]),
        ({"must": [["6"]]}, ["Gate 6."], ["At 0:06.", "At 6:10.", "6.5"]),
        ({"must": [["16"]]}, ["Note:16"], ["At 0:16."]),
        ({"must": [["say"]]}, ["say " * 80], ["say " * 81, None]),
        ({"must": [["a"]], "max_words": 2, "reject": ["b"]}, ["a c"], ["a b", "a c c"]),
        ({"starts": "no"}, ["No, it is red.", '"no"'], ["Nobody.", "Yes, no doubt.", None]),
        ({"starts": "no", "decline_ok": True}, ["No.", None], ["Yes."]),
        ({"time_s": [60, 65]}, ["2 cars at 1:05", "0:01:00"], ["0:10 to 1:02", "62 s", "1:06"]),
        ({"number": [0, 3]}, ["At 4:10, three of 9.", "0"], ["Twenty-one", "At 0:02.", None]),
        ({"reference": None}, [None], ["A car."]),
    ],
)
def test_an_open_reply_is_right_if_it_passes_every_check(tmp_path, row, right, not_right):
    [question] = suite_of(tmp_path, {"reference": "Some words."} | row).questions
    assert [text for text in right + not_right if mark(question, reply(text))] == right


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Someone paid 1,200.50.", 1200.5),
        ("two hundred and forty-one", 241),
        ("two and three", 2),
        ("twenty ten-pound notes", 20),
        ("about 2.5 million", 2.5e6),
        ("From 0:10-0:12 there are 3-4.", 3),
        ("Often, at 1:02:03.", None),
    ],
)
def test_the_first_number_is_read_whole(text, number):
    assert first_number(text) == number


@given(st.integers(0, 9999), st.integers(0, 10**6), st.text())
def test_a_time_and_a_number_are_told_apart_whatever_follows(seconds, count, rest):
    text = f"At {seconds // 60}:{seconds % 60:02}, {count:,} cars {rest}"
    assert (first_time_s(text), first_number(text)) == (seconds, count)


def test_a_spreadsheet_takes_the_same_fields(tmp_path):
    (tmp_path / "suite.csv").write_text(
        "video,question,answer,reference,must,starts,time_s,number,max_words,decline_ok,after\n"
        "v.mp4,What?,,A car.,red|pink; car,yes,0:05-1:00,2-3.5,9,TRUE,Who?|Why?\n"
        "v.mp4,What?,,A car.\n"
        "v.mp4,What?\n"
    )
    from_cells = evals.load_suite(tmp_path).questions
    row = {
        "reference": "A car.", "must": [["red", "pink"], ["car"]], "starts": "yes",
        "time_s": [5, 60], "number": [2, 3.5], "max_words": 9, "decline_ok": True,
        "after": ["Who?", "Why?"],
    }  # fmt: skip
    rows = (row, {"reference": "A car."}, {"reference": None})
    assert from_cells == suite_of(tmp_path, *rows).questions
    assert [question.marking for question in from_cells] == ["checks", "reference", "declines"]


@pytest.mark.parametrize(
    "row",
    [{"must": [[]]}, {"starts": "no way"}, {"number": "few"}, {"max_words": 0}, {"decline_ok": 7}],
)
def test_a_check_that_cannot_be_read_is_a_broken_row_that_names_it(tmp_path, row):
    [cause] = suite_of(tmp_path, {}, row).broken
    assert next(iter(row)) in cause


def test_a_reference_alone_is_scored_by_rouge_with_stemming(tmp_path):
    [question] = suite_of(tmp_path, {"reference": "The buttons glowed."}).questions
    assert rouge_1(question, reply("Glowing button")) == pytest.approx(0.8)
    assert rouge_1(question, reply(None)) == 0


def test_a_hit_is_short_and_touches_a_widened_span():
    cited = [
        Citation(video="v", start_s=start_s, end_s=end_s, track="t", text="")
        for start_s, end_s in ((22, 52), (0, 8), (22.1, 30), (0, 31))
    ]
    assert [has_hit([c], [(10, 20)]) for c in cited] == [True, True, False, False]


def test_whole_videos_are_chosen_by_path_name_or_stem(tmp_path):
    suite = suite_of(tmp_path, *({"video": f"clips/{name}.mp4"} for name in "abcd"))
    chosen = select(suite, videos=["clips/a.mp4", "b.mp4", "d"])
    assert [question.id for question in chosen] == ["0", "1", "3"]
    with pytest.raises(InputError, match="zebra"):
        select(suite, videos=["zebra"])


def test_results_start_on_the_first_line_and_a_torn_one_stays_apart(tmp_path):
    first, second = (Result(question=q) for q in suite_of(tmp_path, {}, {}).questions)
    append_result(tmp_path, first)
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"question": {"id')
    append_result(tmp_path, second)
    assert [line[0] for line in (tmp_path / "results.jsonl").read_text().splitlines()] == ["{"] * 3
    assert list(read_results(tmp_path).values()) == [first, second]


def test_reports_give_right_declined_and_wrong_apart(tmp_path, monkeypatch):
    """The product is replaced by one that repeats the question, to reach each outcome."""

    def echo(self, text, options, at, messages):
        said = " ".join([*messages, text])
        answer = reply(None if text == "decline" else said)
        return {"answer": answer, "evidence": [], "timings": {}, "messages": [said]}

    monkeypatch.setattr(Evaluator, "_open", lambda *_: None)
    monkeypatch.setattr(Evaluator, "_invoke", echo)
    (tmp_path / "v.mp4").touch()
    suite_of(
        tmp_path,
        {"question": "car", "after": ["big", "red"], "must": [["big red car"]], "group": "a"},
        {"question": "decline", "must": [["car"]], "group": "a"},
        {"question": "car", "reference": None, "group": "b"},
        {"question": "red car", "reference": "blue car", "spans": [[1, 2]], "kind": "specific"},
    )
    shown = CliRunner().invoke(app, ["eval", str(tmp_path), "--out", str(tmp_path / "run")]).stdout
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert summary["outcomes_by_group"] == {
        "a": {"right": 1, "declined": 1, "wrong": 0},
        "b": {"right": 0, "declined": 0, "wrong": 1},
    }
    assert (summary["rouge_1"]["value"], summary["not_scored"]) == (0.5, 0)
    assert summary["first_citation_hit"]["size"] == 1
    assert "1 right (33%), 1 declined (33%), 1 wrong (33%)" in shown
    assert "Declined: The video" in (tmp_path / "run" / "report.html").read_text()
