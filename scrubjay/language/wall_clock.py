"""Reading a time of day, such as "before 9 am yesterday", as a period of local time."""

import re
from datetime import date, datetime, time, timedelta

from scrubjay.errors import InputError

AROUND = timedelta(minutes=15)  # each side of "around 3 pm"
LONG_AGO = datetime(1971, 1, 1)

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "january february march april may june july august september october november december"
_PARTS = {"morning": (5, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}
_LENGTHS = {"day": 1, "night": 1, "week": 7, "month": 30}
_VAGUE = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "few": 4, "couple": 2, "several": 4}

_TWELVE = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_WORD = rf"(?:(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|{_TWELVE}|hundred)"
AMOUNT = (
    rf"(?:(?:\d{{1,6}}(?:\.\d+)?|{_WORD}(?:[ -]{_WORD})?\b)(?: and a half)?|(?:a )?(?:few|couple(?: of)?|several)\b"
    r"|(?:half )?an?\b(?! second\b(?! ago)))"
)
WEEKDAY = f"(?:{'|'.join(_DAYS)})"
MONTH = f"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS.split())})"
_PART, _NTH, _HALF = f"(?:{'|'.join(_PARTS)})", r"\d\d?(?:st|nd|rd|th)?", r" ?[ap]\.?m\b\.?"
_DATE = rf"(?:\d{{4}}-\d\d-\d\d|(?:{MONTH} {_NTH}|(?:the )?{_NTH} (?:of )?{MONTH})\b(?!:)(?:,? \d{{4}})?)"
_RECENT = rf"the (?:last|past) (?:{AMOUNT} )?(?:day|night|week|month)s?\b"
DAY = (
    rf"(?:(?:(?:the day before )?yesterday|(?:earlier )?today|(?:on |last |this ){WEEKDAY}|{WEEKDAY}(?= {_PART})"
    rf"|(?:on )?{_DATE}|{AMOUNT} (?:day|night|week)s? ago)(?: {_PART})?|tonight|overnight|last night"
    rf"|(?:(?:in|over|during|within|for) )?{_RECENT}|(?:earlier |early )?this {_PART}|(?:in|during) the {_PART}"
    r"|at night|(?:last|this) (?:weekend|week|month)|(?:over|at|on|during) the weekend)"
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
    digits = re.findall(r"[\d.]+", _in_digits(whole))
    return float(digits[0] if digits else _VAGUE.get(whole, 1)) + 0.5 * text.endswith("a half")


def names_an_hour(phrase: str) -> bool:
    return bool(re.search(HOUR, phrase, re.IGNORECASE))


def period(phrase: str, now: datetime) -> tuple[datetime, datetime]:
    """What a phrase refers to. A time with no day is its latest occurrence."""
    text = re.sub(r"\b(noon|midday)\b", "12:00 pm", phrase.lower()).replace("midnight", "0:00 am")
    try:
        days = [_days(found, now) for found in re.findall(rf"\b(?:{DAY}|{WEEKDAY})\b", _join(text))]
        rest = _in_digits(re.sub(rf"\b(?:{DAY}|{WEEKDAY})\b", "@", _join(text)))
        if not days and not _MARK.search(rest):
            raise ValueError(phrase)
        return _period(rest, days, now)
    except (ValueError, OverflowError):
        raise InputError(
            f"Cannot read {phrase!r} as a day and time. Write it like 'at 15:10 yesterday'."
        ) from None


def _period(
    rest: str, days: list[tuple[datetime, datetime]], now: datetime
) -> tuple[datetime, datetime]:
    """`rest` is the phrase with "@" for each of its days."""
    marks = list(_MARK.finditer(rest))
    is_range = len(marks) > 1 or (
        len(days) + len(marks) > 1 and re.search(r"between|from.*(to|til)", rest)
    )
    if is_range and len(marks) < 2:  # "from Monday to noon yesterday"
        sides = re.split(r" (?:and|to|until|till|through) |[-–]", rest, maxsplit=1)
        first, last = sides
        return _period(first.replace("from", ""), days[:1], now)[0], _period(last, days[-1:], now)[
            1
        ]
    before = re.search(r"\b(before|until|till|up to|by)\b", rest) and not is_range
    start, end = days[0] if days else (_midnight(now.date()), now)
    earliest, latest = (start, end) if marks else (LONG_AGO, now)
    if marks:
        start = _moment(marks[0], days[0] if days else None, now, marks[-1][5], today=bool(before))
        end = start + timedelta(seconds=1 if marks[0][4] else 60)
    if is_range:
        end = _moment(marks[1], days[-1] if days else None, start, None, today=True)
        return start, end + timedelta(days=max(0, (start - end).days + 1))
    near = AROUND if re.search(r"\b(just|right|shortly)\b", rest) else None
    if before:
        edge = end if not marks and "before" not in rest else start
        edge += timedelta(
            days=bool(marks and edge == earliest == _midnight(edge.date()))
        )  # "before midnight"
        return (edge - near if near else min(earliest, edge)), edge
    if "after" in rest:
        edge = start if marks else end
        return edge, (edge + near if near else max(edge, latest))
    if re.search(r"\b(since|from)\b", rest):
        return start, max(start, now)
    return (
        (start - AROUND, start + AROUND)
        if marks and re.search("around|about", rest)
        else (start, end)
    )


def _join(text: str) -> str:
    """ "Yesterday at 3 in the afternoon" names one day, not two."""
    part = re.search(rf" ?\b(?:in the|during the|at) ({_PART})\b", text)
    named = rf"\b(yesterday|today|{WEEKDAY}|{_DATE}|days? ago)\b(?! {_PART})"
    if part and len(re.findall(named, text)) == 1:
        return re.sub(named, rf"\1 {part[1]}", text.replace(part[0], ""))
    return text


def _days(text: str, now: datetime) -> tuple[datetime, datetime]:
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
    return date(
        year[0] if year else today.year - ((month, day) > (today.month, today.day)), month, day
    )


def _moment(
    mark: re.Match[str],
    day: tuple[datetime, datetime] | None,
    now: datetime,
    half: str | None,
    *,
    today: bool,
) -> datetime:
    """`half` is the "a" or "p" of the time that ends its range, as in "from 2 to 4 pm"."""
    hour, minute = int(mark[2]), int(mark[3] or 0)
    offset = timedelta(
        minutes={"half past ": 30, "quarter past ": 15, "quarter to ": -15}.get(mark[1], 0)
    )
    if mark[5] and hour <= 12:
        hours = [hour % 12 + 12 * (mark[5] == "p")]
    elif not 1 <= hour <= 12 or (mark[3] and not half and not (day and day[0].hour)):
        hours = [hour]
    else:  # "at 3" is likelier by day than by night
        hours = sorted(
            [hour % 12, hour % 12 + 12],
            key=lambda own: (
                own < 12
                if half == "p" and hour < 9
                else own >= 12
                if half == "a"
                else not 7 <= own < 19
            ),
        )
    first = day[0].date() if day else now.date()
    moments = [
        datetime.combine(first + timedelta(days=more), time(own, minute, int(mark[4] or 0)))
        + offset
        for own in hours
        for more in (0, 1)
    ]
    if day:
        return next((moment for moment in moments if day[0] <= moment <= day[1]), moments[0])
    return moments[0] - timedelta(days=not today and moments[0] > now)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _in_digits(text: str) -> str:
    from text_to_num import alpha2digit

    return str(alpha2digit(text, "en", 0))
