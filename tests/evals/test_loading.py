"""The benchmarks' rows here are invented, with the quirks of the real files."""

import json

import pytest

from scrubjay.errors import InputError
from scrubjay.evals import load_suite
from scrubjay.evals.benchmarks.longvideobench import cues
from scrubjay.evals.suite import Result
from scrubjay.evidence import Answer, Citation

ROWS = [
    {
        "id": "1",
        "video": "a.mp4",
        "question": "Où est le café, Zoë?",
        "options": ["Ici", "Là; oui"],
        "answer": "B",
        "at": 90,
        "spans": [[1.5, 3]],
    },
    {
        "id": "2",
        "video": "a.mp4",
        "question": "Qui a préparé le dîner?",
        "answer": ["Léa", "Lea"],
        "reject": ["Bo"],
    },
    {"id": "3", "video": "a.mp4", "question": "Pourquoi est-il fermé?", "answer": None},
]
SHEET = """Questions de révision;;;;;;;

 ID ;Video;QUESTION;Options;Answer;Reject;At;Spans
1;a.mp4;Où est le café, Zoë?;"Ici|Là; oui";b;;1:30;1,5-0:03
;;;;;;;
2;a.mp4;Qui a préparé le dîner?;;Léa|Lea;Bo;;
3;a.mp4;Pourquoi est-il fermé?;;;;;
"""


def load(tmp_path, content, name="suite.json", encoding="utf-8"):
    (tmp_path / name).write_bytes(
        (content if isinstance(content, str) else json.dumps(content)).encode(encoding)
    )
    return load_suite(tmp_path / name)


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def results(suite, *replies):
    """A reply of None is a question that was never answered."""
    return [
        Result(question=q)
        if reply is None
        else Result(
            question=q,
            answer=Answer(text=reply, choice=reply, found=True),
            correct=reply in q.accept,
        )
        for q, reply in zip(suite.questions, replies, strict=True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_csv_gives_the_same_questions_as_json_lines(tmp_path, encoding):
    clean = load(tmp_path, lines(ROWS), "s.jsonl")
    assert [question.marking for question in clean.questions] == ["choice", "contains", "declines"]
    assert (
        load(tmp_path, SHEET.replace("\n", "\r\n"), "s.CSV", encoding).questions == clean.questions
    )


def test_broken_rows_are_listed_with_their_lines(tmp_path):
    rows = [
        ROWS[0],
        ROWS[0] | {"answer": "E"},
        {"video": "a.mp4"},
        ROWS[1] | {"at": "noon"},
        ROWS[0],
    ]
    suite = load(tmp_path, lines(rows) + '\n{"cut', "s.jsonl")
    assert [question.id for question in suite.questions] == ["1", "1#2"]
    causes = [
        "line 2: the answer 'E'",
        "line 3: it has no 'question'",
        "line 4: Cannot read 'noon'",
        "line 6: not valid JSON",
    ]
    assert [row[: len(cause)] for row, cause in zip(suite.broken, causes, strict=True)] == causes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2", "column named 'question'"),
        ([{"x": 1}], "its fields are: x"),
        ("[{", "not valid JSON"),
    ],
)
def test_a_file_that_is_no_suite_says_why(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, content)


def test_video_mme_nested_with_trailing_commas_and_flat_in_parquet(tmp_path):
    from pyarrow import Table, parquet

    video = {"video_id": "007", "duration": "long", "domain": "D", "sub_category": "S"}
    question = {
        "question_id": "007-1",
        "task_type": "T",
        "question": "Which, ]?",
        "options": ["A. Tea.", "B. Jam."],
        "answer": "B",
    }
    nested = load(
        tmp_path,
        json.dumps([video | {"url": "-xY", "questions": [question]}]).replace('"B"}]', '"B",},]'),
    )
    parquet.write_table(
        Table.from_pylist([video | question | {"videoID": "-xY"}]), tmp_path / "t.parquet"
    )
    [one] = nested.questions
    assert load_suite(tmp_path / "t.parquet").questions == [one]
    assert (one.question, one.videos[0], one.options, one.accept) == (
        "Which, ]?",
        "data/-xY.mp4",
        ["Tea.", "Jam."],
        ["B"],
    )
    assert nested.benchmark.predictions(results(nested, "A")) == [
        video | {"questions": [question | {"response": "A"}]}
    ]


