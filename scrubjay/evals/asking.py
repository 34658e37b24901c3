"""Putting one suite question to the product, which sees none of its labels."""

import hashlib
import math
from pathlib import Path

from scrubjay.api import index_video
from scrubjay.evals.benchmarks.longvideobench import cues
from scrubjay.evals.marking import mark, recalled
from scrubjay.evals.suite import Question, Result
from scrubjay.evidence import Answer, Citation
from scrubjay.graph.ask import build_graph
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.media.subtitles import write_subtitles
from scrubjay.models.cast import Models
from scrubjay.settings import Settings
from scrubjay.tools.alerts import Sighting, alert_tools
from scrubjay.tools.registry import Tools


class Examiner:
    def __init__(
        self,
        settings: Settings,
        tools: Tools,
        judges: Models | None,
        subtitle_root: Path | None,
        scratch: Path,
    ) -> None:
        self._base = settings.but(captions=settings.captions or settings.method.captions)
        self._tools, self._judges = tools, judges
        self._subtitle_root, self._scratch = subtitle_root, scratch

    def open(self, video: Path, question: Question) -> None:
        """Indexes a video, so that no question's time includes that."""
        self._video, self._settings = video, self._base
        if subtitles := self._subtitles(question):
            self._settings = self._base.but(subtitles=subtitles)
        self._indexed = index_video(video, settings=self._settings, tools=self._tools)
        self._graph = build_graph(self._settings, self._tools)

    def ask(self, question: Question) -> Result:
        result = Result(question=question, video=str(self._video))
        if question.marking == "alert":
            answer = self._replay(question)
        else:
            # Benchmarks round their times up, at times past the video's end.
            at = question.at and min(question.at, self._indexed.duration_s or math.inf)
            turns = [turn for q, a in question.history for turn in (("human", q), ("ai", a))]
            state = self._graph.invoke(
                {"video": str(self._video), "question": question.question, "at": at}
                | {"options": question.options, "messages": turns}
            )
            answer, result.evidence, result.timings = (
                state[k] for k in ("answer", "evidence", "timings")
            )
            result.recalled = recalled(answer.citations, question.spans) if question.spans else None
        judge = self._judges.text if self._judges and question.marking == "judge" else None
        result.answer, result.correct = answer, mark(question, answer, judge)
        return result

    def _replay(self, question: Question) -> Answer:
        """Runs the condition as an alert over the index, from the time that it was set."""
        seen: list[Sighting] = []
        watchers = alert_tools([question.question], seen.append, from_s=question.at or 0.0)
        with Store(catalog.index_path(self._settings.home, self._indexed.key)) as store:
            try:
                for watcher in watchers:
                    store.drop_track(watcher.track)
                index_video(self._video, settings=self._settings, tools=[*self._tools, *watchers])
            finally:
                for watcher in watchers:
                    store.drop_track(watcher.track)
        citations = [
            Citation(
                video=str(self._video), start_s=s.time_s, end_s=s.time_s, track=s.track, text=s.text
            )
            for s in sorted(seen, key=lambda sighting: sighting.time_s)
        ]
        return Answer(
            text=question.accept[0] if seen else "", found=bool(seen), citations=citations
        )

    def _subtitles(self, question: Question) -> Path | None:
        if not (self._subtitle_root and question.subtitles):
            return None
        path = self._subtitle_root / question.subtitles
        if path.suffix != ".json":
            return path if path.is_file() else None  # only some of Video-MME's videos have them
        text = write_subtitles(cues(path, question), "vtt")
        copy = self._scratch / "subtitles" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.vtt"
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(text, encoding="utf-8")
        return copy
