"""Proves an exercise, by grading its own solution, starter, conventions, mistakes and mutants."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.compile import author_error
from grader.errors import GraderError
from grader.exercise import Exercise
from grader.feedback.words import PLACEHOLDER, Words
from grader.grading import Grader
from grader.model import FULL_MARKS, Result, TaskResult
from grader.reference import Cell
from grader.search.edits import edits_of
from grader.search.slices import top_level
from grader.settings import Limits, Settings
from grader.starter import write_starter
from grader.submission import Submission, Unit
from grader.task import Task, Variation

SETTINGS = Settings(limits=Limits(cell_seconds=10, probe_seconds=3), search=False, secret="verify")


@dataclass
class Proof:
    """One thing that was tried. `fault` says what is wrong, if anything; `remark` why a mutant may survive."""

    kind: str
    name: str
    fault: str = ""
    remark: str = ""


def submission_of(cells: list[Cell]) -> Submission:
    units = [Unit(f"<cell {number}>", 1, cell.text) for number, cell in enumerate(cells, 1)]
    return Submission(units, {unit.origin: unit.source for unit in units})


def verify(exercise: Exercise, mutants: bool = True) -> Iterator[Proof]:
    if not exercise.reference:
        raise GraderError("A kit holds no solution, so it cannot be verified. Verify its exercise.")
    with Grader(exercise, SETTINGS) as grader:
        prover = _Prover(grader)
        prover.run_reference()
        yield from prover.whole_files()
        yield from prover.words()
        for task in exercise.tasks:
            yield from (prover.variation(task, variation) for variation in task.variations)
            yield from prover.mutants(task) if mutants and not task.manual else ()


def _describe(task: TaskResult) -> str:
    details = [f"{finding.code}: {finding.repair or finding.message}" for finding in task.findings[:1]]
    return " ".join([f"{task.id} is {task.status}", *(f"({detail})" for detail in details)])


def _lost(result: Result) -> list[TaskResult]:
    return [task for task in result.tasks if task.status not in (*FULL_MARKS, "manual")]


class _Prover:
    def __init__(self, grader: Grader) -> None:
        assert grader.exercise.reference
        self.grader = grader
        self.exercise = grader.exercise
        self.reference = grader.exercise.reference

    def run_reference(self) -> None:
        """Meet the author's own errors here, where their line is known."""
        key = self.grader.key
        for task in (task for task in self.exercise.tasks if task.kind != "prose"):
            try:
                for case in range(len(key.probes[task.id]) or 1):
                    key.expected(task, (), case)
            except Exception as error:
                raise author_error(error, [self.reference.path.parent, self.exercise.public]) from error

    def whole_files(self) -> Iterator[Proof]:
        with TemporaryDirectory() as folder:
            for module, form in (False, "notebook"), (True, "module"):
                solved = self.grader.grade(write_starter(self.exercise, Path(folder), module=module, solved=True))
                faults = [task for task in solved.tasks if task.status not in ("passed", "manual")]
                yield Proof("solution", form, "; ".join(map(_describe, faults)))
                blank = self.grader.grade(write_starter(self.exercise, Path(folder), module=module))
                faults = [task for task in blank.tasks if task.status not in ("missing", "manual")]
                yield Proof("starter", form, "; ".join(map(_describe, faults)))

    def words(self) -> Iterator[Proof]:
        words = self.exercise.outline.words
        english = Words("en", self.exercise.outline)
        unsaid = [code for code in self.exercise.outline.codes if f"finding.{code}" not in english]
        yield Proof("words", "en", f"no message for {', '.join(unsaid)}" if unsaid else "")
        for lang in sorted(set(words) - {"en"}):
            unlike = [
                key
                for key, text in words["en"].items()
                if key not in words[lang]
                or set(PLACEHOLDER.findall(text)) != set(PLACEHOLDER.findall(words[lang][key]))
            ]
            yield Proof("words", lang, f"missing, or with other placeholders: {', '.join(unlike)}" if unlike else "")

    def variation(self, task: Task, variation: Variation) -> Proof:
        result = self.grader.grade_submission(submission_of(self.reference.edited([variation]) or []))
        own = next(each for each in result.tasks if each.id == task.id)
        if variation.kind != "mistake":
            faults = [_describe(each) for each in result.tasks if each.status not in ("passed", "manual")]
        else:
            named = [finding.code for finding in own.findings[:1]] == [variation.code] and own.status not in FULL_MARKS
            # A later task that merely cannot run is no second cost; one that is judged wrong is.
            again = [each for each in _lost(result) if each is not own and each.status != "error"]
            faults = [_describe(each) for each in [*([] if named else [own]), *again]]
        fault = f"{variation.written_at}: {'; '.join(faults)}" if faults else ""
        return Proof("mistake" if variation.kind == "mistake" else "convention", variation.id, fault)

    def mutants(self, task: Task) -> Iterator[Proof]:
        cells = [cell for cell in self.reference.cells if cell.task in ("", task.id, *task.needs)]
        own = next(cell for cell in cells if cell.task == task.id)
        for statement in top_level(Unit("", 1, own.text)):
            for edit in (edit for edit in edits_of(statement.source) if edit.tier == 0 and edit.kind != "copy"):
                mutant = replace(own, text=own.text.replace(statement.source, edit.source, 1))
                submission = submission_of([mutant if cell is own else cell for cell in cells])
                graded = self.grader.grade_submission(submission, only=task.id).tasks
                verdict = next(each for each in graded if each.id == task.id)
                if verdict.status not in (*FULL_MARKS, "ungraded"):
                    yield Proof("mutant", task.id)
                    continue
                line = edit.new_lines(statement.source)
                reasons = [reason for pattern, reason in task.equivalent.items() if re.search(pattern, line)]
                where = f"{self.reference.path}:{own.first_line + statement.first_line + edit.line - 2}"
                if verdict.status == "ungraded":
                    yield Proof("mutant", f"{task.id}: {line}", f"{where}: {_describe(verdict)}")
                elif reasons:
                    yield Proof("mutant", f"{task.id}: {line}", remark=reasons[0])
                else:
                    advice = "it survives. Add a probe that catches it, or give the reason in `equivalent`."
                    yield Proof("mutant", f"{task.id}: {line}", f"{where}: {advice}")