def test_mlvu_matches_answers_by_text_and_averages_over_tasks(tmp_path):
    def row(task, answer, candidates):
        return {
            "video": "v.mp4",
            "duration": 9,
            "question": "Q?",
            "question_type": task,
            "answer": answer,
        } | ({"candidates": candidates} if candidates else {})

    suite = load(
        tmp_path,
        [
            row("count", "1", ["2", "0", "1"]),
            row("ego", "cup", ["cup ", "mug", "cup"]),
            row("ego", "B", ["B", "A"]),
            row("findNeedle", "absent", ["x", "y"]),
            row("summary", "A long text.", None),
        ],
    )
    assert [question.accept for question in suite.questions] == [
        ["C"],
        ["A", "C"],
        ["A"],
        ["A long text."],
    ]
    assert (suite.questions[-1].marking, len(suite.broken)) == ("judge", 1)
    assert suite.benchmark.score(results(suite, "A", "C", "A", None))["M-Avg"] == 0.5


def test_longvideobench_counts_from_zero_and_shifts_its_subtitles(tmp_path):
    row = {
        "id": "a_0",
        "video_id": "@u",
        "video_path": "a.mp4",
        "subtitle_path": "a.json",
        "question": "Q?",
        "candidates": ["x", "y", "z"],
        "question_category": "T2A",
        "duration": 20,
        "duration_group": 60,
        "starting_timestamp_for_subtitles": 100,
    }
    labelled, unlabelled = load(
        tmp_path, [row | {"correct_choice": 0}, row | {"id": "a_1"}]
    ).questions
    assert (labelled.accept, labelled.videos[0], unlabelled.marking) == (
        ["A"],
        "videos/a.mp4",
        "none",
    )
    (tmp_path / "a.json").write_text(
        json.dumps(
            [
                {"timestamp": [5.0, 9.0], "text": "cut"},
                {"start": "00:01:42.5", "end": "00:01:44.0", "line": "one"},
                {"timestamp": [110.0, None], "text": "two"},
            ]
        )
    )
    assert [cue[:3] for cue in cues(tmp_path / "a.json", labelled)] == [
        (2.5, 4, "one"),
        (10, 20, "two"),
    ]


def test_lvbench_reads_its_spans_and_leaves_the_unanswered_out(tmp_path):
    qa = [
        {
            "uid": uid,
            "question": "Who?\n(A) Al\n(B) Bo",
            "answer": "B",
            "question_type": ["reasoning", "summarization"],
            "time_reference": span,
        }
        for uid, span in [("1", "101:21-101:20"), (2, "08:17-None"), ("3", "None-None")]
    ]
    suite = load(tmp_path, lines([{"key": "k", "type": "tv", "qa": qa}]), "v.jsonl")
    assert [q.spans for q in suite.questions] == [[(6080, 6081)], [(497, 497)], []]
    assert (suite.questions[0].question, suite.questions[0].options) == ("Who?", ["Al", "Bo"])
    marked = results(suite, "B", "A", None)
    assert suite.benchmark.score(marked) == {"overall": 0.5, "reasoning": 0.5, "summarization": 0.5}
    assert suite.benchmark.predictions(marked) == {"1": "B", "2": "A"}


def streaming(stamp="00:00:8", **fields):
    question = {
        "task_type": "T",
        "question": "Who?",
        "time_stamp": stamp,
        "answer": "B",
        "options": ["A. Al", "B. Bo"],
    }
    return {
        "video_path": "./videos/s.mp4",
        "time": "0:00 - 0:10】",
        "captions": "SPOILER",
        "questions": [question | fields],
    }


def test_streamingbench_takes_its_time_from_the_question_and_hides_the_captions(tmp_path):
    split = [
        "A. Al",
        "",
        "B. Bo and",
        "his dog",
        "C. Cy D. Di",
        "E. .",
        "F. Translated with DeepL.com",
    ]
    suite = load(tmp_path, [streaming(), streaming("00:24", options=split), streaming("00:12450")])
    assert [question.at for question in suite.questions] == [8, 24]
    assert suite.questions[1].options == ["Al", "Bo and his dog", "Cy", "Di"]
    assert "'00:12450', cannot be read" in suite.broken[0]
    assert "SPOILER" not in repr(suite.questions)


