"""Putting one suite question to the product, which sees none of its labels."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrubjay.addresses import shown
from scrubjay.api.library import index_video
from scrubjay.errors import InputError, MediaError, ReplyError
from scrubjay.evals.benchmarks.longvideobench import cues
from scrubjay.evals.marking import mark, recalled, rouge_1
from scrubjay.evals.suite import Question, Result
from scrubjay.evidence import Answer, Citation
from scrubjay.graph.ask import build_graph
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.library.sources import local_file
from scrubjay.media.subtitles import write_subtitles
from scrubjay.models.registry import Models
from scrubjay.settings import Settings
from scrubjay.toolbox import Tools
from scrubjay.tools.alerts import Firing, alert_tools
from scrubjay.tracing import traced_if


@dataclass
class Evaluator:
    settings: Settings
    tools: Tools
    judges: Models | None
    subtitle_root: Path | None
    folder: Path  # the run's

    def ask_all(self, video: str, questions: Sequence[Question]) -> Iterator[Result]:
        """All the questions on one video."""
        try:
            self._open(video, questions[0])
        except (MediaError, InputError) as error:
            yield from (Result(question=question, error=str(error)) for question in questions)
            return
        for question in questions:
            began = time.perf_counter()
            try:
                messages = self._conversation(question)
                began = time.perf_counter()
                result = self._ask(question, messages)
            except (
                InputError,
                ReplyError,
            ) as error:  # it was asked and got no answer, so it counts as wrong
                wrong = None if question.marking in ("none", "judge", "reference") else 0.0
                result = Result(question=question, error=str(error), correct=wrong)
            result.video, result.seconds = shown(video), time.perf_counter() - began
            result.rouge_1 = rouge_1(question, result.answer)
            yield result

    def _open(self, video: str, question: Question) -> None:
        """Indexes a video, so that no question's time includes that."""
        base = self.settings
        self._video = local_file(video, base.home)
        self._settings = base.but(
            captions=base.captions or base.method.captions,
            subtitles=self._subtitles(question) or base.subtitles,
        )
        self.indexed = index_video(self._video, settings=self._settings, tools=self.tools)
        self._graph = build_graph(self._settings, self.tools)

    def _conversation(self, question: Question) -> list[Any]:
        """The messages that come before a question."""
        messages = [turn for q, a in question.history for turn in (("human", q), ("ai", a))]
        for earlier in question.after:
            messages = self._invoke(earlier, [], question.at, messages)["messages"]
        return messages

    def _invoke(self, text: str, options: list[str], at: float | None, messages: list[Any]) -> Any:
        # Benchmarks round their times up, at times past the video's end.
        at = at and min(at, self.indexed.duration_s or math.inf)
        with traced_if(self._settings.tracing):
            return self._graph.invoke(
                {"video": str(self._video), "question": text, "at": at}
                | {"options": options, "messages": messages}
            )

    def _ask(self, question: Question, messages: list[Any]) -> Result:
        result = Result(question=question)
        if question.marking == "alert":
            answer = self._replay(question)
        else:
            state = self._invoke(question.question, question.options, question.at, messages)
            answer, result.evidence, result.timings = (
                state[k] for k in ("answer", "evidence", "timings")
            )
            result.recalled = recalled(answer.citations, question.spans) if question.spans else None
        judge = self.judges.text if self.judges and question.marking == "judge" else None
        result.answer, result.correct = answer, mark(question, answer, judge)
        return result

    def _replay(self, question: Question) -> Answer:
        """Runs the condition as an alert over the index, from the time that it was set."""
        seen: list[Firing] = []
        watchers = alert_tools([question.question], seen.append, from_s=question.at or 0.0)
        with Store(catalog.index_path(self._settings.home, self.indexed.key)) as store:
            try:
                for watcher in watchers:
                    store.drop_track(watcher.track)
                index_video(self._video, settings=self._settings, tools=[*self.tools, *watchers])
            finally:
                for watcher in watchers:
                    store.drop_track(watcher.track)
        citations = [
            Citation(
                video=str(self._video), start_s=s.time_s, end_s=s.time_s, track=s.track, text=s.text
            )
            for s in sorted(seen, key=lambda firing: firing.time_s)
        ]
        return Answer(
            text=question.accept[0] if seen else "", found=bool(seen), citations=citations
        )

    def _subtitles(self, question: Question) -> Path | None:
        if not (self.subtitle_root and question.subtitles):
            return None
        path = self.subtitle_root / question.subtitles
        if path.suffix != ".json":
            return path if path.is_file() else None  # only some of Video-MME's videos have them
        text = write_subtitles(cues(path, question), "vtt")
        copy = self.folder / "subtitles" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.vtt"
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(text, encoding="utf-8")
        return copy
