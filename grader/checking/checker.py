"""The one check behind the command, the API, a notebook's cell, pytest and the services."""

from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from grader.checking.exercises import cached_exercise, exercise_for
from grader.checking.request import Checked, CheckRequest
from grader.core.model import Result
from grader.core.settings import LANGUAGES, Settings, require_language
from grader.exercise.kit_file import Kit
from grader.exercise.model import Exercise
from grader.exercise.scheme import Scheme
from grader.grading.pipeline import Grader
from grader.messages.words import Words
from grader.submission.imports import libraries_used
from grader.submission.reader import Submission, Unreadable, read_submission


class Checker(ExitStack):
    """A context manager. The grader of the last check stays warm for the next."""

    def __init__(self) -> None:
        super().__init__()
        self.grader: Grader | None = None
        self.preloaded: list[str] | None = None

    def answer(self, request: CheckRequest) -> Checked:
        file = Path(request.file).absolute()
        name = request.exercise
        exercise = cached_exercise(name, request.data) if name else exercise_for(file, request.settings.limits)
        if request.data and not name:
            exercise = cached_exercise(exercise.name, request.data)
        return self.check(exercise, file, request.settings, request.lang)

    def check(
        self,
        exercise: Exercise,
        work: Path | Submission,
        settings: Settings = Settings(),  # noqa: B008
        lang: str | None = None,
        *,
        only: str | None = None,
        scheme: Scheme | None = None,
    ) -> Checked:
        """`only` is the one task that the caller needs. `scheme` is for an exercise that is not a kit."""
        submission = Submission([], {}) if isinstance(work, Path) else work
        if isinstance(work, Path):
            with suppress(Unreadable):  # the result will say why
                submission = read_submission(work, settings.limits, work.parent)
        known = {*exercise.outline.words}
        lang = lang or (submission.lang if submission.lang in known | {*LANGUAGES} else None) or exercise.lang
        require_language(lang, known)
        grader = self.warm_up(exercise, settings, libraries_used(submission, exercise.preload))
        if isinstance(work, Path):
            result = grader.grade(work, folder=work.parent)
        else:  # a course's credit for one task may bear on another
            whole = scheme or isinstance(exercise, Kit) and exercise.scheme.credit
            result = grader.grade_submission(work, only=None if whole else only)
        result = scheme.apply(result) if scheme else exercise.rescored(result)
        outline = scheme.outline(exercise.outline) if scheme else exercise.outline
        return Checked(for_student(Words(lang, outline).retell(result)), outline)

    def warm_up(self, exercise: Exercise, settings: Settings, preload: list[str] | None = None) -> Grader:
        """The last grader will do if its kernels and its key are the same, and hold these libraries.

        A grader that is made without naming any is taken to hold them all.
        """
        last = self.grader
        free = {"lang": "en", "search": True, "free_form": False}
        if (
            last
            and _same(last.exercise, exercise)
            and replace(last.settings, **free) == replace(settings, **free)
            and (self.preloaded is None or {*(preload or ())} <= {*self.preloaded})
        ):
            last.settings = settings
            return last
        self.close()
        self.grader = None
        self.grader, self.preloaded = (
            self.enter_context(Grader(exercise, replace(settings, lang="en"), preload)),
            preload,
        )
        return self.grader

    def expect_another(self) -> None:
        """Start a kernel now, where that takes long, for the check that is likely to follow."""
        if self.grader:
            self.grader.launcher.start_ahead()


def _same(one: Exercise, other: Exercise) -> bool:
    """An author's exercise is loaded anew for each check."""
    return one is other or bool(one.reference and other.reference and one.outline == other.outline)


def for_student(result: Result) -> Result:
    """The result, with the repaired lines taken out."""
    for task in result.tasks:
        for finding in task.findings:
            finding.repair = finding.repair if task.status == "ungraded" else None
    return result
