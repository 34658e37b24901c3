"""Reading a time of day, such as "before 9 am yesterday", as a period of local time."""

import re
from datetime import date, datetime, time, timedelta

from scrubjay.errors import InputError

AROUND = timedelta(minutes=15)  # each side of "around 3 pm"
ONE_DAY = timedelta(days=1)
LONG_AGO = datetime(1971, 1, 1)

Period = tuple[datetime, datetime]

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "january february march april may june july august september october november december"
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}
_LENGTHS = {"day": 1, "night": 1, "week": 7, "month": 30}
_VAGUE = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "few": 4, "couple": 2, "several": 4}

_PAST = {"half past ": 30, "quarter past ": 15, "quarter to ": -15}
_JOINING = (
    r"(?:[\W\d]|(?<![a-z])(?:[a-z]{1,2}|just|right|shortly|before|after|since|until|till|from|around"
    r"|about|between|and|through|half|quarter|past|o?clock|the)(?![a-z]))*"
)

_TWELVE = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_WORD = rf"(?:(?:twen|thir|four|for|fif|six|seven|eigh|nine)t(?:een|y)|{_TWELVE}|hundred)"
AMOUNT = (
    rf"(?:(?:\d{{1,6}}(?:\.\d+)?|{_WORD}(?:[ -]{_WORD})?\b)(?: and a half)?"
    r"|(?:a )?(?:few|couple(?: of)?|several)\b|(?:half )?an?\b(?! second\b(?! ago)))"
)
WEEKDAY = f"(?:{'|'.join(_DAYS)})"
MONTH = f"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS.split())})"
_PART, _NTH, _HALF = f"(?:{'|'.join(_PARTS)})", r"\d\d?(?:st|nd|rd|th)?", r" ?[ap]\.?m\b\.?"
_DATE = rf"(?:\d{{4}}-\d\d-\d\d|(?:{MONTH} {_NTH}|(?:the )?{_NTH} (?:of )?{MONTH})\b(?!:)(?:,? \d{{4}})?)"
_RECENT = rf"the (?:last|past) (?:{AMOUNT} )?(?:day|night|week|month)s?\b"
DAY = (
    rf"(?:(?:(?:the day before )?yesterday|(?:earlier )?today|(?:on |last |this ){WEEKDAY}"
    rf"|{WEEKDAY}(?= {_PART})|(?:on )?{_DATE}|{AMOUNT} (?:day|night|week)s? ago)(?: {_PART})?"
    rf"|tonight|overnight|last night|at night|(?:(?:in|over|during|within|for) )?{_RECENT}"
    rf"|(?:earlier |early )?this {_PART}|(?:in|during) the {_PART}"
    r"|(?:last|this) (?:weekend|week|month)|(?:over|at|on|during) the weekend)"
)
HOUR = (
    rf"(?:(?:half past|(?:a )?quarter (?:past|to)) (?:\d\d?|{_TWELVE})\b(?:{_HALF})?|noon|midday|midnight"
    rf"|\d\d?(?::[0-5]\d){{1,2}}(?:{_HALF})?|(?:\d\d?(?:\.[0-5]\d)?|(?:{_TWELVE})(?: {_WORD})?)"
    rf"(?:{_HALF}| o['’]?clock|(?= in the {_PART})))"
)
_MARK = re.compile(
    r"(half past |quarter past |quarter to )?(\d\d?)(?:[:. ](\d\d))?(?::(\d\d))? ?(?:([ap])\.?m)?"
)


def amount(text: str) -> float:
    """The number that a match of `AMOUNT` stands for."""
    whole = re.sub(r"^a (?=\w)| of$| and a half$", "", text)
    digits = re.findall(r"[\d.]+", in_digits(whole))
    return float(digits[0] if digits else _VAGUE.get(whole, 1)) + 0.5 * text.endswith("a half")


def period(phrase: str, now: datetime) -> Period:
    """What a phrase refers to. A time with no day is its latest occurrence."""
    text = re.sub(r"\b(noon|midday)\b", "12:00 pm", phrase.lower()).replace("midnight", "0:00 am")
    text, day = _join(text), rf"\b(?:{DAY}|{WEEKDAY})\b"
    try:
        days = [_days(found, now) for found in re.findall(day, text)]
        rest = in_digits(re.sub(day, "@", text))
        if (days or _MARK.search(rest)) and re.fullmatch(_JOINING, rest):
            return _period(rest, days, now)
    except (ValueError, OverflowError):
        pass
    raise InputError(f"Cannot read {phrase!r} as a day and time. Write 'at 15:10 yesterday'.")


