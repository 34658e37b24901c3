"""What a video, or a part of it, is about."""

from scrubjay.strategies.case import Case, Reply
from scrubjay.tools.chapters import SUMMARY_SENTENCES, described, overview


def summary(case: Case) -> Reply:
    parts = described(case.view, case.models, case.chapters, SUMMARY_SENTENCES)
    text = overview(case.view, case.models, parts)
    return Reply(text, used=[part for part in parts if part.text], found=bool(text))
