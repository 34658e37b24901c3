"""Questions on what Scrubjay cannot sense, and on its own alerts."""

import re

from scrubjay.evidence import Evidence
from scrubjay.language.nouns import counted
from scrubjay.strategies.case import Case, Reply
from scrubjay.text import terms
from scrubjay.tools.alerts import alerts_in

MAX_LISTED = 8
HEARS_ONLY_SPEECH = "Scrubjay hears only speech, so it cannot tell what other sounds there are."

_SOUND = re.compile(
    r"(?i)\b(?:sounds?|noises?|noisy|music|song|audible|hear[d]?|loud|bark(?:s|ed|ing)?|honk\w*"
    r"|siren|applause)\b"
)
_ALERT = re.compile(r"(?i)\balerts?\b")


def of_sound(case: Case) -> Reply | None:
    """For a question that the words have not answered."""
    if case.options or not (sound := _SOUND.search(case.asked.question)):
        return None
    if any(sound[0].lower() in terms(item.text) for item in case.words):
        return None  # the talk is about a sound
    return Reply(HEARS_ONLY_SPEECH, found=False, status="not_found")


def of_alerts(case: Case) -> Reply | None:
    if case.options or not (case.asked.stream and _ALERT.search(case.asked.question)):
        return None
    alerts, is_polar = alerts_in(case.view, case.span), case.plan.operation == "yes_no"
    listed = alerts[:1] if case.plan.look == "first" else alerts[::-1][:MAX_LISTED]
    lead = ("Yes. " if alerts else "No. ") * is_polar + f"{counted(len(alerts), 'alert')}."
    lines = [f"{case.asked.clock(alert.start_s)}: {alert.text}" for alert in listed]
    used = [Evidence.of(alert, track="alerts", frame_s=alert.start_s) for alert in listed]
    return Reply("\n".join([lead, *lines]), used=used)
