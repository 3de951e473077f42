"""What the pages call each student: their name, or a pseudonym while names are hidden."""

import hmac
import re

from msgspec.structs import replace

from grader.classroom.gradebook import Gradebook
from grader.core.errors import GraderError
from grader.core.model import Finding, Result
from grader.core.tables import fold
from grader.submission.choosing import suffix_of

SHORTEST_MASKED = 3


class StudentNames:
    def __init__(self, book: Gradebook, hidden: bool) -> None:
        self.book, self.hidden = book, hidden
        self._students = {self.shown(student): student for student in book.records}
        self._patterns: dict[str, re.Pattern[str]] = {}

    def shown(self, student: str) -> str:
        if not self.hidden:
            return student
        return f"Student {hmac.new(self.book.course.secret.encode(), student.encode(), 'sha256').hexdigest()[:8]}"

    def student(self, shown: str) -> str:
        if shown not in self._students:
            raise GraderError(f"There is no student {shown}. If names were hidden or shown since, reload this page.")
        return self._students[shown]

    def in_order(self) -> list[str]:
        """By what is shown, so that a place in the list gives no name away."""
        return [self._students[shown] for shown in sorted(self._students)]

    def people(self, student: str) -> list[str]:
        return [] if self.hidden else [person.label for person in self.book.owners.people_of(student)]

    def file(self, student: str, name: str) -> str:
        """Students name the file that they hand in after themselves."""
        is_answer = name in self.book.records[student].candidates or suffix_of(name) != ".py"
        return f"{self.shown(student)}{suffix_of(name)}" if self.hidden and is_answer else self.masked(student, name)

    def masked(self, student: str, text: str) -> str:
        """The text without the student's file name, ids and whole names."""
        if not self.hidden:
            return text
        if student not in self._patterns:
            spellings = "|".join(map(re.escape, sorted(self._spellings(student), key=len, reverse=True))) or "(?!)"
            self._patterns[student] = re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W_])", re.IGNORECASE)
        return self._patterns[student].sub(self.shown(student), text)

    def _spellings(self, student: str) -> set[str]:
        record = self.book.records[student]
        own = [student, *record.candidates, *([record.account.name] if record.account else [])]
        own += [record.result.unreadable.params.get("file", "")] if record.result.unreadable else []
        for person in self.book.owners.people_of(student):
            last, _, first = person.name.partition(",")
            # A short id would also be one of the numbers in the code.
            own += [*(name for name in person.known_as() if len(name) > 4 or not name.isdigit()), f"{first} {last}"]
        return {name.strip() for name in own if len(name.strip()) >= SHORTEST_MASKED}

    def masked_result(self, result: Result) -> Result:
        if not self.hidden:
            return result
        student = result.student

        def finding(one: Finding) -> Finding:
            excerpt = one.excerpt and replace(one.excerpt, text=self.masked(student, one.excerpt.text))
            file = one.file and self.masked(student, one.file)
            return replace(one, message=self.masked(student, one.message), excerpt=excerpt, file=file)

        tasks = [
            replace(
                task, answer=task.answer and self.masked(student, task.answer), findings=[*map(finding, task.findings)]
            )
            for task in result.tasks
        ]
        return replace(
            result,
            student=self.shown(student),
            file=self.file(student, result.file),
            unreadable=result.unreadable and finding(result.unreadable),
            findings=[*map(finding, result.findings)],
            tasks=tasks,
            cell_starts={cell: self.masked(student, text) for cell, text in result.cell_starts.items()},
        )


def is_found(query: str, *names: str) -> bool:
    """Each word of the query is in some name, whatever the order, case, accents and punctuation."""
    folded = " ".join(map(fold, names))
    return all(fold(word) in folded for word in re.split(r"[\s,;]+", query))
