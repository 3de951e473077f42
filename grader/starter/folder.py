"""The folder of an exercise that starts from a solution notebook, for an author who will add to it."""

import json
from pathlib import Path

from grader.core.errors import GraderError
from grader.exercise.derived.model import NotebookExercise
from grader.exercise.loading import load_exercise
from grader.exercise.model import NOTEBOOK

HEAD = '''"""What the tasks of solution.ipynb get beyond what is read off the notebook.

In a task's list, each entry is an edit of its answer in the notebook, where the old text occurs once:

    convention("drops-empty", {"moved.append(centre)": "continue"})
    mistake("median", {"np.mean": "np.median"}, "This is the median, not the mean.", "Add up, and divide.", credit=0.5)
"""

from grader.authoring import convention, derived, mistake  # noqa: F401

'''


def folder_of(notebook: Path) -> dict[str, bytes]:
    """Its files, by name. The notebook stays the statement, the solution and the tests."""
    exercise = load_exercise(notebook) if notebook.suffix.lower() == ".ipynb" else None
    if not isinstance(exercise, NotebookExercise):
        raise GraderError(f"--from takes a solution notebook, and {notebook} does not end in .ipynb.")
    if "checks.py" in exercise.files:
        raise GraderError(f"{notebook} uses a file checks.py, and the folder needs that name. Rename it.")
    lines = [
        f"    derived({json.dumps(task.id, ensure_ascii=False)}, {task.points:g}{'' if task.manual else ', []'}),\n"
        for task in exercise.tasks
    ]
    checks = f"{HEAD}TASKS = [\n{''.join(lines)}]\n"
    return {**exercise.files, NOTEBOOK: notebook.read_bytes(), "checks.py": checks.encode()}
