"""Reading the date and the time in a file's name, as devices and people write them."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

NOON = 12  # stands for a day whose time is not known
EARLIEST_UNIX_S = 1_262_304_000  # 2010; smaller numbers are more often serial numbers

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "jan january januar janvier enero gennaio janeiro januari",
    "feb february februar février fevrier febrero febbraio fevereiro februari",
    "mar march märz maerz mars marzo março maart",
    "apr april avril abril aprile",
    "may mai mayo maggio maio mei",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août aout agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct okt october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec dez december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = rf"(?<![^\W\d_])(?P<name>{'|'.join(_MONTHS)})(?![^\W\d_])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_GAP = r"[-_., ]{0,2}(?:(?:of|de) )?"
_END = r"(?!\d)"
_END_OR_TIME = r"(?=\D|$|\d{6}(?:\d{3})?(?!\d))"
_DATES = [
    re.compile(rf"(?<!\d){pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<gap>[-_.:/ ]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d){_END_OR_TIME}",
        rf"{_YEAR}(?P<gap>[-_./])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?){_END}",
        rf"{_YEAR}[-_](?P<month>\d\d)(?P<day>\d\d)(?=[-_]\d{{6}})",  # dashcams
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
        rf"(?P<one>\d\d?)(?P<gap>[-_./])(?P<other>\d\d?)(?P=gap){_YEAR}{_END}",
        rf"(?P<one>\d\d)(?P<gap> ?)(?P<other>\d\d)(?P=gap){_YEAR}{_END_OR_TIME}",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}{_END}",
        rf"{_MONTH}{_GAP}{_DAY}[-_., ]{{1,2}}{_YEAR}{_END}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}{_END}",
    )
]
_LEAD = r"(?P<lead>[-_.,T\s]{0,3}(?:(?:at|um|à)\s)?)"
_AFTER = (
    r"(?:\s?(?P<half>[ap])\.?m(?![a-z]))?"
    r"(?P<zone>Z(?![a-z])|[-_ ]?(?:UTC|GMT)(?![a-z])|(?=[-+]))?"
    r"(?:(?P<sign>[-+])(?P<hours>0\d|1[0-4]|\d)[:_]?(?P<minutes>00|30|45)?(?!\d))?"
)
_TIMES = [
    re.compile(_LEAD + pattern + _AFTER, re.IGNORECASE)
    for pattern in (
        r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\.?\d{3})?(?!\d)",
        r"(?P<hour>\d\d?)[-_.:h](?P<minute>\d\d)[-_.:m](?P<second>\d\d)(?:s|\.\d+)?(?!\d)",
        r"(?<=[\sT])(?P<hour>\d\d?)[-_.:h](?P<minute>\d\d)(?P<second>)(?!\d)",
    )
]
_IN_UTC = re.compile(r"(?<![a-z])(?:GMT|UTC|PXL)[-_ ]?$", re.IGNORECASE)  # Zoom, Pixel phones
# After other letters it is an identifier, as in Zoom's video1716372900.
_UNIX = re.compile(r"(?:(?<![^\W_])|(?<=mmexport)|(?<=_Final))(1\d{9})(?:\d{3}){0,2}(?![^\W_])")


class Stamp(NamedTuple):
    when: datetime  # without a zone, it is on this machine's clock
    has_time: bool = False
    may_be_serial: bool = False  # a bare number that reads as a date, perhaps by chance


def stamp_in(name: str) -> Stamp | None:
    """The first date. There is none if that could be either of two days, as 05-06-2026 could."""
    matches = [match for pattern in _DATES for match in pattern.finditer(name)]
    for match in sorted(matches, key=lambda match: match.start()):
        days = _days(match.groupdict())
        if len(days) > 1:
            return None
        if days:
            day, in_utc = days.pop(), bool(_IN_UTC.search(name[: match.start()]))
            if when := _with_time(day, name, match.end(), UTC if in_utc else None):
                return Stamp(when, has_time=True)
            return Stamp(day, may_be_serial="one" in match.groupdict() and not match["gap"])
    for seconds in map(int, _UNIX.findall(name)):
        if EARLIEST_UNIX_S <= seconds <= time.time():
            return Stamp(datetime.fromtimestamp(seconds, UTC), has_time=True, may_be_serial=True)
    return None


def _days(parts: dict[str, str]) -> set[datetime]:
    """Noon of each day that the numbers can mean."""
    if "one" in parts:
        readings = [(parts["one"], parts["other"]), (parts["other"], parts["one"])]
    else:
        month = parts.get("month") or str(_MONTHS.get(parts["name"].lower(), 0))
        readings = [(month, parts["day"])]
    days = set()
    for month, day in readings:
        with suppress(ValueError):
            days.add(datetime(int(parts["year"]), int(month), int(day), NOON))
    return days


def _with_time(day: datetime, name: str, place: int, zone: tzinfo | None) -> datetime | None:
    for match in filter(None, (pattern.match(name, place) for pattern in _TIMES)):
        hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
        if match["half"] and hour <= 12:
            hour = hour % 12 + 12 * (match["half"].lower() == "p")
        with suppress(ValueError):
            return day.replace(hour=hour, minute=minute, second=second, tzinfo=_zone(match) or zone)
    return None


def _zone(match: re.Match[str]) -> tzinfo | None:
    """A number after a hyphen is a counter, unless it follows GMT or a time in ISO's form."""
    is_offset = match["sign"] == "+" or (match["lead"] == "T" and match["minutes"])
    if match["sign"] and (is_offset or (match["zone"] or "Z").upper() != "Z"):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(-offset if match["sign"] == "-" else offset)
    return UTC if match["zone"] else None
