"""Times of day, such as "at 15:10 yesterday", for streams."""

import re
from datetime import date, datetime, time, timedelta

from scrubjay.errors import InputError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PARTS = {"morning": (5, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_HOUR = re.compile(r"(\d{1,2})(?::(\d\d))?(?::(\d\d))? ?(?:([ap])\.?m)?")


def period(phrase: str, now: datetime) -> tuple[datetime, datetime]:
    """What a phrase refers to, in local time. A time with no day is its latest occurrence."""
    text = re.sub(r"\bnoon\b", "12:00", phrase.lower()).replace("midnight", "0:00")
    part = next((hours for name, hours in _PARTS.items() if name in text), None)
    try:
        day = _day(text, now.date())
        marks = list(_HOUR.finditer(_DATE.sub("", text)))
        times = [_time(mark, late=part is not None and part[0] >= 12) for mark in marks]
    except ValueError:
        raise InputError(f"Cannot read {phrase!r} as a day and time.") from None
    midnight = datetime.combine(day or now.date(), time())
    if not times:
        first, last = part or (0, 24)
        return midnight + timedelta(hours=first), midnight + timedelta(hours=last)
    start = datetime.combine(midnight, times[0])
    if "night" in text and start.hour < 6:
        start += timedelta(days=1)
    elif day is None and start > now:
        start -= timedelta(days=1)
    if "since" in text:
        return start, now
    if len(times) == 1:
        return start, start + timedelta(seconds=1 if marks[0][3] else 60)
    end = datetime.combine(start, times[1])
    return start, end if end > start else end + timedelta(days=1)


def _day(text: str, today: date) -> date | None:
    if written := _DATE.search(text):
        return date.fromisoformat(written[0])
    if "yesterday" in text or "last night" in text:
        return today - timedelta(days=1)
    if named := next((name for name in _DAYS if name in text), None):
        back = (today.weekday() - _DAYS.index(named)) % 7
        return today - timedelta(days=back or 7 * ("last" in text))
    return today if re.search(r"today|tonight|this", text) else None


def _time(mark: re.Match[str], *, late: bool) -> time:
    hour = int(mark[1])
    if mark[4]:
        hour = hour % 12 + 12 * (mark[4] == "p")
    elif (late and 6 <= hour < 12) or (late and 1 <= hour < 6 and "night" not in mark.string):
        hour += 12
    return time(hour, int(mark[2] or 0), int(mark[3] or 0))
