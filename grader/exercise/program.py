"""A solution's cells as compiled statements, cached so that thousands of edited variants share the work."""

from __future__ import annotations
import __future__

import ast
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING

from grader.exercise.dataflow import EVERYTHING, Dataflow, Usage, usage_of
from grader.observer.syntax import DEFINITIONS, STANDALONE, bound_names

if TYPE_CHECKING:
    from grader.exercise.reference import Cell, Reference


@dataclass(frozen=True, eq=False)
class CompiledStatement:
    """A top-level statement; or, with no code, the point at which a student's value takes a name's place."""

    task: str
    statement: ast.stmt
    code: CodeType | None = None

    @property
    def stands_alone(self) -> bool:
        return isinstance(self.statement, STANDALONE)

    @cached_property
    def binds(self) -> set[str]:
        return bound_names(self.statement)

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.statement)


@lru_cache(maxsize=1024)
def program_of(
    reference: Reference, cells: tuple[Cell, ...], given: tuple[tuple[str, str | None], ...]
) -> tuple[list[CompiledStatement], Dataflow]:
    steps: list[CompiledStatement] = []
    waiting = dict(given)
    last = {cell.task: cell for cell in cells}
    for cell in cells:
        steps += (own := _steps(reference, cell))
        bound = {name for step in own for name in step.binds}
        for name in [name for name, task in waiting.items() if (last.get(task) is cell if task else name in bound)]:
            del waiting[name]
            steps.append(CompiledStatement(cell.task, ast.Assign([ast.Name(name, ast.Store())], ast.Constant(None))))
    return steps, Dataflow([step.usage for step in steps])


@lru_cache(maxsize=1024)
def definitions_for(reference: Reference, cells: tuple[Cell, ...], name: str) -> list[CompiledStatement] | None:
    """What to run for a function that rests on definitions and imports alone; None for any other name.

    Most variants are of such functions, and working out their whole data flow would take longer than calling them.
    """
    edited = [step for cell in cells if cell not in reference.cells for step in _steps(reference, cell)]
    if not all(step.stands_alone for step in edited):
        return None
    steps = [step for cell in cells for step in _steps(reference, cell) if step.stands_alone]
    wanted, needed = {name, EVERYTHING}, set()
    while more := [step for step in steps if step not in needed and step.binds & wanted]:
        needed.update(more)
        wanted.update(*(_names_in(step.code) for step in more if step.code))
    defined = [each for step in needed if isinstance(step.statement, DEFINITIONS) for each in step.binds]
    if wanted & _data_names(reference, tuple(reference.cells)) or len(defined) != len(set(defined)):
        return None
    return [step for step in steps if step in needed]


@lru_cache(maxsize=64)
def _data_names(reference: Reference, cells: tuple[Cell, ...]) -> set[str]:
    """Those that any statement but a definition or an import may change."""
    steps, flow = program_of(reference, cells, ())
    return set().union(*(names for step, names in zip(steps, flow.changes, strict=True) if not step.stands_alone))


def _names_in(code: CodeType) -> set[str]:
    """Its globals, among the names of its attributes."""
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))


@lru_cache(maxsize=4096)
def _steps(reference: Reference, cell: Cell) -> list[CompiledStatement]:
    statements, files = cell.statements(), data_files(reference.data)
    if ".show" in cell.text or any(name in cell.text for name in files):
        nodes = [node for statement in statements for node in ast.walk(statement)]
        keys = [node.slice for node in nodes if isinstance(node, ast.Subscript)]
        for node in nodes:
            match node:
                case ast.Constant(value=str(text)) if node not in keys:
                    node.value = files.get(text, text)
                case ast.Expr(value=ast.Call(func=ast.Attribute(attr="show"), args=[])):  # it would wait at a window
                    node.value = ast.copy_location(ast.Constant(None), node)
    flags = __future__.annotations.compiler_flag if _postpones_annotations(reference) else 0
    return [
        CompiledStatement(cell.task, each, compile(ast.Module([each], []), str(reference.path), "exec", flags, True))
        for each in statements
    ]


def data_files(folder: Path) -> dict[str, str]:
    """Their whole paths, by the names that a solution gives them."""
    paths = {path.relative_to(folder).as_posix(): str(path) for path in folder.rglob("*")}
    return paths | {f"./{name}": path for name, path in paths.items()}


def _postpones_annotations(reference: Reference) -> bool:
    return any("from __future__ import annotations" in cell.text for cell in reference.cells)