def _period(rest: str, days: list[Period], now: datetime) -> Period:
    """`rest` is the phrase with "@" for each of its days."""
    marks = list(_MARK.finditer(rest))
    first, last = (days[0], days[-1]) if days else (None, None)
    if len(marks) > 1:
        start = _moment(marks[0], first, now, closing=marks[1])
        start -= ONE_DAY * (not days and start > now)
        end = _moment(marks[1], last, start)
        return start, end + ONE_DAY * max(0, (start - end).days + 1)
    if sides := re.fullmatch(
        r".*?(?:between|from) (.+?) ?(?:and|to|until|till|through|-) ?(.+)", rest
    ):
        start = _period(sides[1], days[:1], now)[0]
        return start, max(start, _period(sides[2], days[-1:], now)[1])
    if len(days) > 1:
        raise ValueError("It names several days.")
    start, end = first or (_midnight(now.date()), now)
    earliest, latest = (start, end) if marks else (LONG_AGO, now)
    is_before = re.search(r"\b(before|until|till|up to|by)\b", rest)
    if marks:
        start = _moment(marks[0], first, now)
        start -= ONE_DAY * (not days and not is_before and start > now)
        end = start + timedelta(seconds=1 if marks[0][4] else 60)
    is_near = re.search(r"\b(just|right|shortly)\b", rest)
    if is_before:
        edge = start if marks or "before" in rest else end
        edge += ONE_DAY * (edge == earliest)  # the midnight that ends the day
        return (edge - AROUND if is_near else min(earliest, edge)), edge
    if "after" in rest:
        edge = start if marks else end
        return edge, (edge + AROUND if is_near else max(edge, latest))
    if re.search(r"\b(since|from)\b", rest):
        return start, max(start, now)
    is_rough = marks and re.search("around|about", rest)
    return (start - AROUND, start + AROUND) if is_rough else (start, end)


def _moment(
    mark: re.Match[str], day: Period | None, now: datetime, closing: re.Match[str] | None = None
) -> datetime:
    """An hour on its day, or else today. It may take "pm" from the hour that closes its range."""
    if day and day[1] - day[0] > ONE_DAY:
        raise ValueError("An hour needs one day.")
    hour, half = int(mark[2]), mark[5]
    if not half and closing and closing[5] and hour % 12 <= int(closing[2]) % 12:
        half = closing[5]
    hours = [hour % 12 + 12 * (half == "p")] if half and hour <= 12 else [hour]
    is_part = day and day[1] - day[0] < ONE_DAY
    if not half and 1 <= hour <= 12 and (is_part or not mark[3]):  # "at 3" is likelier by day
        hours = sorted([hour % 12, hour % 12 + 12], key=lambda own: not 7 <= own < 19)
    midnight = _midnight((day[0] if day else now).date()) + timedelta(minutes=_PAST.get(mark[1], 0))
    clocks = [time(own, int(mark[3] or 0), int(mark[4] or 0)) for own in hours]
    moments = [
        midnight + timedelta(days=more, hours=c.hour, minutes=c.minute, seconds=c.second)
        for c in clocks
        for more in (0, 1)
    ]
    return next((moment for moment in moments if day and day[0] <= moment <= day[1]), moments[0])


def _join(text: str) -> str:
    """ "Yesterday at 3 in the afternoon" names one day, not two."""
    part = re.search(rf" ?\b(?:in the|during the|at) ({_PART})\b", text)
    named = rf"\b(yesterday|today|{WEEKDAY}|{_DATE}|days? ago)\b(?! {_PART})"
    if part and len(re.findall(named, text)) == 1:
        return re.sub(named, rf"\1 {part[1]}", text.replace(part[0], ""))
    return text


def _days(text: str, now: datetime) -> Period:
    today = now.date()
    if counted := re.search(rf"the (?:last|past) (?:({AMOUNT}) )?(day|night|week|month)", text):
        return now - timedelta(days=amount(counted[1] or "1") * _LENGTHS[counted[2]]), now
    last, part = "last" in text, next((_PARTS[name] for name in _PARTS if name in text), None)
    day, length = today, 1
    if written := re.search(_DATE, text):
        day = _date(written[0], today)
    elif ago := re.match(rf"({AMOUNT}) (day|night|week)", text):
        day -= timedelta(days=amount(ago[1]) * _LENGTHS[ago[2]])
    elif named := re.search(WEEKDAY, text):
        day -= timedelta(days=(today.weekday() - _DAYS.index(named[0])) % 7 or 7 * last)
    elif "weekend" in text:
        back = (today.weekday() - 5) % 7
        day, length = today - timedelta(days=back + 7 * (last and back < 2)), 2
    elif "week" in text:
        day, length = today - timedelta(days=today.weekday() + 7 * last), 7
    elif "month" in text:
        day = (today.replace(day=1) - timedelta(days=last)).replace(day=1)
        length = today.day if not last else (today.replace(day=1) - day).days
    elif "yesterday" in text or last:
        day -= timedelta(days=1 + ("day before" in text))
    elif part and not re.search("this|today", text) and now.hour < part[0]:
        day -= timedelta(days="tonight" not in text or now.hour < part[1] - 24)
    elif "overnight" in text and now.hour < 22:  # the evening has begun, but not yet the night
        day -= timedelta(days=1)
    first, final = part or (0, 24 * length)
    return _midnight(day) + timedelta(hours=first), _midnight(day) + timedelta(hours=final)


def _date(text: str, today: date) -> date:
    if not (name := re.search(MONTH, text)):
        return date.fromisoformat(text)
    month = [own[:3] for own in _MONTHS.split()].index(name[0][:3]) + 1
    day, *year = map(int, re.findall(r"\d+", text))
    latest = today.year - ((month, day) > (today.month, today.day))
    return date(year[0] if year else latest, month, day)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def in_digits(text: str) -> str:
    from text_to_num import alpha2digit

    return str(alpha2digit(text, "en", 0))
