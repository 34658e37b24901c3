import json
import shutil

import pytest
from langchain_core.language_models import FakeListChatModel

from scrubjay import ScrubjayError, Settings, evals
from tests.footage import DEMO, command, sign, write

SUITE = DEMO.with_name("suite.jsonl")


@pytest.fixture(scope="module")
def run(demo, tmp_path_factory):
    return evals.evaluate(SUITE, out=tmp_path_factory.mktemp("run"))


def suite_of(tmp_path, rows):
    (tmp_path / "suite.json").write_text(json.dumps(rows))
    return tmp_path / "suite.json"


def test_the_demo_suite_is_all_right_and_cited(run):
    assert [r.question.id for r in run.results if not r.correct or r.recalled is False] == []
    summary = json.loads((run.folder / "summary.json").read_text())
    assert (summary["accuracy"]["size"], summary["declined_unanswerable"]["value"]) == (16, 1)
    assert summary["by_group"].keys() == {"seen", "words", "when", "across", "absent"}
    assert summary["mean_node_s"]["ranker"] > 0


def test_a_run_records_its_models_revisions(run):
    assert len(run.manifest["revisions"]["openai/whisper-base"]) == 40
    assert run.manifest["recipe"]["method"]["selection"] == "relevant"


def test_no_answer_depends_on_the_order_or_the_cache(run, tmp_path):
    rows = [json.loads(line) for line in SUITE.read_text().splitlines()][::-2]
    again = evals.evaluate(
        suite_of(tmp_path, rows),
        out=tmp_path / "run",
        video_root=DEMO.parent,
        settings=Settings(cache=False),
    )
    assert [r.answer for r in again.results] == [r.answer for r in run.results[::-2]]


def test_a_run_that_was_cut_short_resumes(run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "run")
    (folder / "results.jsonl").write_bytes((folder / "results.jsonl").read_bytes()[:-50])
    asked = []
    resumed = evals.evaluate(SUITE, out=folder, progress=lambda *counts: asked.append(counts))
    assert asked == [(1, 1)]
    assert (
        [r.answer for r in evals.Run.load(folder).results]
        == [r.answer for r in resumed.results]
        == [r.answer for r in run.results]
    )
    with pytest.raises(ScrubjayError, match="a run with other settings"):
        evals.evaluate(SUITE, out=folder, settings=Settings(preset="blind"))


def test_an_ablation_is_compared_question_by_question(run, tmp_path):
    deaf = evals.evaluate(
        SUITE,
        out=tmp_path,
        kinds=["narration-open", "slide-open"],
        settings=Settings(without=["asr"]),
    )
    comparison = evals.compare(run, deaf)
    assert (comparison.only_first, comparison.only_second) == (
        ["narration-open-1", "narration-open-2"],
        [],
    )
    assert "+50.0%  on 4 questions" in command("compare", run.folder, tmp_path).stdout


def test_missing_videos_are_counted_and_misses_show_their_frames_as_text(demo, tmp_path):
    rows = [
        {
            "video": demo,
            "question": "<script>What colour is the astronaut's suit?",
            "options": ["orange", "blue"],
            "answer": "B",
        },
        {"video": "gone.mp4", "question": "Who?", "answer": None},
        {"video": demo},
    ]
    run = evals.evaluate(suite_of(tmp_path, rows), out=tmp_path / "run")
    summary, page = run.summary(), (run.folder / "report.html").read_text()
    assert (summary["accuracy"].size, len(summary["failed"]), len(summary["broken"])) == (1, 1, 1)
    assert "data:image/jpeg;base64," in page
    assert "gone.mp4 is not under" in page
    assert "<script>" not in page


def test_a_dry_run_lists_what_is_missing_and_indexes_nothing(tmp_path, home):
    write(tmp_path / "here.mp4", [(36, sign("x"))], rate=1)
    rows = [{"video": name, "question": "Who?"} for name in ("here.mp4", "gone.mp4")]
    plan = json.loads(command("eval", suite_of(tmp_path, rows), "--dry-run", "--json").stdout)
    assert (plan["missing"], plan["hours_to_index"]) == (["gone.mp4"], pytest.approx(0.01))
    assert not home.exists()


def test_proactive_questions_are_replayed_as_alerts(demo, tmp_path):
    def row(due):
        asked = {
            "task_type": "Proactive Output",
            "question": 'When a cat appears, output "Cat".',
            "time_stamp": "00:00:03",
        }
        return {
            "video_path": "./demo.mp4",
            "questions": [asked | {"ground_truth_time_stamp": due, "ground_truth_output": "Cat"}],
        }

    run = evals.evaluate(
        suite_of(tmp_path, [row("00:00:12"), row("00:00:15")]),
        out=tmp_path / "run",
        video_root=DEMO.parent,
    )
    assert [result.correct for result in run.results] == [1, 0]


def test_earlier_questions_are_asked_first_and_only_the_last_is_marked(demo, tmp_path):
    row = {"video": demo, "question": "and the ticket machine?", "must": [["K7315"]]}
    after = {"after": ["What is the fault code of the goods lift?"]}
    [result] = evals.evaluate(suite_of(tmp_path, [row | after]), out=tmp_path / "run").results
    assert result.answer.text == "K7315"
    assert result.outcome == "right"


def test_streamrag_does_not_score_a_question_that_is_not_live(tmp_path, home):
    rows = [{"video": str(DEMO), "question": "Who?", "answer": "Al"}]
    settings = Settings(preset="streamrag")
    run = evals.evaluate(suite_of(tmp_path, rows), out=tmp_path / "run", settings=settings)
    assert (run.summary()["not_scored"], run.accuracy, run.results[0].answer) == (1, None, None)


def test_a_judge_marks_open_tasks(demo, tmp_path):
    rows = [
        {
            "video": "demo.mp4",
            "duration": 42,
            "question": "Who will run the gift shop?",
            "answer": "Patricia will.",
            "question_type": "subPlot",
        }
    ]
    options = {"suite": suite_of(tmp_path, rows), "video_root": DEMO.parent}
    assert evals.evaluate(**options, out=tmp_path / "a").summary()["not_scored"] == 1
    assert (
        evals.evaluate(
            **options, out=tmp_path / "b", judge=FakeListChatModel(responses=["4"])
        ).accuracy.value
        == 0.75
    )
