"""An exercise's own files, for an autograder or an open kit that grades with the solution."""

from pathlib import Path

from grader.exercise.bundled import bundled_exercises
from grader.exercise.derived.model import NotebookExercise
from grader.exercise.model import Exercise
from grader.exercise.packed import BUNDLED, PackedExercise
from grader.kit.wheel import files_under


def private_files(exercise: Exercise, data: dict[str, str]) -> tuple[PackedExercise, dict[str, bytes]]:
    """The files by their names in an archive, and how to load the exercise from them."""
    assert exercise.reference
    folder, home = exercise.reference.path.parent, f"exercise/{exercise.name}"
    if isinstance(exercise, NotebookExercise):
        own = {**exercise.files, exercise.reference.path.name: exercise.reference.path.read_bytes()}
        if in_a_folder := exercise.public == folder:
            own |= files_under(folder, pattern="*.py") | files_under(folder, pattern="locale/*.po")
        path = home if in_a_folder else f"{home}/{exercise.reference.path.name}"
        files = {f"{home}/{name}": content for name, content in own.items()}
    elif (exercise.public, folder) in bundled_exercises().values():
        path, files = f"{BUNDLED}/{folder.name}", files_under(folder.parent, f"{BUNDLED}/")
    else:
        patterns = "*.py", "statement.*.md", "locale/*.po", "data/*"
        path, files = home, {k: v for each in patterns for k, v in files_under(folder, f"{home}/", each).items()}
    data_files = {key: f"data/{key}/{Path(value).name}" for key, value in data.items() if Path(value).is_file()}
    files |= {name: Path(data[key]).read_bytes() for key, name in data_files.items()}
    return PackedExercise(path, data, data_files), files
