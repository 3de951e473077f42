"""Whose marks each hand-in earns: one person's or a group's, by the roster or by a marker's word."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.lms import Account
from grader.classroom.people import Directory, Person, candidates, shares_a_name
from grader.core.tables import fold

MOST_MEMBERS = 12  # a roster's "Group" of more is a section of the course, whose members work alone


class Match(Struct, kw_only=True, omit_defaults=True):
    """A marker's word on which hand-in is a person's."""

    person: Person
    student: str | None = None  # empty for no hand-in; None leaves it to the roster again


@dataclass
class Owners:
    people: list[Person]
    indices: dict[str, list[int]] = field(default_factory=dict)  # by hand-in, into `people`
    undecided: list[int] = field(default_factory=list)  # their group handed in several times, and they did not
    strays: list[str] = field(default_factory=list)  # hand-ins that are nobody's
    set_aside: list[str] = field(default_factory=list)  # hand-ins whose owner a marker gave another

    def people_of(self, student: str) -> list[Person]:
        return [self.people[index] for index in self.indices.get(student, [])]

    def are_teammates(self, one: str, other: str) -> bool:
        """Members of a group may each hand in the group's work."""
        groups = [{fold(person.group) for person in self.people_of(student)} for student in (one, other)]
        shared = (groups[0] & groups[1]) - {""}
        return any(sum(person.in_group(name) for person in self.people) <= MOST_MEMBERS for name in shared)

    @property
    def absent(self) -> list[int]:
        present = {index for indices in self.indices.values() for index in indices}.union(self.undecided)
        return [index for index in range(len(self.people)) if index not in present]


def with_groups(people: list[Person], grouped: list[Person]) -> list[Person]:
    """The people, each with the group that the other list gives them."""
    directory = Directory(grouped)
    found = ((person, directory.find(person)) for person in people)
    return [person if at is None else replace(person, group=grouped[at].group or person.group) for person, at in found]


def may_be_a_groups(account: Account | None, person: Person) -> bool:
    """Canvas names a group's files after the group, with the id of one member."""
    if account is None or account.system != "canvas" or person.group or not person.name:
        return False
    return not shares_a_name(account, person)


def find_owners(students: Mapping[str, Account | None], people: list[Person], matches: Iterable[Match] = ()) -> Owners:
    members: dict[str, list[int]] = defaultdict(list)
    for index, person in enumerate(people):
        if fold(person.group):
            members[fold(person.group)].append(index)
    claims, of_group = defaultdict(list), defaultdict(list)
    for student, fits in candidates(students, people).items():
        account = students[student]
        # A group's number may also be some participant's, so its name comes first.
        if (name := fold(account.name if account else student)) in members and (account or not fits):
            of_group[name].append(student)
        elif len(fits) == 1:
            claims[min(fits)].append(student)
    own = {index: claimants[0] for index, claimants in claims.items() if len(claimants) == 1}
    directory, displaced = Directory(people), set()
    for match in matches:
        at = directory.find(match.person)
        if at is not None and match.student is not None and (not match.student or match.student in students):
            own[at] = match.student
            displaced.update(claims[at] if match.student else [])
    owners = Owners(people)
    for name, group in members.items():
        if len(group) > MOST_MEMBERS and not of_group[name]:
            continue
        handed_in = set(of_group[name]) or {own[index] for index in group if own.get(index)}
        without = [index for index in group if index not in own]
        if len(handed_in) == 1:
            own.update(dict.fromkeys(without, min(handed_in)))
        elif handed_in:
            owners.undecided += without
        if all(index in own for index in group):
            displaced.update(of_group[name])
    for index, student in sorted(own.items()):
        if student:
            owners.indices.setdefault(student, []).append(index)
    for student in sorted(set(students) - set(owners.indices)):
        (owners.set_aside if student in displaced else owners.strays).append(student)
    return owners
