"""Reads a notebook or a module into the pieces that are run one after another."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import decode_source
from itertools import groupby
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from grader.core.settings import Limits
from grader.observer.syntax import DEFINITIONS, bound_names, parse
from grader.submission.choosing import suffix_of
from grader.submission.magics import as_python
from grader.submission.main_function import is_main_guard, main_function

MODULE = "<module>"
MEGABYTE = 2**20
FILES_BESIDE = 500
ANSWER_HEADING = re.compile(r"\A\s*\*\*(\w[\w.-]*):?\*\*:?")
TOP_LEVEL_LINE = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
MODULE_LANGUAGE = re.compile(r"^# thetacheck: lang=(\w+)$", re.M)
MERGE_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.M)
FENCED = re.compile(r"\A(\s*)```\w*(\n.*)```\s*\Z", re.S)
OTHER_ENCODINGS = ["utf_16", "cp1252"]  # that editors on Windows save in
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Unreadable(Exception):
    """The file cannot be graded at all. `code` and `params` make the finding that says why."""

    def __init__(self, code: str, **params: object) -> None:
        self.code = code
        self.params = {name: str(value) for name, value in params.items()}


@dataclass
class Unit:
    """A cell of a notebook or a statement of a module: an error in one does not stop the next."""

    origin: str
    first_line: int
    source: str
    ran_cleanly: bool = False  # the saved notebook shows that it ran without an error

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return _statements(self.source, self.first_line) or []


@dataclass
class WrittenCell:
    text: str
    is_code: bool
    grade_id: str | None  # nbgrader's


@dataclass
class Submission:
    units: list[Unit]
    texts: dict[str, str]  # by origin, as the student wrote them
    prose: dict[str, str] = field(default_factory=dict)  # by task, from Markdown cells
    files: dict[str, bytes] = field(default_factory=dict)  # helper modules and data
    exercise: str | None = None  # as a starter names it
    lang: str | None = None  # likewise
    cells: list[WrittenCell] = field(default_factory=list)  # of a notebook, among which a written answer is sought
    in_markdown: dict[str, int] = field(
        default_factory=dict
    )  # names that a text cell would bind as code, and its number
    spelt_as_meant: frozenset[str] = frozenset()  # missing names for which no other spelling helps

    @property
    def is_readable(self) -> bool:
        return all(unit.statements or _statements(unit.source) is not None for unit in self.units)

    def statement_at(self, place: tuple[str, int]) -> ast.stmt | None:
        units = [unit for unit in self.units if unit.origin == place[0]]
        return next((each for unit in units for each in unit.statements if each.lineno == place[1]), None)


def _statements(source: str, first_line: int = 1) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return parse(source, first_line=first_line)
    except UNPARSABLE:
        return None


def read_submission(path: Path, limits: Limits, folder: Path | None = None) -> Submission:
    try:
        if path.stat().st_size > limits.notebook_mb * MEGABYTE:
            raise Unreadable("file-too-large", limit=limits.notebook_mb)
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable("file-not-readable", reason=error.strerror) from error
    if not content.strip():
        raise Unreadable("file-empty")
    if content.startswith(b"%PDF"):
        raise Unreadable("file-is-pdf")
    if (suffix := suffix_of(path.name)) not in (".py", ".ipynb", ".json"):
        raise Unreadable("file-not-a-notebook")
    is_notebook = suffix != ".py" or content.lstrip().startswith(b"{")
    submission = _read_notebook(content, limits) if is_notebook else read_module(content, limits)
    if folder:
        with suppress(OSError):  # the code that needs such a file will say so itself
            add_files(submission, path, folder, limits)
    return submission


def _read_notebook(content: bytes, limits: Limits) -> Submission:
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        if marker := MERGE_MARKER.search(text := content.decode(errors="replace")):
            raise Unreadable("file-merge-markers", line=text.count("\n", 0, marker.start()) + 1) from error
        raise Unreadable("file-damaged" if b'"cell' in content else "file-not-a-notebook") from error
    try:
        if notebook.get("nbformat", 4) < 4:
            import nbformat

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        return from_cells(notebook["cells"], notebook.get("metadata") or {}, limits)
    except Unreadable:
        raise
    except Exception as error:  # nbformat alone raises half a dozen kinds
        raise Unreadable("file-not-a-notebook") from error


def from_cells(cells: list[dict[str, Any]], metadata: dict[str, Any], limits: Limits) -> Submission:
    kernel, info = metadata.get("kernelspec") or {}, metadata.get("language_info") or {}
    language = kernel.get("language") or info.get("name") or ("R" if kernel.get("name") == "ir" else "python")
    if "python" not in language.lower():
        raise Unreadable("file-other-language", language=language[:30])
    if len(cells) > limits.cells:
        raise Unreadable("file-too-many-cells", limit=limits.cells)
    own = {key: str(value) for key, value in metadata.get("thetacheck", {}).items() if value}
    submission = Submission([], {}, exercise=own.get("exercise"), lang=own.get("lang"))
    for number, cell in enumerate(cells, 1):
        text = re.sub(r"\r\n?", "\n", "".join(cell.get("source") or ""))
        tagged = (cell.get("metadata") or {}).get("nbgrader")
        grade_id = tagged.get("grade_id") if isinstance(tagged, dict) else None
        submission.cells.append(WrittenCell(text, cell["cell_type"] == "code", grade_id))
        if cell["cell_type"] != "code":
            if heading := ANSWER_HEADING.match(text):
                earlier = submission.prose.get(heading[1], "")
                submission.prose[heading[1]] = f"{earlier}\n\n{text[heading.end() :].strip()}".strip()
            elif names := _bound_as_code(text):
                submission.in_markdown.update(dict.fromkeys(names, number))
        elif text.strip():
            origin = f"<cell {number}>"
            erred = any(output.get("output_type") == "error" for output in cell.get("outputs") or [])
            unit = Unit(origin, 1, text, bool(cell.get("execution_count")) and not erred)
            submission.units += _units_of_cell(unit, limits)
            submission.texts[origin] = text
    if not submission.units:
        raise Unreadable("file-code-in-markdown" if submission.in_markdown else "file-without-code")
    return submission


def _units_of_cell(cell: Unit, limits: Limits) -> list[Unit]:
    """The cell itself, unless a syntax error is to be kept from the statements around it."""
    if (statements := _statements(cell.source)) is not None:
        cell.statements = statements
        return [cell]
    cell = replace(cell, source=as_python(cell.source))
    if cell.statements or MERGE_MARKER.search(cell.source) or cell.source.count("\n") > limits.cells:
        return [cell]
    pieces = [replace(each, origin=cell.origin) for each in _split_broken(cell.source, limits)]
    return with_cells_rejoined(pieces) if any(each.statements for each in pieces) else [cell]


def with_cells_rejoined(units: list[Unit]) -> list[Unit]:
    """Neighbouring pieces of a cell are one unit again, if Python can read both or neither."""
    runs = groupby(units, lambda each: (each.origin, each.origin == MODULE and id(each), bool(each.statements)))
    return [joined(list(run)) for _, run in runs]


def joined(units: list[Unit]) -> Unit:
    """Of units that follow each other in one text."""
    lines: list[str] = []
    for unit in units:
        lines += [""] * (unit.first_line - units[0].first_line - len(lines)) + unit.source.split("\n")
    return replace(units[0], source="\n".join(lines)) if len(units) > 1 else units[0]


def _bound_as_code(markdown: str) -> list[str]:
    """The names that a text cell would bind, if all of it is Python."""
    statements = _statements(FENCED.sub(r"\1\2", markdown)) or []
    code = [each for each in statements if not isinstance(each, ast.AnnAssign)]  # as "Note: important" is
    return sorted(set().union(*map(bound_names, code)))


def _text_of(module: bytes) -> str | None:
    """As Python reads it; or, where Python would refuse it, as the editor that saved it does."""
    with suppress(SyntaxError, ValueError):
        return decode_source(module)
    found = from_bytes(module, cp_isolation=OTHER_ENCODINGS, threshold=1.0).best()
    return re.sub(r"\r\n?", "\n", str(found)) if found else None


def read_module(content: bytes, limits: Limits) -> Submission:
    if (text := _text_of(content)) is None:
        raise Unreadable("file-encoding")
    whole = _statements(text)
    units = _with_main_opened(text, _split_sound(text, whole)) if whole is not None else _split_broken(text, limits)
    if len(units) > limits.cells:
        raise Unreadable("file-too-many-cells", limit=limits.cells)
    if not units:
        raise Unreadable("file-without-code")
    if not any(unit.statements for unit in units):
        raise Unreadable("file-not-python", line=units[0].first_line)
    lang = MODULE_LANGUAGE.search(text)
    return Submission(units, {MODULE: text}, lang=lang[1] if lang else None)


def first_line_of(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])


def definitions_of(unit: Unit) -> str:
    """The unit's imports and definitions, each on its own line."""
    lines = unit.source.split("\n")
    kept = [""] * len(lines)
    for statement in unit.statements:
        first, last = first_line_of(statement) - unit.first_line, (statement.end_lineno or 0) - unit.first_line
        if isinstance(statement, DEFINITIONS):
            kept[first : last + 1] = lines[first : last + 1]
        elif isinstance(statement, ast.Import | ast.ImportFrom):  # which may share its line
            kept[first] = "; ".join(filter(None, [kept[first], ast.unparse(statement)]))
    return "\n".join(kept)


