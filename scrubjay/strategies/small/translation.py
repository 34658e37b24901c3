"""Foreign words in English, for the small models: by the speech model's ear, or the text model."""

from collections.abc import Sequence

import numpy as np

from scrubjay.errors import MediaError
from scrubjay.evidence import Evidence
from scrubjay.index.citations import footage
from scrubjay.index.video import VideoIndex
from scrubjay.models.languages import language_name
from scrubjay.models.roles import Translator
from scrubjay.records import SAMPLE_RATE, Floats, Sound, Span
from scrubjay.strategies.case import Case
from scrubjay.text import is_english
from scrubjay.tooling.english import in_english, is_faithful
from scrubjay.tooling.retrieval import judged
from scrubjay.tooling.transcript import SPEECH

WORTH_TRANSLATING = 0.2  # the least score
MARGIN_S = 0.2


def is_foreign(item: Evidence) -> bool:
    return not is_english(item.passage, lenient=True) or (
        item.language != "en" and not item.context
    )


def translated(case: Case, question: str, item: Evidence) -> Evidence:
    """With English as its context, and scored again by that. Else as it was."""
    if not is_foreign(item) or item.score < WORTH_TRANSLATING:
        return item
    models = case.models

    def translate() -> str | None:
        heard = _heard(case, item) if item.track == SPEECH else ""
        if is_faithful(item.text, heard, models):
            return heard
        return in_english(item.text, models, is_foreign=True)

    key = ["english", models.name("speech"), models.name("text"), item.text]
    if not (english := case.view.remember_text(item.start_s, key, translate)):
        return item
    [score] = judged(models, question, [(english, "en", item.score)])
    return item.but(context=english, score=score or item.score)


def translation_notes(used: Sequence[Evidence]) -> list[str]:
    foreign = [item for item in used if item.track == SPEECH and item.language != "en"]
    return [
        f"The speech is in {language_name(item.language)}."
        + " The answer rests on a machine translation of it." * bool(item.context)
        for item in foreign[:1]
    ]


def _heard(case: Case, item: Evidence) -> str:
    index = VideoIndex.open(case.models.settings.home, case.asked.key)
    span = Span(max(item.start_s - MARGIN_S, 0), min(item.end_s + MARGIN_S, case.view.now_s))
    try:
        samples = _samples(index, case.asked.video, span)
    except MediaError:  # a replayed file may be gone
        return ""
    if not (samples.any() and isinstance(speech := case.models.speech, Translator)):
        return ""
    return speech.translate(Sound(span.start_s, samples), item.language)


def _samples(index: VideoIndex, video: str, span: Span) -> Floats:
    from scrubjay.media.container import open_file
    from scrubjay.media.decode import Decoder
    from scrubjay.media.sound import to_mono

    pieces = [np.zeros((2, 0), np.float32)]
    for path, part in footage(index, video, span):
        with open_file(path) as container:
            found = Decoder(container, str(path)).between(part, SAMPLE_RATE)
            pieces += [piece for _, piece in found if isinstance(piece, np.ndarray)]
    return to_mono(np.concatenate(pieces, axis=1))
