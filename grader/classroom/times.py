"""Reads the dates and times in rosters and sheets, and refuses those that leave a doubt."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time

from dateutil.parser import isoparse

MONTHS = {
    spelling: number
    for names in (
        "january february march april may june july august september october november december",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    )
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
# Moodle: "Monday, 2 March 2026, 9:05 PM", "lunes, 2 de marzo de 2026, 21:05", "lunedì, 2 marzo 2026, 21:05".
WEEKDAY = r"(?:[^\W\d]+\.?,? )?"
YEAR = r"(?P<year>\d{4}|\d\d)"
CLOCK = (
    r"(?:(?:,? |t)(?:at |a las |alle |ore )*(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)?)?"
)
SPELLINGS = [
    re.compile(WEEKDAY + day + CLOCK)
    for day in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<day>\d\d?)[-/ ](?:de )?(?P<month>[a-z]+)\.?[-/ ](?:del? )?" + YEAR,
        r"(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
        r"(?P<left>\d\d?)[-/.](?P<right>\d\d?)[-/.]" + YEAR,
    )
]


def read_span(text: str, day_first: bool | None = None) -> tuple[datetime, datetime]:
    """The earliest and the latest time that the text may mean. They differ for a day without its time."""
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", " ".join(text.split()))
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", text):
        with suppress(ValueError):
            exact = isoparse(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text.replace(" UTC", "Z")))
            return exact, exact
    if not (parts := _parts(text)):
        raise ValueError("is not a time in a known spelling")
    day = _day(parts, day_first)
    if "hour" not in parts:
        return datetime.combine(day, time.min), datetime.combine(day, time(23, 59))
    hour = int(parts["hour"])
    if "half" in parts and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    try:
        exact = datetime.combine(day, time(hour, int(parts["minute"]), int(parts.get("second", 0))))
    except ValueError:
        raise ValueError("is not a time of day") from None
    return exact, exact


def read_time(text: str, day_first: bool | None = None) -> datetime:
    """Raises ValueError for any spelling that leaves a doubt, such as 02/03/2026 or a day without its time."""
    earliest, latest = read_span(text, day_first)
    if earliest != latest:
        raise ValueError("has no time of day")
    return earliest


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a sheet writes the day before the month, if dates such as 28/02/2026 show it."""
    numeric = [parts for parts in map(_parts, texts) if "left" in parts]
    shown = {int(parts["left"]) > 12 for parts in numeric if max(int(parts["left"]), int(parts["right"])) > 12}
    return shown.pop() if len(shown) == 1 else None


def _parts(text: str) -> dict[str, str]:
    found = next(filter(None, (spelling.fullmatch(" ".join(text.lower().split())) for spelling in SPELLINGS)), None)
    return {name: part for name, part in found.groupdict().items() if part} if found else {}


def _day(parts: dict[str, str], day_first: bool | None) -> date:
    if "left" in parts:
        left, right = int(parts["left"]), int(parts["right"])
        if left == right or max(left, right) > 12:
            day_first = left > 12
        if day_first is None:
            raise ValueError("may have the day or the month first")
        day, month = (left, right) if day_first else (right, left)
    else:
        day, month = (
            int(parts["day"]),
            int(parts["month"]) if parts["month"].isdigit() else MONTHS.get(parts["month"], 0),
        )
    try:
        return date(int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0), month, day)
    except ValueError:
        raise ValueError("is not a day of the calendar") from None
