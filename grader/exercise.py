"""Finds an exercise, and holds what grading needs of it."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from grader.errors import GraderError
from grader.key import Key, draw_probes
from grader.kit import SUFFIX, kits_in, kits_near
from grader.model import Outline, Result
from grader.reference import Reference
from grader.statement import Statement
from grader.task import Task


@dataclass
class Exercise:
    outline: Outline
    tasks: list[Task]
    public: Path  # statement, data, translations and reading.py
    files: dict[str, bytes]  # put beside every submission
    preload: list[str]  # the libraries that a warm kernel holds
    given: list[str]  # the variables that the starter comes with
    reference: Reference | None = None  # a kit has none
    statements: dict[str, Statement] = field(default_factory=dict)  # by language
    lang: str = "en"  # the one that a kit was released in

    @property
    def name(self) -> str:
        return self.outline.name

    @property
    def hidden(self) -> list[Path]:
        """What no submission may see."""
        return [self.reference.path.parent] if self.reference else []

    def key(self, secret: str | None = None) -> Key:
        return Key(self.tasks, {task.id: draw_probes(task, secret) for task in self.tasks}, self.reference)

    def rescored(self, result: Result) -> Result:
        """A kit applies its course's points and credits."""
        return result


def package_folder(name: str) -> Path | None:
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def bundled_exercises() -> dict[str, tuple[Path, Path]]:
    """By name: the public folder, and the folder of the solution and checks."""
    public, private = package_folder("thetacheck_exercises"), package_folder("reference_solutions")
    if not public or not private:
        return {}
    folders = sorted(checks.parent for checks in private.glob("*/checks.py"))
    return {folder.name.replace("_", "-"): (public / folder.name, folder) for folder in folders}


def load_exercise(name: str | Path, data: dict[str, str] | None = None) -> Exercise:
    """A bundled exercise by its name, an author's or a kit by its folder. `data` swaps in a teacher's own."""
    from grader.compile import compile_exercise

    bundled, folder = bundled_exercises(), Path(name).resolve()
    for known, (public, private) in bundled.items():
        if folder in (public.resolve(), private.resolve()):
            name = known
    if str(name) in bundled:
        return compile_exercise(str(name), *bundled[str(name)], data or {})
    if (folder / "checks.py").is_file():
        return compile_exercise(folder.name, folder, folder, data or {})
    named = [path for path in kits_near(Path.cwd()) if path.stem == str(name).replace("-", "_")]
    if kits := [folder] if folder.suffix == SUFFIX and folder.is_file() else kits_in(folder) or named:
        from grader.kit.stored import load_kit

        if data:
            raise GraderError("A kit keeps the data that it was released with.")
        if len(kits) > 1:
            raise GraderError(f"{name} holds several kits. Name one: {', '.join(path.name for path in kits)}.")
        return load_kit(kits[0])
    known = f"The bundled ones are {', '.join(bundled)}; an" if bundled else "An"
    raise GraderError(f"There is no exercise named '{name}'. {known} exercise's folder holds a checks.py.")
