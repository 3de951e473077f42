"""Builds an exercise from its author's files, and reports each fault in them with its file and line."""

import ast
import hashlib
import importlib
import re
import shutil
import sys
import tempfile
import traceback
import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.core.errors import ExerciseError, GraderError
from grader.core.model import Outline, TaskOutline
from grader.dialects.markers import YOUR_CODE, MarkerError, blanked, split
from grader.dialects.skeleton import skeleton
from grader.edits.idiom import idiom_of, tokens_of
from grader.edits.rewrites import is_sound
from grader.exercise.fingerprint import fingerprint
from grader.exercise.model import Exercise
from grader.exercise.reference import Cell, Reference
from grader.exercise.statement import Statement, parse_statement
from grader.exercise.task import OwnData, Probe, Task, Variation
from grader.messages.words import read_catalogue
from grader.observer.syntax import STANDALONE, bound_names, read_names


def import_from(folder: Path, name: str) -> ModuleType:
    """Import a file of an exercise's folder as part of a package, so that `from . import reading` works."""
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    package = f"_exercise_{hashlib.sha256(bytes(folder) + sources).hexdigest()[:16]}"
    if package not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
    try:
        return importlib.import_module(f"{package}.{name}")
    except GraderError:
        raise
    except Exception as error:
        raise author_error(error, [folder]) from error


def author_error(error: Exception, folders: list[Path], otherwise: str = "") -> ExerciseError:
    """The error, placed at the last line of the author's that it passed through, if there is one."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [f"{file}:{line}" for file, line in places if Path(file).parent in folders] or [otherwise or str(folders[0])]
    return ExerciseError(f"{own[-1]}: {type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}")


def compile_exercise(name: str, public: Path, private: Path, data: dict[str, str]) -> Exercise:
    checks = import_from(private, "checks")
    tasks = getattr(checks, "TASKS", None)
    if not tasks or not all(isinstance(task, Task) for task in tasks):
        raise ExerciseError(f"{private / 'checks.py'}:1: TASKS must be a list of tasks from grader.authoring.")
    if data and not hasattr(checks, "own_data"):
        raise GraderError(f"The exercise {name} takes no data of your own.")
    own: OwnData | None = checks.own_data(data) if data else None
    reference = _reference(private / "solution.py", public / "data", own)
    files = {path.name: path.read_bytes() for path in sorted(reference.data.glob("*")) if path.is_file()}
    statements = {
        path.suffixes[0][1:]: parse_statement(_replaced(_unmarked(path), own), path)
        for path in sorted(public.glob("statement.*.md"))
    }
    known: list[Task] = []
    for task in tasks:
        _validate(task, known, reference, statements, public)
        task = linked(task, known, reference)
        known.append(replace(task, probes=partial(_drawn, task, [private, public])) if task.probes else task)
    outline = Outline(
        name,
        fingerprint([public, private], [*files.values(), repr(reference.cells).encode()]),
        [TaskOutline(task.id, task.points, task.manual, task.names) for task in known],
        sorted({mistake.code for task in known for mistake in task.mistakes}),
        words_of(known, getattr(checks, "WORDS", {}), statements, public),
    )
    given = [statement for cell in reference.cells if not cell.task for statement in cell.statements()]
    variables = sorted({name for each in given if not isinstance(each, STANDALONE) for name in bound_names(each)})
    return Exercise(outline, known, public, files, libraries_of(reference), variables, reference, statements)


def _unmarked(path: Path) -> str:
    """A statement without its marked solutions and mark schemes, and with every other line where it was."""
    text = path.read_text("utf-8-sig")
    try:
        marked = split(text, code=False)
    except MarkerError as error:
        raise ExerciseError(f"{path}:{error.line}: {error.complaint}.") from error
    return blanked(text, marked.removed)


def _replaced(text: str, own: OwnData | None) -> str:
    if not own or not own.replace:
        return text
    # In one pass, so that a teacher's own text is never replaced in turn.
    olds = "|".join(map(re.escape, sorted(own.replace, key=len, reverse=True)))
    return re.sub(olds, lambda found: own.replace[found[0]], text)


def _reference(path: Path, data: Path, own: OwnData | None) -> Reference:
    if not path.is_file():
        raise ExerciseError(f"{path} is missing.")
    text = path.read_text("utf-8-sig")
    reference = Reference(path, text, data)
    code = [node for node in ast.parse(text).body if not isinstance(node, ast.Expr)]
    if code and reference.cells and code[0].lineno < reference.cells[0].first_line:
        raise ExerciseError(f"{path}:{code[0].lineno}: this line is in no cell. Put `# %%` above it.")
    for cell in reference.cells:
        try:
            split(cell.text)
        except MarkerError as error:
            raise ExerciseError(f"{path}:{cell.first_line + error.line - 1}: {error.complaint}.") from error
    if own:
        reference.cells = [c if c.task else replace(c, text=_replaced(c.text, own)) for c in reference.cells]
        reference.data = Path(tempfile.mkdtemp(prefix="thetacheck-data-"))
        weakref.finalize(reference, shutil.rmtree, reference.data, ignore_errors=True)
        for name, content in own.files.items():
            (reference.data / name).write_bytes(content)
    return reference


def _validate(
    task: Task, earlier: list[Task], reference: Reference, statements: dict[str, Statement], public: Path
) -> None:
    def require(holds: object, complaint: str, where: str = task.written_at) -> None:
        if not holds:
            raise ExerciseError(f"{where}: {complaint}")

    ids = [each.id for each in earlier]
    require(task.id.isidentifier() and task.id not in ids, f"the task id '{task.id}' must be a new, plain name.")
    require(task.points > 0, "a task is worth more than 0 points.")
    require(set(task.needs) <= set(ids), f"`needs` must name earlier tasks: {', '.join(ids)}.")
    require(not task.called or callable(task.probes), "`probes` must be a function of `rng`.")
    require("en" in statements, f"{public / 'statement.en.md'} is missing.")
    for lang, statement in statements.items():
        require(task.id in statement.sections, f"statement.{lang}.md has no section `## Title {{#{task.id}}}`.")
    cell = reference.cell_of(task.id)
    require(cell or not task.has_code, f"solution.py has no cell `# %% {task.id}`.")
    bound = {name for statement in (cell.statements() if cell else []) for name in bound_names(statement)}
    for name in task.names:
        require(name in bound, f"the cell `# %% {task.id}` of solution.py does not define `{name}`.")
    check_variations(task, reference)


def check_variations(task: Task, reference: Reference) -> None:
    def require(holds: object, complaint: str, where: str = task.written_at) -> None:
        if not holds:
            raise ExerciseError(f"{where}: {complaint}")

    cell = reference.cell_of(task.id)
    for rewrite in task.rewrites:
        require(is_sound(rewrite), f"{rewrite.old!r} and {rewrite.new!r} must be expressions that share their holes.")
    codes = [variation.code for variation in task.variations]
    for variation in task.variations:
        where = variation.written_at
        require(codes.count(variation.code) == 1, f"the code '{variation.code}' is used twice in this task.", where)
        require(0 <= variation.credit < 1, "a mistake's credit is at least 0, and less than 1.", where)
        require(isinstance(variation.edits, dict), 'edits are written {"old text": "new text"}.', where)
        for old in variation.edits:
            times = cell.text.count(old) if cell else 0
            require(times == 1, f"{old!r} occurs {times} times in the solution's cell '{task.id}', not once.", where)


def linked(task: Task, earlier: list[Task], reference: Reference) -> Task:
    """The task, with what the solution says of it."""
    cell = reference.cell_of(task.id) or Cell("", 1, "")
    statements = cell.statements()
    used = {name for statement in statements for name in read_names(statement)}
    used -= {name for statement in statements for name in bound_names(statement)}
    direct = [each for each in earlier if each.id in task.needs or used & set(each.names)]
    needs = {id for each in direct for id in [each.id, *each.needs]}
    nodes = [node for statement in statements for node in ast.walk(statement)]
    constants: list[Any] = [
        node.value for node in nodes if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    ]
    parameters: list[str] = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef) and [statement.name] == task.names:
            required = len(statement.args.args) - len(statement.args.defaults)
            parameters = [arg.arg for arg in statement.args.args[:required]]
    parameters = ["session"] if task.kind == "class" else task.parameters or parameters
    for name in {*task.vectors, *task.lists} - set(parameters):
        raise ExerciseError(f"{task.written_at}: `{task.names[0]}` has no parameter `{name}`.")
    return replace(
        task,
        variations=[replace(each, tokens=_tokens(each, cell.text)) for each in task.variations],
        needs=[each.id for each in earlier if each.id in needs],
        parameters=parameters,
        skeleton="" if task.derived else _skeleton(task, cell),
        constants=sorted(set(constants)),
        idiom=sorted({feature for statement in statements for feature in idiom_of(statement)}),
    )


def _skeleton(task: Task, cell: Cell) -> str:
    marked = split(cell.text)
    return marked.text if marked.solution else skeleton(cell.text, YOUR_CODE) if task.kind == "class" else ""


def _drawn(task: Task, folders: list[Path], rng: object) -> list[Any]:
    """The task's probes, once they are known to fit its function."""
    assert task.probes
    try:
        probes = list(task.probes(rng))
    except Exception as error:
        raise author_error(error, folders, task.written_at) from error
    if task.kind == "class":
        return probes
    calls = [probe.args if isinstance(probe, Probe) else probe for probe in probes]
    if not calls or not all(isinstance(args, tuple | list) and len(args) == len(task.parameters) for args in calls):
        arguments = ", ".join(task.parameters) + "," * (len(task.parameters) == 1)
        raise ExerciseError(f"{task.written_at}: `probes` must yield one or more tuples ({arguments}).")
    return probes


