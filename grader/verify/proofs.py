"""Proves an exercise, by grading its own solution, starter, conventions, mistakes and mutants."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from grader.core.errors import GraderError
from grader.core.model import FULL_MARKS, Result, TaskResult
from grader.core.settings import Limits, Settings
from grader.edits.statements import edits_of
from grader.exercise.compile import author_error
from grader.exercise.derived.model import NotebookExercise
from grader.exercise.model import Exercise
from grader.exercise.reference import Cell
from grader.exercise.task import Task, Variation
from grader.grading.pipeline import Grader
from grader.messages.words import PLACEHOLDER, Words
from grader.observer.syntax import bound_names
from grader.starter.writing import write_starter
from grader.submission.reader import Submission
from grader.submission.slices import top_level
from grader.submission.units import Unit

SETTINGS = Settings(limits=Limits(cell_seconds=10, probe_seconds=3), search=False)
FRAME = re.compile(r'File "(.*)", line (\d+)')


@dataclass
class Proof:
    """One thing that was tried. `fault` says what is wrong, if anything; `remark` why a mutant may survive."""

    kind: str
    name: str
    fault: str = ""
    remark: str = ""
    survived: bool = False  # a mutant, with no reason given


def grouped(survivors: list[Proof]) -> Iterator[str]:
    """One thing to do for each task, with one example of each line."""
    for task, own in groupby(survivors, lambda proof: proof.name.partition(":")[0]):
        lines = {proof.fault.partition(" it survives")[0]: proof.name.partition(": ")[2] for proof in own}
        examples = "".join(f"\n    {where} it survives as: {line}" for where, line in lines.items())
        yield f"mutants of {task}. Add a probe that tells them apart, or give the reason in `equivalent`.{examples}"


def submission_of(cells: list[Cell]) -> Submission:
    units = [Unit(f"<cell {number}>", 1, cell.text) for number, cell in enumerate(cells, 1)]
    return Submission(units, {unit.origin: unit.source for unit in units})


def verify(exercise: Exercise, mutants: bool = True) -> Iterator[Proof]:
    if not exercise.reference:
        raise GraderError("A kit holds no solution, so it cannot be verified. Verify its exercise.")
    settings = Settings(search=False) if isinstance(exercise, NotebookExercise) else SETTINGS
    # What is right must pass the further probes too.
    with Grader(exercise, structs.replace(settings, secret="verify")) as grader:
        prover = _Prover(grader)
        prover.run_reference()
        yield from prover.strays()
        yield from prover.whole_files()
        yield from prover.words()
        for task in exercise.tasks:
            yield from (prover.variation(task, each) for each in task.variations if each.kind != "mistake")
    # What is wrong must show on the public probes alone, which are all that a kit has.
    with Grader(exercise, settings) as grader:
        prover = _Prover(grader)
        for task in exercise.tasks:
            yield from (prover.variation(task, mistake) for mistake in task.mistakes)
            yield from prover.mutants(task) if mutants and not task.manual else ()


def _lost(result: Result) -> list[TaskResult]:
    return [task for task in result.tasks if task.status not in (*FULL_MARKS, "manual")]


class _Prover:
    def __init__(self, grader: Grader) -> None:
        assert grader.exercise.reference
        self.grader = grader
        self.exercise = grader.exercise
        self.reference = grader.exercise.reference
        self.folders = [self.reference.path.parent, self.exercise.public]

    def describe(self, task: TaskResult) -> str:
        details = [f"{each.code}: {self.shortened(each.repair or each.message)}" for each in task.findings[:1]]
        return " ".join([f"{task.id} is {task.status}", *(f"({detail})" for detail in details)])

    def shortened(self, text: str) -> str:
        """A traceback through the author's code, as its last line there and the error."""
        own = [f"{file}:{line}" for file, line in FRAME.findall(text) if Path(file).parent in self.folders]
        return f"{own[-1]}: {text.strip().splitlines()[-1]}" if own else text

    def run_reference(self) -> None:
        """Meet the author's own errors here, where their line is known."""
        key = self.grader.key
        cells = [] if isinstance(self.exercise, NotebookExercise) else self.reference.cells  # it ran when it was loaded
        given = [statement for cell in cells if not cell.task for statement in cell.statements()]
        try:
            with self.reference.running(self.reference.cells) as solution:
                for name in (name for statement in given for name in bound_names(statement)):
                    getattr(solution, name)
        except Exception as error:
            raise author_error(error, self.folders) from error
        for task in (task for task in self.exercise.tasks if task.has_code):
            for convention in [None, *(each for each in task.variations if each.kind == "convention")]:
                try:
                    for case in range(len(key.probes[task.id]) or 1):
                        key.expected(task, (convention.id,) if convention else (), case)
                except Exception as error:
                    if convention:  # its lines are not those of the solution's file
                        raise author_error(error, [], convention.written_at) from error
                    raise author_error(error, self.folders, task.written_at) from error

    def strays(self) -> Iterator[Proof]:
        """What is written for a task that `TASKS` lacks reaches no student."""
        ids = {"", *(task.id for task in self.exercise.tasks)}
        for cell in (cell for cell in self.reference.cells if cell.task not in ids):
            yield Proof("cell", cell.task, f"{self.reference.path}:{cell.first_line - 1}: TASKS has no such task.")
        for lang, statement in self.exercise.statements.items():
            path = self.exercise.public / f"statement.{lang}.md"
            for id in (id for id in statement.sections if id not in ids):
                line = path.read_text("utf-8-sig").partition(f"{{#{id}}}")[0].count("\n") + 1
                yield Proof("section", id, f"{path}:{line}: TASKS has no such task.")

    def whole_files(self) -> Iterator[Proof]:
        with TemporaryDirectory() as folder:
            forms = [(False, "notebook"), *[(True, "module")] * (not isinstance(self.exercise, NotebookExercise))]
            for module, form in forms:
                solved = self.grader.grade(write_starter(self.exercise, Path(folder), module=module, solved=True))
                faults = [task for task in solved.tasks if task.status not in ("passed", "manual")]
                yield Proof("solution", form, "; ".join(map(self.describe, faults)))
                blank = self.grader.grade(write_starter(self.exercise, Path(folder), module=module))
                faults = [task for task in blank.tasks if task.status not in ("missing", "manual")]
                if isinstance(self.exercise, NotebookExercise):  # its partial code may well raise
                    faults = [task for task in faults if task.score != 0]
                yield Proof("starter", form, "; ".join(map(self.describe, faults)))

    def words(self) -> Iterator[Proof]:
        words = self.exercise.outline.words
        english = Words("en", self.exercise.outline)
        unsaid = [
            f"{mistake.written_at}: no message for {mistake.code}"
            for task in self.exercise.tasks
            for mistake in task.mistakes
            if f"finding.{mistake.code}" not in english
        ]
        yield Proof("words", "en", "; ".join(unsaid))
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
            faults = [self.describe(each) for each in result.tasks if each.status not in ("passed", "manual")]
        else:
            named = [finding.code for finding in own.findings[:1]] == [variation.code] and own.status not in FULL_MARKS
            # A later task that merely cannot run is no second cost; one that is judged wrong is.
            again = [each for each in _lost(result) if each is not own and each.status != "error"]
            faults = [] if named else [f"it is not recognised: {self.describe(own)}"]
            faults += [f"it costs twice: {self.describe(each)}" for each in again]
        fault = f"{variation.written_at}: {'; '.join(faults)}" if faults else ""
        return Proof("mistake" if variation.kind == "mistake" else "convention", variation.id, fault)

    def mutants(self, task: Task) -> Iterator[Proof]:
        if isinstance(self.exercise, NotebookExercise):  # they were tried when its probes were chosen
            count = next(each.part.mutants for each in self.exercise.placed if each.task.id == task.id)
            yield from [Proof("mutant", task.id)] * count
            return
        given = set(task.skeleton.split("\n"))  # such as a constructor's defaults: no student writes these
        cells = [cell for cell in self.reference.cells if cell.task in ("", task.id, *task.needs)]
        own = next(cell for cell in cells if cell.task == task.id)
        for statement in top_level(Unit("", 1, own.text)):
            for edit in (edit for edit in edits_of(statement.source) if edit.tier == 0 and edit.kind != "copy"):
                if statement.source.split("\n")[edit.line - 1] in given:
                    continue
                mutant = replace(own, text=own.text.replace(statement.source, edit.source, 1))
                submission = submission_of([mutant if cell is own else cell for cell in cells])
                verdict = self.grader.status_of(submission, task.id)
                if verdict.status not in (*FULL_MARKS, "ungraded"):
                    yield Proof("mutant", task.id)
                    continue
                line = edit.new_lines(statement.source)
                reasons = [reason for pattern, reason in task.equivalent.items() if re.search(pattern, line)]
                where = f"{self.reference.path}:{own.first_line + statement.first_line + edit.line - 2}"
                if verdict.status == "ungraded":
                    yield Proof("mutant", f"{task.id}: {line}", f"{where}: {self.describe(verdict)}")
                elif reasons:
                    yield Proof("mutant", f"{task.id}: {line}", remark=reasons[0])
                else:
                    advice = "it survives. Add a probe that catches it, or give the reason in `equivalent`."
                    yield Proof("mutant", f"{task.id}: {line}", f"{where}: {advice}", survived=True)
