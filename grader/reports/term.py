"""A term's marks, and the teacher's page about them."""

import os
from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.core.model import Finding, Result
from grader.messages.words import Words
from grader.reports import tally
from grader.reports.overview import FIRST_ROWS
from grader.reports.report import lost_points, task_title
from grader.reports.templating import asset, render


class Coursework(NamedTuple):
    """One assignment of a term."""

    name: str
    weight: float  # its share of the total
    words: Words
    folder: Path


class TermEntry(NamedTuple):
    result: Result | None
    doubt: str = ""  # why a person has yet to settle it

    @property
    def is_missing(self) -> bool:
        return self.result is None and not self.doubt

    @property
    def is_settled(self) -> bool:
        return not self.doubt and (self.result is None or self.result.complete)

    @property
    def percent(self) -> float | None:
        if self.result is None or tally.ungraded_tasks(self.result):
            return None
        return 100 * self.result.score / self.result.max_score if self.result.max_score else 0.0


class RecurringMistake(NamedTuple):
    code: str
    message: str
    places: dict[str, list[str]]  # by assignment, the titles of the tasks


@dataclass
class TermRow:
    name: str
    id: str
    entries: dict[str, TermEntry]  # by assignment

    def entry(self, assignment: str) -> TermEntry:
        return self.entries.get(assignment, TermEntry(None))

    def total(self, assignments: list[Coursework]) -> float | None:
        """In percent. Missing work counts as 0; work that the grader failed on leaves no total."""
        counted = [(one.weight, self.entry(one.name)) for one in assignments if one.weight]
        if any(entry.percent is None and not entry.is_missing for _, entry in counted):
            return None
        return sum(weight * (entry.percent or 0.0) for weight, entry in counted)

    def is_complete(self, assignments: list[Coursework]) -> bool:
        return all(self.entry(one.name).is_settled for one in assignments if one.weight)

    def recurring_mistakes(self, assignments: list[Coursework]) -> list[RecurringMistake]:
        """The causes of lost points in more than one assignment, the most persistent first."""
        made: dict[str, list[tuple[Coursework, str, Finding]]] = defaultdict(list)
        for one in assignments:
            result = self.entry(one.name).result
            for task in filter(lost_points, result.tasks if result else []):
                for finding in {each.code: each for each in task.findings if each.cause and not task.root}.values():
                    made[finding.code].append((one, task.id, finding))
        found = []
        for code, cases in made.items():
            places = defaultdict(list)
            for one, task_id, _ in cases:
                places[one.name].append(task_title(task_id, one.words))
            if len(places) > 1:
                message = tally.shared_message([finding for *_, finding in cases], cases[0][0].words)
                found.append(RecurringMistake(code, message, dict(places)))
        return sorted(found, key=lambda mistake: -len(mistake.places))


def term_page(assignments: list[Coursework], rows: list[TermRow], notices: list[str], folder: Path) -> str:
    """The page lies in `folder`, and links to each assignment's own pages."""

    def link(assignment: Coursework, page: str) -> str:
        try:
            base = quote(os.fsencode(Path(os.path.relpath(assignment.folder, folder)).as_posix()))
        except ValueError:  # on another drive
            base = assignment.folder.as_uri()
        return f"{base}/{quote(page)}"

    return render(
        "term.html",
        words=Words("en"),
        assignments=assignments,
        rows=rows,
        notices=notices,
        link=link,
        first_rows=FIRST_ROWS,
        script_hash=b64encode(sha256(asset("class.js").encode()).digest()).decode(),
    )