def _catalogue(path: Path) -> dict[str, str]:
    try:
        return read_catalogue(path)
    except (OSError, UnicodeError) as error:  # polib raises OSError for bad syntax, with the line
        raise ExerciseError(f"{path}: {error}") from error


def _tokens(variation: Variation, text: str) -> list[int]:
    """Of the line where the variation's last edit begins."""
    start = max((text.find(old.lstrip()) for old in variation.edits), default=0)
    return sorted(tokens_of(text.split("\n")[text.count("\n", 0, max(start, 0))]))


def words_of(
    tasks: list[Task], more: dict[str, str], statements: dict[str, Statement], public: Path
) -> dict[str, dict[str, str]]:
    words = {path.stem: _catalogue(path) for path in sorted(public.glob("locale/*.po"))}
    english = words.setdefault("en", {})
    english.update(more)
    for mistake in (mistake for task in tasks for mistake in task.mistakes):
        texts = {f"finding.{mistake.code}": mistake.says, f"hint.{mistake.code}": mistake.hint}
        english.update({key: text for key, text in texts.items() if text})
    for lang, statement in statements.items():
        titles = {f"task.{id}": title for id, (title, _) in statement.sections.items()}
        words.setdefault(lang, {}).update(titles, title=statement.title)
    return words


def libraries_of(reference: Reference) -> list[str]:
    modules = ["numpy"]
    for statement in (statement for cell in reference.cells for statement in cell.statements()):
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            modules.append(statement.module)
    return list(dict.fromkeys(modules))
