"""Finds an exercise by its name or its path, and loads it."""

from pathlib import Path

from grader.core.errors import GraderError
from grader.core.kits import SUFFIX, kits_in, kits_near
from grader.exercise.bundled import bundled_exercises
from grader.exercise.compile import compile_exercise
from grader.exercise.kit_file import load_kit
from grader.exercise.model import NOTEBOOK, Exercise


def load_exercise(name: str | Path, data: dict[str, str] | None = None, *, trusted: bool = True) -> Exercise:
    """A bundled exercise by its name, a solution notebook by its file, an author's or a kit by its folder.

    `data` swaps in a teacher's own. A kit that is not `trusted` can run no code but what is installed.
    """
    bundled, folder = bundled_exercises(), Path(name).resolve()
    for known, (public, private) in bundled.items():
        if folder in (public.resolve(), private.resolve()):
            name = known
    if str(name) in bundled:
        return compile_exercise(str(name), *bundled[str(name)], data or {})
    in_a_folder = (folder / NOTEBOOK).is_file() and (folder / "checks.py").is_file()
    if in_a_folder or folder.suffix.lower() == ".ipynb":
        from grader.exercise.derived.building import notebook_exercise

        if not folder.exists():
            raise GraderError(f"There is no file {name}.")
        if data:
            raise GraderError("A notebook's data lies beside it, so it takes no other.")
        return notebook_exercise(folder / NOTEBOOK if in_a_folder else folder, in_a_folder)
    if (folder / "checks.py").is_file():
        return compile_exercise(folder.name, folder, folder, data or {})
    named = [path for path in kits_near(Path.cwd()) if path.stem == str(name).replace("-", "_")]
    if kits := [folder] if folder.suffix == SUFFIX and folder.is_file() else kits_in(folder) or named:
        if data:
            raise GraderError("A kit keeps the data that it was released with.")
        if len(kits) > 1:
            raise GraderError(f"{name} holds several kits. Name one: {', '.join(path.name for path in kits)}.")
        return load_kit(kits[0], load_exercise, trusted and kits is not named)
    known = f"The bundled ones are {', '.join(bundled)}; an" if bundled else "An"
    raise GraderError(
        f"There is no exercise named '{name}'. {known} exercise is a notebook, or a folder with a checks.py."
    )
