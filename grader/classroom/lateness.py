"""How late each hand-in was. Times come from the roster only: a file's own date is the student's to set."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from dateutil.parser import isoparse

from grader.classroom.handin import listing
from grader.classroom.lms import Account
from grader.classroom.people import Person, match
from grader.core.errors import GraderError
from grader.exercise.scheme import Late

MONTHS = {
    spelling: number
    for names in (
        "january february march april may june july august september october november december",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    )
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
}
# Moodle: "Monday, 2 March 2026, 9:05 PM", "lunes, 2 de marzo de 2026, 21:05", "lunedì, 2 marzo 2026, 21:05".
SPELT_OUT = re.compile(
    r"(?:[^\W\d]+,? )?"
    r"(?:(?P<day>\d\d?) (?:de )?(?P<month>[a-z]+) (?:de )?|(?P<month_first>[a-z]+) (?P<day_second>\d\d?),? )"
    r"(?P<year>\d{4}),? (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?"
)


def read_time(text: str) -> datetime:
    """Raises ValueError for any spelling that leaves a doubt, such as 02/03/2026 or a day without its time."""
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", " ".join(text.split()))
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", text):
        return isoparse(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text.replace(" UTC", "Z")))
    found = SPELT_OUT.fullmatch(text.lower())
    month = found and MONTHS.get(found["month"] or found["month_first"])
    if not found or not month:
        raise ValueError(text)
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    day = int(found["day"] or found["day_second"])
    return datetime(int(found["year"]), month, day, hour, int(found["minute"]), int(found["second"] or 0))


def days_late(
    late: Late, students: Mapping[str, Account | None], roster: list[Person]
) -> tuple[dict[str, int], list[str]]:
    """The days of those whose lateness is known, and notices of the rest."""
    people = {student: roster[index] for student, index in match(students, roster).items()}
    known = {name.casefold() for person in roster for name in person.known_as()}
    extended = {name.casefold() for name in late.extensions}
    days, unknown, holders = {}, [], defaultdict(list)
    for student, account in students.items():
        person = people.get(student, Person())
        names = [student, *([account.id, account.name] if account else []), *person.known_as()]
        known.update(name.casefold() for name in names)
        for name in extended.intersection(map(str.casefold, names)):
            holders[name].append(student)
        from_canvas = account is not None and account.system == "canvas"
        if person.handed_in:
            days[student] = late.days(_time_of(person), names)
        elif from_canvas and account and not account.late:
            days[student] = 0
        elif from_canvas and late.at_most <= late.per_day and extended.isdisjoint(map(str.casefold, names)):
            days[student] = 1  # every late day costs the same, so Canvas's word is enough
        else:
            unknown.append(student)
    for name in late.extensions:
        listed = [person.label for person in roster if name.casefold() in map(str.casefold, person.known_as())]
        for fits in holders[name.casefold()], listed:
            if len(fits) > 1:
                raise GraderError(f'[late.extensions] names "{name}", which fits {listing(fits)}. Write a unique id.')
    notices = []
    if strangers := [name for name in late.extensions if name.casefold() not in known]:
        if roster:
            raise GraderError(f'[late.extensions] names "{strangers[0]}", who is not on the roster.')
        notices.append(f"[late.extensions] names {listing(strangers)}, who handed in nothing.")
    if unknown:
        notices.append(
            f"No late penalty was applied to {listing(unknown, 20)}: the hand-in time is not known."
            " Give --roster a file with a Submitted column, or Moodle's grading worksheet."
        )
    return days, notices


def _time_of(person: Person) -> datetime:
    try:
        return read_time(person.handed_in)
    except ValueError:
        raise GraderError(
            f'Line {person.line} of the roster: "{person.handed_in}" is not a time in a known spelling.'
            " Write it as 2026-03-02 21:05."
        ) from None
