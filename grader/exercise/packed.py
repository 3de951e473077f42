"""An exercise that was packed with its solution, and is loaded again where it was unpacked."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from grader.exercise.compile import compile_exercise
from grader.exercise.model import Exercise
from grader.exercise.public_code import installed_folder

BUNDLED = "reference_solutions"


class PackedExercise(Struct):
    """Paths are relative to the folder that it was unpacked in."""

    path: str
    data: dict[str, str]
    data_files: dict[str, str]

    def load(self, root: Path, load_exercise: Callable[[Path, dict[str, str]], Exercise]) -> Exercise:
        data = self.data | {key: str(root / name) for key, name in self.data_files.items()}
        own = root / self.path
        if self.path.startswith(f"{BUNDLED}/"):
            return compile_exercise(own.name.replace("_", "-"), installed_folder() / own.name, own, data)
        return load_exercise(own, data)
