"""How late each hand-in was. Times come from the roster only: a file's own date is the student's to set."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.classroom.handin import listing
from grader.classroom.lms import Account
from grader.classroom.owners import Owners, find_owners
from grader.classroom.people import Person
from grader.classroom.times import is_day_first, read_span
from grader.classroom.times import read_time as read_time  # released under this module's name
from grader.core.errors import GraderError
from grader.exercise.scheme import Late


def days_late(
    late: Late, students: Mapping[str, Account | None], roster: list[Person], owners: Owners | None = None
) -> tuple[dict[str, int], list[str]]:
    """The days of those whose lateness is known, and notices of the rest."""
    owners, deadlines = owners or find_owners(students, roster), _Deadlines(late, roster)
    known = {name.casefold() for person in roster for name in person.known_as()}
    extended = {name.casefold() for name in late.extensions}
    days, unknown, holders = {}, [], defaultdict(list)
    for student, account in students.items():
        people = owners.people_of(student)
        names = [student, *([account.id, account.name] if account else [])]
        names += [name for person in people for name in person.known_as()]
        known.update(name.casefold() for name in names)
        for name in extended.intersection(map(str.casefold, names)):
            holders[name].append(student)
        from_canvas = account is not None and account.system == "canvas"
        has_own_date = not extended.isdisjoint(map(str.casefold, names)) or any(p.extension or p.due for p in people)
        if any(person.handed_in for person in people):
            days[student] = deadlines.days(people, names)
        elif from_canvas and account and not account.late:
            days[student] = 0
        elif from_canvas and late.at_most <= late.per_day and not has_own_date:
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


class _Deadlines:
    """The course's deadline, and the personal ones on the roster."""

    def __init__(self, late: Late, roster: list[Person]) -> None:
        self.late = late
        self.day_first = is_day_first(text for one in roster for text in (one.handed_in, one.due, one.extension))
        self.usual = late.due.replace(tzinfo=None)
        # Moodle lists everyone's due date. An earlier one is personal only if others have the course's.
        dates = [self._span(person, person.due)[1] for person in roster if person.due]
        self.lists_the_usual = any(map(self._is_usual, dates))

    def days(self, people: list[Person], names: list[str]) -> int:
        """A group handed in when its first member did, and has the latest of its members' deadlines."""
        late = replace(self.late, due=max(map(self._due, people), key=self._on_the_clock))
        days = []
        for person in filter(lambda person: person.handed_in, people):
            fewest, most = (late.days(time, names) for time in self._span(person, person.handed_in))
            if fewest != most:
                raise _doubt(person, person.handed_in, "has no time of day, on which the penalty depends")
            days.append(fewest)
        return min(days)

    def _due(self, person: Person) -> datetime:
        if not (text := person.extension or person.due):
            return self.late.due
        due = self._span(person, text)[1]
        is_later = self._on_the_clock(due) > self.usual
        if self._is_usual(due) or not (is_later or self.lists_the_usual):
            return self.late.due
        return due.replace(tzinfo=due.tzinfo or self.late.due.tzinfo)

    def _is_usual(self, due: datetime) -> bool:
        return abs(self._on_the_clock(due) - self.usual) < timedelta(minutes=1)

    def _on_the_clock(self, time: datetime) -> datetime:
        zone = self.late.due.tzinfo
        return (time.astimezone(zone) if time.tzinfo and zone else time).replace(tzinfo=None)

    def _span(self, person: Person, text: str) -> tuple[datetime, datetime]:
        try:
            return read_span(text, self.day_first)
        except ValueError as error:
            raise _doubt(person, text, str(error)) from None


def _doubt(person: Person, text: str, why: str) -> GraderError:
    return GraderError(f'Line {person.line} of the roster: "{text}" {why}. Write it as 2026-03-02 21:05.')
