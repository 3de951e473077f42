"""Writes a kit, and the autograders that go with it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from grader.core.errors import GraderError
from grader.core.kits import SUFFIX
from grader.exercise.bundled import bundled_exercises
from grader.exercise.key_filling import fill_key
from grader.exercise.kit_file import PACKED, Kit, pack
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.exercise.public_code import PublicCode
from grader.exercise.scheme import Scheme, load_scheme
from grader.kit import contents
from grader.kit.contents import template
from grader.kit.gradescope import gradescope_zip
from grader.kit.private_files import private_files
from grader.kit.wheel import DISTRIBUTION, build_wheel, exercise_wheel, requirements
from grader.starter.writing import as_module, as_notebook, pieces, starter_name


def release(
    name: str | Path,
    out: Path,
    *,
    lang: str = "en",
    module: bool = False,
    course: Path | None = None,
    data: dict[str, str] | None = None,
    classroom50: Path | None = None,
    gradescope: Path | None = None,
    replace: bool = False,
    free_form: bool = False,
    open: bool = False,
) -> Path:
    """Write the kit into `out`, and return its starter's path. No file is changed unless `replace` is set.

    An `open` kit holds the solution, for self-study.
    """
    scheme = load_scheme(course) if course else Scheme()
    scheme = structs.replace(scheme, free_form=free_form or scheme.free_form)
    data = data or scheme.data
    exercise = load_exercise(name, data)
    if open and classroom50:
        raise GraderError("An open kit holds the solution, so it cannot go with a Classroom 50 autograder.")
    if not exercise.reference or isinstance(exercise, Kit):
        raise GraderError(f"{name} is a kit already. Name the exercise that it was made from.")
    scheme.check(exercise.outline)
    public = [folder for folder in (out, classroom50) if folder]
    private = [exercise.reference.path, gradescope, course if _is_private(scheme) else None]
    _keep_apart(public, [*private, *(path for folder in public for path in _left_in(folder, exercise, open))])
    if classroom50:
        _require_whole_points(exercise, scheme)

    starter = starter_name(exercise, module)
    code = PublicCode(exercise)
    if open:
        packed, solution = private_files(exercise, data)
        code.own |= {PACKED: msgspec.json.encode(packed), **solution}
        code.used.add(code.package)
    wheel, content = build_wheel(code.files)
    own_wheel = dict([exercise_wheel(code.package, code.own)] if code.own else [])
    # The libraries that read a notebook's dialect, and a workbook.
    readers = ["yaml"] * open + ["openpyxl"] * any(name.endswith(".xlsx") for name in [*exercise.files, *code.own])
    source = str(name) if str(name) in bundled_exercises() else str(Path(name).resolve())
    engine = {
        Path(starter).stem + SUFFIX: pack(
            exercise, code, scheme, lang, starter, partial(fill_key, exercise, source, data)
        ),
        wheel: content,
        **own_wheel,
        "requirements.txt": requirements(wheel, [*exercise.preload, *readers], own_wheel, shared=True),
    }
    shown = contents.as_set(exercise, scheme)
    kit = {
        **exercise.public_files,
        **engine,
        starter: contents.starter(shown, scheme, lang, module).encode(),
        "STATEMENT.md": contents.statement(shown, lang).encode(),
        "README.md": contents.readme(exercise, scheme, lang, starter, [*engine, *exercise.public_files]).encode(),
        ".gitignore": template("gitignore"),
        ".github/workflows/check.yml": template("check.yml"),
    }
    if open:
        solved = pieces(exercise, lang, exercise.reference.cells)
        text = as_module(solved) if module else as_notebook(exercise, solved)
        kit[f"solution/{starter_name(exercise, module, solved=True)}"] = text.encode()
        kit |= {f"solution/{name}": content for name, content in exercise.files.items()}
    files = {out / name: content for name, content in kit.items()}
    if classroom50:
        needs = requirements(wheel, [*exercise.preload, *readers], own_wheel, for_grading=True)
        bundle = {**engine, "requirements.txt": needs, "autograder.py": template("autograder.py")}
        files |= {classroom50 / name: content for name, content in bundle.items()}
    if gradescope:
        files[gradescope] = gradescope_zip(exercise, scheme, data, lang, starter)
    _write(files, replace)
    for old in {path for folder in public for path in folder.glob(f"{DISTRIBUTION}*+kit*.whl")} - set(files):
        old.unlink()
    return out / starter


def _is_private(scheme: Scheme) -> bool:
    return bool(scheme.secret or scheme.late)


def _left_in(folder: Path, exercise: Exercise, open: bool) -> Iterator[Path]:
    """The private files that earlier commands, or the teacher, may have put there."""
    names = [starter_name(exercise, module, solved=True) for module in (False, True)]
    yield from filter(
        Path.exists, [] if open else [folder / place / name for place in ("", "solution") for name in names]
    )
    yield from (path for path in folder.glob("course.toml") if _is_private(load_scheme(path)))


def _keep_apart(public: list[Path], private: list[Path | None]) -> None:
    for folder in public:
        for path in private:
            if path and path.resolve().is_relative_to(folder.resolve()):
                raise GraderError(f"Students will see all of {folder}, so {path} must not be inside it.")


def _require_whole_points(exercise: Exercise, scheme: Scheme) -> None:
    for task in scheme.outline(exercise.outline).tasks:
        if not task.manual and task.points % 1:
            raise GraderError(f"Classroom 50 takes whole points only, and {task.id} is worth {task.points:g}.")


def _write(files: dict[Path, bytes], replace: bool) -> None:
    for path, content in files.items():
        if path.is_dir():
            raise GraderError(f"{path} is a folder, and a file of that name is needed. Nothing was written.")
        if not replace and path.exists() and path.read_bytes() != content:
            raise GraderError(f"{path} exists already, so nothing was written. To write over it, add --replace.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