def test_streamingbench_passes_on_earlier_turns_and_reads_its_csv(tmp_path):
    suite = load(
        tmp_path,
        [
            [
                streaming(options=["A.Lebrun.", "Ma Lin."], answer="A"),
                streaming(question="And then?"),
            ]
        ],
    )
    assert [question.history for question in suite.questions] == [[], [("Who?", "A.Lebrun.")]]
    table = "question_id,task_type,question,time_stamp,answer,options\n"
    table += "Real_sample_12_1,T,Who?,0:01:02,B,\"['A. Al', 'B. Bo']\""
    [row] = load(tmp_path, table, "Real.csv").questions
    assert (row.videos[-1], row.at, row.options) == ("sample_12/video.mp4", 62, ["Al", "Bo"])


def test_streamingbench_sequences_are_predicted_as_a_list_of_lists(tmp_path):
    suite = load(tmp_path, [[streaming(), streaming()], [streaming()]])
    marked = results(suite, "B", None, None)
    marked[2].correct = 0.0  # it was asked and failed, where the one before had no video
    assert [
        [question.get("Scrubjay") for entry in sequence for question in entry["questions"]]
        for sequence in suite.benchmark.predictions(marked)
    ] == [["B", None], ["?"]]


@pytest.mark.parametrize(
    ("fired_s", "right"), [([], False), ([1, 30], True), ([9, 30], False), ([2], True)]
)
def test_the_last_turn_of_a_proactive_prediction_is_the_first_firing(tmp_path, fired_s, right):
    suite = load(tmp_path, [streaming(ground_truth_time_stamp="0:00", ground_truth_output="Go")])
    cited = [Citation(video="v", start_s=s, end_s=s, track="t", text="") for s in fired_s]
    answer = Answer(text="Go" if cited else "", found=bool(cited), citations=cited)
    result = Result(question=suite.questions[0], answer=answer, correct=right)
    [entry] = suite.benchmark.predictions([result])
    assert (abs(entry["questions"][0]["Scrubjay"]["dialog_history"][-1]["time"]) <= 2) == right


def test_mlvu_is_read_in_the_layout_of_lmms_eval(tmp_path):
    row = {"video_name": "n.mp4", "duration": 9.5, "task_type": "needle", "question_id": "Q0"}
    rows = [
        row | {"question": "Which?\n(A) B\n(B) A\n", "candidates": ["B", "A"], "answer": "B"},
        row | {"question": "Who?" + "".join(f"\n({x}) Al {x}" for x in "ABCDEF"), "answer": "F"},
        row | {"question": "Where?", "candidates": ["Here", "There"], "answer": "A"},
    ]
    suite = load(tmp_path, rows)
    assert (suite.benchmark.name, suite.questions[0].videos[-1]) == ("MLVU", "n.mp4")
    assert [(q.question, len(q.options), q.accept) for q in suite.questions] == [
        ("Which?", 2, ["B"]),
        ("Who?", 6, ["F"]),
        ("Where?", 2, ["A"]),
    ]
    assert suite.benchmark.score(results(suite, "B", "F", "A"))["M-Avg"] == 1


def test_ovo_bench_scores_by_gt_and_averages_over_tasks_then_groups(tmp_path):
    def row(id_, task):
        return {
            "id": id_,
            "task": task,
            "video": "v.mp4",
            "realtime": 4.2,
            "question": "Q?",
            "options": ["x", "y"],
            "answer": "x",
            "gt": 1,
        }

    probes = {
        "id": 9,
        "task": "SSR",
        "video": "v.mp4",
        "test_info": [{"realtime": 3, "step": "stir", "type": t} for t in (1, 0)],
    }
    suite = load(tmp_path, [row(0, "EPM"), row(1, "EPM"), row(2, "HLD"), probes])
    assert [(q.id, q.at, q.accept) for q in suite.questions[2:]] == [
        ("2", 5, ["B"]),
        ("9_0", 3, ["A"]),
        ("9_1", 3, ["B"]),
    ]
    marked = results(suite, "B", "B", "A", "A", "B")
    assert suite.benchmark.score(marked)["overall"] == 0.75
    assert [
        p["response"] for p in suite.benchmark.predictions(marked)["forward"][0]["test_info"]
    ] == ["Yes", "No"]


def test_a_time_that_could_be_read_two_ways_is_not_guessed(tmp_path):
    suite = load(tmp_path, "video;question;at\na.mp4;Who?;1.200\na.mp4;Who?;9,05E+01", "s.csv")
    assert [question.at for question in suite.questions] == [90.5]
    assert "line 2: the time 1.200 could be read two ways" in suite.broken[0]
