"""Grades one submission after another: read, run, judge, word."""

from collections.abc import Container
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from grader.binding.bound_runner import BoundRunner
from grader.binding.work import Workspace
from grader.core.free_form import in_free_form
from grader.core.model import Finding, Result, TaskResult, unreadable_result
from grader.core.settings import Settings, require_language
from grader.exercise.key_cache import KeyCache
from grader.exercise.model import Exercise
from grader.exercise.task import Task
from grader.grading.cell_starts import cell_starts
from grader.grading.figures import plots_of
from grader.grading.hidden_faults import charge_helpers
from grader.grading.marking import judge, mark, our_fault
from grader.grading.second_chances import Grading, follow_strange_values, mends_in, needs_second_chances, reconsider
from grader.grading.trial_run import try_solution
from grader.grading.typo_guesses import Guesser
from grader.grading.typos import Typos
from grader.judging.evidence import Evidence
from grader.judging.failures import Failures
from grader.judging.verdict import Verdict
from grader.kinds import kind_of
from grader.messages.words import Words
from grader.runner.kernel_runner import KernelRunner
from grader.runner.kernels import Launcher
from grader.runner.protocol import Runner, Watch
from grader.submission.reader import Submission, Unreadable, read_submission


def launcher_for(
    exercise: Exercise, settings: Settings, preload: list[str] | None = None, server: int | None = None
) -> Launcher:
    plots = ["matplotlib.pyplot"] if _watch_for(exercise).figures else []  # the observer needs it to watch them
    modules = [*(preload or exercise.preload), *plots]
    return Launcher(settings, modules, exercise.hidden, fonts=not preload, server=server)


def _watch_for(exercise: Exercise) -> Watch:
    watch = Watch([*exercise.given, *(task.id for task in exercise.tasks if task.writing)])
    watch.attributes = sorted({name for task in exercise.tasks for name in task.attributes})
    for task in exercise.tasks:
        kind_of(task).watch(task, watch)
    return watch


class Grader(ExitStack):
    """Holds a warm kernel launcher and the key, so use one for many submissions: `with Grader(exercise) as grader`."""

    def __init__(
        self,
        exercise: Exercise,
        settings: Settings = Settings(),  # noqa: B008
        preload: list[str] | None = None,
        server: int | None = None,
    ) -> None:
        """`preload` takes the place of the libraries that the solution imports. `server` is as for a `Launcher`."""
        super().__init__()
        require_language(settings.lang, exercise.outline.words)
        self.exercise = exercise
        self.settings = settings
        self.watch = _watch_for(exercise)
        self.launcher = self.enter_context(launcher_for(exercise, settings, preload, server))
        self.words = Words(settings.lang, exercise.outline)
        self.guesser = Guesser(exercise)
        self.key = exercise.key(settings.secret)
        if exercise.reference:
            exercise.reference.seconds = max(exercise.reference.seconds, settings.limits.cell_seconds)
            self.callback(KeyCache(exercise, self.key).save)
            try:
                try_solution(exercise, self.key, self.launcher, settings.limits)
            except BaseException:
                self.close()
                raise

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
        try:
            grade = partial(self._graded, seed=seed)
            typos = Typos(self.guesser, grade, lambda each: self._run_and_judge(each, (), seed).result)
            result = grade(submission, only=only) if only else typos.credited(submission)
            if only and any(self.guesser(result, submission)):  # any task may be the one that pays
                result = typos.credited(submission)
            result.tasks = [task for task in result.tasks if only in (None, task.id)]
        except Exception as error:
            tasks = [
                TaskResult(id=t.id, status="ungraded", score=None, max_score=t.points) for t in self.exercise.tasks
            ]
            result = Result(exercise=self.exercise.name, student="", tasks=tasks, findings=[our_fault(error)])
        result.cell_starts = cell_starts(result, submission)
        return self.words.retell((in_free_form(result) if self.settings.free_form else result).add_up())

    def _graded(self, submission: Submission, seed: int, only: str | None = None) -> Result:
        regrade = partial(self._run_and_judge, seed=seed)
        if needs_second_chances(self.exercise):
            return reconsider(self.exercise, regrade(submission, self.key.tasks), regrade)
        with closing(self.runner_for(submission, seed)) as runner:
            result, evidence = self._judged(runner, only)
            if only:
                return result
            crashed = [id for id, each in evidence.verdicts.items() if each.status == "error"]
            first = Grading(result, evidence, mends_in(evidence, crashed) if self.exercise.reference else {})
            unexplained = [id for id, each in evidence.verdicts.items() if not each.mistakes and each.lead]
            explained = evidence.verdicts.keys() - unexplained | mends_in(evidence, unexplained).keys()
        result = follow_strange_values(self.exercise, first, regrade)
        if self.exercise.reference:
            marks = {each.id: each for each in result.tasks}
            charge_helpers(marks, evidence, self.exercise.reference, explained, lambda again: regrade(again, ()).result)
            result.tasks = [*marks.values()]
        return result

    def status_of(self, submission: Submission, task: str) -> TaskResult:
        """One task's result without the search for mends, so that its score may be too low."""
        if needs_second_chances(self.exercise):
            return self.grade_submission(submission, only=task).tasks[0]
        with closing(self.runner_for(submission)) as runner:
            return self.words.retell(self._judged(runner, task, self.key.tasks)[0]).tasks[0]

    def runner_for(self, submission: Submission, seed: int = 0) -> KernelRunner:
        return KernelRunner(self.launcher, submission, self.exercise.files, self.watch, self.settings.limits, seed)

    def judge_run(self, runner: Runner, only: str | None = None) -> Result:
        """Run the runner's submission, and mark it. The result has neither totals nor words yet."""
        return self._judged(runner, only)[0]

    def _run_and_judge(self, submission: Submission, searched: Container[str], seed: int) -> Grading:
        with closing(self.runner_for(submission, seed)) as runner:
            result, evidence = self._judged(runner, None, [id for id in self.key.tasks if id not in searched])
            return Grading(result, evidence, mends_in(evidence, searched) if self.exercise.reference else {})

    def _judged(self, runner: Runner, only: str | None, unsearched: Container[str] = ()) -> tuple[Result, Evidence]:
        """Of the `unsearched` tasks only the status is wanted."""

        def judge_task(evidence: Evidence, task: Task) -> Verdict:
            return judge(evidence, task, task.id not in unsearched)

        seen = runner.run()
        functions = runner.describe(self.watch.functions)
        failures = Failures(runner.submission, seen, runner.limits)
        bound, workspace = BoundRunner(runner), Workspace(runner, seen)
        evidence = Evidence(
            self.key, bound, seen, functions, failures, self.exercise.given, judge_task, workspace, bound
        )
        tasks = mark(evidence, self.settings.search, only, unsearched)
        result = Result(exercise=self.exercise.name, student="", tasks=tasks, findings=failures.of_the_file())
        result.figures = plots_of(seen, runner.submission) if self.settings.figures else []
        return result, evidence
