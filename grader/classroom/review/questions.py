"""What a marker needs of the exercise: each question, its model answer, and the starter's code."""

import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom import worker
from grader.classroom.files import on_disk
from grader.classroom.store import Course, Store
from grader.core.errors import GraderError
from grader.core.settings import Settings
from grader.exercise.bundled import bundled_exercises
from grader.exercise.model import Exercise
from grader.grading.pipeline import Grader
from grader.pictures import Picture
from grader.starter.writing import as_notebook, pieces


class ModelAnswer(Struct):
    text: str
    pictures: list[Picture]


class Questions(Struct, kw_only=True):
    fingerprint: str = ""
    statements: dict[str, str] = {}  # by task, in Markdown
    model_answers: dict[str, ModelAnswer] = {}  # of the tasks that a person marks
    starter: list[str] = []  # its cells of code
    trouble: str = ""  # why there are none


def load_questions(store: Store) -> Questions:
    """From the exercise, or from the copy of an earlier review if the exercise is gone."""
    path, kept, course = store.root / "questions.json", Questions(), store.course()
    assert course
    with suppress(FileNotFoundError, msgspec.DecodeError):
        kept = msgspec.json.decode(path.read_bytes(), type=Questions)
    try:
        exercise = _exercise_of(course)
        statement = exercise.statements.get(course.lang, exercise.statements["en"])
        fingerprint = exercise.outline.fingerprint
        questions = Questions(
            fingerprint=fingerprint,
            statements={task: text for task, (_, text) in statement.sections.items()},
            model_answers=kept.model_answers if kept.fingerprint == fingerprint else _model_answers(exercise),
            starter=[text for kind, text in pieces(exercise, course.lang) if kind == "code"],
        )
    except (GraderError, OSError) as error:
        return kept if kept.fingerprint else Questions(trouble=f"The exercise could not be opened: {error}")
    if questions != kept:
        with store.locked():
            store.write(path, msgspec.json.encode(questions))
    return questions


def _exercise_of(course: Course) -> Exercise:
    if not course.exercise and course.outline.name not in bundled_exercises():
        raise GraderError("This folder does not say where it is. Run `grader grade` into it once more.")
    return worker.open_exercise(on_disk(course.exercise) or course.outline.name, course.scheme.data or course.data)


def _model_answers(exercise: Exercise) -> dict[str, ModelAnswer]:
    """The solution is run as a submission is, since its prose may quote what it computes."""
    if not exercise.reference or not any(task.manual for task in exercise.tasks):
        return {}
    with tempfile.TemporaryDirectory() as folder, Grader(exercise, Settings(search=False)) as grader:
        solution = Path(folder, "solution.ipynb")
        solution.write_text(as_notebook(exercise, pieces(exercise, "en", exercise.reference.cells)), "utf-8")
        tasks = grader.grade(solution).with_status("manual")
    if not tasks:
        raise GraderError("Its solution could not be run.")
    return {task.id: ModelAnswer(task.answer or "", task.pictures) for task in tasks}