def _split_sound(text: str, statements: list[ast.stmt], indent: str = "") -> list[Unit]:
    lines, units = text.split("\n"), []
    spans: list[tuple[int, int, ast.stmt]] = []
    for statement in statements:
        first, last = first_line_of(statement), statement.end_lineno or statement.lineno
        if spans and spans[-1][1] == first:  # joined by a semicolon
            first = spans.pop()[0]
        spans.append((first, last, statement))
    for first, last, statement in spans:
        if isinstance(statement, ast.If) and is_main_guard(statement) and statement.body[0].lineno > first:
            units += _split_block(text, statement.body)
        else:
            units.append(Unit(MODULE, first, "\n".join(line.removeprefix(indent) for line in lines[first - 1 : last])))
    return units


def _split_block(text: str, body: list[ast.stmt]) -> list[Unit]:
    return _split_sound(text, body, text.split("\n")[body[0].lineno - 1][: body[0].col_offset])


def _with_main_opened(text: str, units: list[Unit]) -> list[Unit]:
    main = main_function([each for unit in units for each in unit.statements])
    if not main or len(units[-1].statements) > 1 or not text.split("\n")[main.lineno - 1].startswith("def"):
        return units
    return [*(each for each in units[:-1] if main not in each.statements), *_split_block(text, main.body)]


