"""A sample class, made from an exercise's solution with its conventions and known mistakes, and really graded."""

from dataclasses import replace
from pathlib import Path

from grader.classroom.batch import Progress, grade_class
from grader.core.errors import GraderError
from grader.core.settings import Settings
from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.runner.kernels import isolation
from grader.starter.writing import as_module, as_notebook, pieces

CLASS_SIZE = 12


def sample_class(exercise: Exercise, lang: str) -> dict[str, str]:
    """By file name: right and wrong answers, some that ignore the template, a half-finished one and a damaged one."""
    assert exercise.reference
    edited = exercise.reference.edited
    styles = [each for task in exercise.tasks for each in task.variations if each.kind != "mistake"]
    # The tasks with pictures first, and of each task its commonest mistakes, which authors list first.
    tasks = sorted((task for task in exercise.tasks if not task.manual), key=lambda t: (not t.picture, -t.points))
    slips = [task.mistakes[rank] for rank in (0, 1) for task in tasks if len(task.mistakes) > rank]
    samples = sorted(exercise.reference.path.parent.glob("samples/*.txt"))
    wrong = CLASS_SIZE - 4 - len(samples)
    mixes = [[], styles[:1], *([slips[n % len(slips)], *slips[n + wrong :][: n % 2]] for n in range(wrong))]
    answers = [edited(mix) or edited(mix[:1]) for mix in mixes]
    files = {
        f"s{number:02}.ipynb": as_notebook(exercise, pieces(exercise, lang, cells))
        for number, cells in enumerate(answers, 1)
    }
    for number, path in enumerate(samples, len(files) + 1):
        cells = (("code", text.strip()) for text in path.read_text("utf-8").split("# %%\n")[1:])
        files[f"s{number:02}.ipynb"] = as_notebook(exercise, cells)
    later = {task.id for task in exercise.tasks[len(exercise.tasks) // 2 :]}
    half = [replace(cell, text="") if cell.task in later else cell for cell in exercise.reference.cells]
    files[f"s{CLASS_SIZE - 1}.py"] = as_module(pieces(exercise, lang, half))
    files[f"s{CLASS_SIZE}.ipynb"] = files["s01.ipynb"][:2000]
    return files


def run_demo(
    out: str | Path = "demo-results",
    exercise: str = "linear-regression",
    lang: str = "en",
    progress: Progress = lambda done, total: None,
) -> Path:
    """Write a sample class into `out`, grade it, and return the class page."""
    if exercise not in bundled_exercises():
        raise GraderError(f"There is no bundled exercise named '{exercise}'. `grader list` shows them.")
    inbox = Path(out) / "sample-class"
    inbox.mkdir(parents=True, exist_ok=True)
    files = sample_class(load_exercise(exercise), lang)
    for name, text in files.items():
        (inbox / name).write_text(text, encoding="utf-8")
    paths = [inbox / name for name in files]
    return grade_class(
        exercise, paths, out, settings=Settings(lang=lang, sandbox=isolation().available), progress=progress
    ).page
