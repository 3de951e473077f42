"""Grades one submission after another: read, run, judge, word."""

from contextlib import ExitStack
from pathlib import Path

from grader.execution import Launcher
from grader.exercise import Exercise
from grader.feedback.words import Words
from grader.judging.evidence import Evidence
from grader.judging.failures import Failures
from grader.judging.marking import judge, mark, our_fault
from grader.key_cache import KeyCache
from grader.model import Finding, Result, TaskResult, unreadable_result
from grader.session import Session, Watch
from grader.settings import Settings
from grader.submission import Submission, Unreadable, read_submission


class Grader(ExitStack):
    """Holds a warm kernel launcher and the key, so use one for many submissions: `with Grader(exercise) as grader`."""

    def __init__(self, exercise: Exercise, settings: Settings = Settings()) -> None:  # noqa: B008
        super().__init__()
        self.exercise = exercise
        self.settings = settings
        self.launcher = self.enter_context(Launcher(settings, preload=exercise.preload, hidden=exercise.hidden))
        self.words = Words(settings.lang, exercise.outline)
        self.key = exercise.key(settings.secret)
        if exercise.reference:
            self.callback(KeyCache(exercise, self.key).save)
        tasks = exercise.tasks
        variables = [name for task in tasks if task.kind == "variables" for name in task.names]
        self.watch = Watch(
            [*variables, *exercise.given, *(task.id for task in tasks if task.writing)],
            [task.names[0] for task in tasks if task.kind == "function"],
            figures=any(task.kind == "figure" for task in tasks),
        )

    def grade(self, path: Path, student: str | None = None, folder: Path | None = None) -> Result:
        """Never raises for a bad submission. The files in `folder`, the student's own, are put beside it."""
        try:
            result = self.grade_submission(read_submission(path, self.settings.limits, folder))
        except Unreadable as reason:
            unreadable = Finding(code=reason.code, cause=True, params={**reason.params, "file": path.name})
            result = self.words.retell(unreadable_result(self.exercise.outline, "", unreadable))
        result.student, result.file = student or path.stem, path.name
        return result

    def grade_submission(self, submission: Submission, seed: int = 0, only: str | None = None) -> Result:
        """`seed` picks the entropy that the student's unseeded generators get; `only` is the one task to report."""
        limits = self.settings.limits
        try:
            with Session(self.launcher, submission, self.exercise.files, self.watch, limits, seed) as session:
                seen = session.run()
                functions = session.describe(self.watch.functions)
                failures = Failures(submission, seen, limits)
                evidence = Evidence(self.key, session, seen, functions, failures, self.exercise.given, judge)
                tasks = mark(evidence, self.settings.search, only)
            result = Result(exercise=self.exercise.name, student="", tasks=tasks, findings=failures.of_the_file())
        except Exception as error:
            tasks = [
                TaskResult(id=t.id, status="ungraded", score=None, max_score=t.points) for t in self.exercise.tasks
            ]
            result = Result(exercise=self.exercise.name, student="", tasks=tasks, findings=[our_fault(error)])
        return self.words.retell(result.add_up())
