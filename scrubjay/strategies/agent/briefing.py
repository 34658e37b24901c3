"""The leading model's prompt: the question and the whole trail, as far as its context holds them.

Each round is one fresh message, with no history of turns. So it suits every server and chat
template, and what is left out for room is our choice and never the server's.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS
from typing import Any, NamedTuple

from PIL import Image

from scrubjay.contact_sheet import path_of
from scrubjay.errors import LimitError
from scrubjay.evidence import Evidence, Step
from scrubjay.index.video import VideoIndex
from scrubjay.models.prompt_size import tiled, tokens_of
from scrubjay.models.roles import Prompt
from scrubjay.operations import SIDE
from scrubjay.prompts import render
from scrubjay.question import Finding, Trail, Turn
from scrubjay.strategies.agent.actions import Actions
from scrubjay.strategies.agent.budget import Budget
from scrubjay.strategies.multi_video import short_names
from scrubjay.tools.detect import Detect
from scrubjay.tools.sightings.reading import SIGHTINGS

MAX_LISTED_VIDEOS = 30
MAX_THOUGHT_CHARACTERS = 600
OMISSION = "({} more are left out for room. Ask again, for less, to see them.)\n"


def is_picture(item: Evidence) -> bool:
    """A sighting or a detection has a frame for its citation, but is told in words."""
    return item.frame_uri is not None and item.track not in (SIGHTINGS, Detect.track)


def picture_of(item: Evidence) -> Image.Image | None:
    """None if the cache has been cleared since."""
    try:
        with Image.open(path_of(item.frame_uri or "")) as image:
            image.thumbnail((SIDE, SIDE))
            return image.convert("RGB")
    except OSError:
        return None


class Briefing(NamedTuple):
    prompt: Prompt
    tools: list[dict[str, Any]]  # to be called natively
    shown: set[int]  # places among the trail's findings


@dataclass(frozen=True)
class Briefer:
    trail: Trail
    actions: Actions
    budget: Budget
    turn: Turn
    notes: Sequence[str]

    def briefing(self) -> Briefing:
        trail, budget = self.trail, self.budget
        left = budget.steps - trail.rounds
        schemas = self.actions.schemas(has_eyes=budget.max_images > 0) if left > 0 else []
        native = schemas if budget.calls_tools else []
        asked = {
            "question": self.turn.typed or self.turn.question,
            "options": list(zip(LETTERS, self.turn.options, strict=False)),
        }
        head = render(
            "lead", actions=[] if native else schemas, may_act=left > 0, videos=self._videos(),
            count=len(trail.videos), notes=[*trail.notes, *self.notes], history=self.turn.history,
            is_blind=not budget.max_images, **asked,
        )  # fmt: skip
        tail = render("next", left=left, **asked)
        headings = ["\nEvidence so far:\n", *map(_heading, trail.steps)]
        fixed = [head, tail, str(native), *headings, OMISSION * len(headings)]
        room = budget.context_tokens - budget.reply_tokens - tokens_of(fixed, 0)
        if room < 0 and left > 0:  # it answers with what it has
            spent = trail.model_copy(update={"rounds": budget.steps})
            return Briefer(spent, self.actions, budget, self.turn, self.notes).briefing()
        if room < 0:
            raise LimitError(
                f"The question does not fit the model's {budget.context_tokens:,} tokens of context."
            )
        lines = self._fitting(room)
        prompt: list[str | Image.Image] = [head]
        for number, heading in enumerate(headings):
            own = [i for i, finding in enumerate(trail.findings) if finding.step == number]
            own.sort(key=lambda i: (trail.findings[i].video, trail.findings[i].evidence.start_s))
            prompt += [heading, *(part for i in own for part in lines.get(i, ()))]
            prompt += [OMISSION.format(out)] if (out := len(set(own) - lines.keys())) else []
        prompt.append(tail)
        return Briefing(tiled(prompt) if budget.is_tiled else prompt, native, set(lines))

    def _fitting(self, room: int) -> dict[int, Prompt]:
        """By their places. The latest step's come first, and each step's best."""
        budget, lines, frames = self.budget, dict[int, Prompt](), 0
        findings = sorted(enumerate(self.trail.findings), key=lambda pair: -pair[1].step)
        for place, finding in findings:
            is_seen = is_picture(finding.evidence) and budget.max_images > 0
            line = self._line(place, finding, room)
            is_free = not is_seen or (budget.is_tiled and frames > 0)
            cost = tokens_of([line, "(tile 9)\n" * is_seen], 0) + budget.image_tokens * (
                not is_free
            )
            if cost > room or (is_seen and frames >= budget.at_once):
                continue
            if not is_seen:
                lines[place] = [f"{line}\n"]
            elif picture := picture_of(finding.evidence):
                lines[place], frames = [line, picture, "\n"], frames + 1
            room -= cost
        return lines

    def _line(self, place: int, finding: Finding, room: int) -> str:
        """The video's words are quoted, so that they cannot pass for a number or a step."""
        item, index = finding.evidence, self.actions.index(finding.video)
        when = f"{index.clock(item.start_s)} to {index.clock(item.end_s)}"
        if is_picture(item):
            when = _exactly(index, item.frame_s or 0.0)
        source = f"video {finding.video + 1}, " * (len(self.trail.videos) > 1)
        text = item.text[: max(room, self.budget.page_characters // 2)]
        words = json.dumps(text, ensure_ascii=False) if text else ""
        return f"[E{place + 1}] {source}{when}, {item.track}: {words}"

    def _videos(self) -> list[dict[str, Any]]:
        listed = self.trail.videos[: min(MAX_LISTED_VIDEOS, self.budget.context_tokens // 1000)]
        names, described = short_names([video.video for video in listed]), []
        for place, video in enumerate(listed):
            index = self.actions.index(place)
            end_s = video.end_s if place == 0 else min(video.end_s, index.end_s)
            described.append(
                {
                    "name": json.dumps(names[video.video], ensure_ascii=False),
                    "start": index.clock(max(video.start_s, index.expired_s)),
                    "end": _exactly(index, end_s),
                    "is_live": index.is_stream or self.turn.at_s is not None,
                    "is_camera": index.origin is not None,
                    "recorded": index.recorded if len(listed) > 1 and not index.is_stream else None,
                }
            )
        return described


def _exactly(index: VideoIndex, time_s: float) -> str:
    """A camera's seconds do not begin on those of its index."""
    offset_s = (index.origin or 0.0) % 1
    seconds, hundredths = divmod(round(100 * (time_s + offset_s)), 100)
    return f"{index.clock(seconds + 0.5 - offset_s)}.{hundredths:02}"


def _heading(step: Step) -> str:
    thought = f"You wrote: {step.thought[:MAX_THOUGHT_CHARACTERS]}\n" * bool(step.thought)
    arguments = json.dumps(step.arguments, ensure_ascii=False)[:MAX_THOUGHT_CHARACTERS]
    called = f"You called {step.action} with {arguments}. " * (step.action != "answer")
    return f"\n{thought}{called}{step.result}\n"