def _split_broken(text: str, limits: Limits) -> list[Unit]:
    """Cut at each unindented line, so that a syntax error spoils only the statement that it is in."""
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines) if TOP_LEVEL_LINE.match(line)] + [len(lines)]
    if len(starts) > limits.cells:
        raise Unreadable("file-too-many-cells", limit=limits.cells)
    units, at = [], 0
    while at < len(starts) - 1:
        # A decorator, or an unindented line of a long string, belongs with the pieces after it.
        reach = range(at + 1, min(at + 40, len(starts)))
        end = next((end for end in reach if _statements("\n".join(lines[starts[at] : starts[end]]))), at + 1)
        source = "\n".join(lines[starts[at] : starts[end]])
        units.append(Unit(MODULE, starts[at] + 1, as_python(source) if source[0] in "%!" else source))
        at = end
    return units


def add_files(submission: Submission, path: Path, folder: Path, limits: Limits) -> None:
    """Add the student's helper modules and data: the files beside the submission that its code names."""
    root = path.parent if path.parent.is_relative_to(folder) else folder
    room, named = limits.disk_mb * MEGABYTE // 2, True
    while named:  # a helper may name further files
        code, named, pending = "\n".join(submission.texts.values()), False, [root]
        while pending and len(submission.files) < FILES_BESIDE:
            for entry in sorted(pending.pop().iterdir()):
                name = entry.relative_to(root).as_posix()
                if entry == path or name in submission.files or entry.is_symlink() or not _is_named(entry, code):
                    continue
                if entry.is_dir():
                    pending.append(entry)
                elif entry.is_file() and entry.stat().st_size <= room:
                    submission.files[name] = data = entry.read_bytes()
                    room -= len(data)
                    if entry.suffix == ".py":
                        submission.texts[name], named = _text_of(data) or "", True
                        if not re.search(rb"\A(?:.*\n)?#.*coding[:=]", data):  # else it names its own encoding
                            submission.files[name] = submission.texts[name].encode()


def _is_named(entry: Path, code: str) -> bool:
    if entry.suffix == ".py" or entry.is_dir():
        stem = re.escape(entry.name.removesuffix(".py"))
        used = rf"^[ \t]*(?:from|import)\b.*\b{stem}\b|['\"/ ]{stem}(?:/|\.py|['\"])"
        return entry.name == "__init__.py" or bool(re.search(used, code, re.M))
    return entry.name in code and not entry.name.startswith(".")
