"""One slip that takes changes in several places to undo."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise, product, zip_longest

from grader.edits.source import Edit, Source, is_stored
from grader.observer.syntax import read_names

TOKEN = re.compile(r"[\w.]+|[^\w\s()]")


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip that was made in several places: on one line, on two, or everywhere."""
    alike: dict[tuple[object, ...], list[Edit]] = defaultdict(list)
    for edit in edits:
        if len(edit.changes) == 1 and edit.tier < 4 and edit.changes[0].end > edit.changes[0].start:
            start, end, new = edit.changes[0]
            goes, comes = _changed_tokens(edit.original[start:end].decode(), new)
            alike[edit.kind, goes, comes].append(edit)
            if not goes:
                alike[edit.kind, goes, comes, edit.part].append(edit)
    for group in (group for group in alike.values() if len(group) > 1):
        lines = [list(each) for _, each in groupby(group, lambda edit: edit.line)]
        pairs = [one + other for one, other in zip(lines, lines[1:], strict=False)] if group[0].tier < 3 else []
        for first, *rest in (each for each in [group, *lines, *pairs] if len(each) > 1):
            one_line = first.line == rest[-1].line
            both_ends = one_line and first.kind == "comparison"  # of a range
            if joined := first.joined(*rest, tier=1 if both_ends else max(first.tier, 2) + (not one_line)):
                yield joined


def _changed_tokens(old: str, new: str) -> tuple[str, str]:
    """What goes and what comes, so that a slip is the same whatever stands around it."""
    goes, comes = [], TOKEN.findall(new)
    for token in TOKEN.findall(old):
        comes.remove(token) if token in comes else goes.append(token)
    return " ".join(sorted({*goes})), " ".join(sorted({*comes}))


def _renamed(source: Source) -> Iterator[Edit]:
    """A result that goes into a new name, where it should replace the old value that it was made from."""
    for node in source.nodes:
        match node:
            case ast.Assign(targets=[ast.Name() as target], value=value):
                places = [each for each in source.nodes if isinstance(each, ast.Name) and each.id == target.id]
                for name in sorted((read_names(value) & set(source.names)) - {target.id}):
                    edit = source.replaced("not-carried", 3, *((each, name) for each in places), part=target)
                    yield edit.about(name)


def _counterparts(source: Source) -> Iterator[Edit]:
    """The names of one line that share a word, such as `test`, or lack one, where their twins were meant."""
    for _, on_the_line in groupby(sorted(source.uses, key=lambda use: use.lineno), lambda use: use.lineno):
        twins: dict[tuple[str, str], list[tuple[ast.expr, str]]] = defaultdict(list)
        for use, name in product(on_the_line, source.names):
            own, other = source.text(use).split("_"), name.split("_")
            differing = [pair for pair in zip_longest(own, other, fillvalue="") if pair[0] != pair[1]]
            if max(len(own), len(other)) > len(differing) == 1:
                twins[differing[0]].append((use, name))
        yield from (source.replaced("name", 2, *changes) for changes in twins.values() if len(changes) > 1)


def _both_sides(source: Source) -> Iterator[Edit]:
    """Two entries of one container, such as a node's children, where two names that were set together were meant."""
    assigned = [node.targets[0] for node in source.nodes if isinstance(node, ast.Assign)]
    names = [source.text(each) for target in assigned for each in getattr(target, "elts", [target])]
    loaded = (node for node in source.nodes if isinstance(node, ast.Subscript | ast.Attribute) and not is_stored(node))
    for one, other in pairwise(each for each in loaded if isinstance(each.value, ast.Name)):
        if source.text(one.value) == source.text(other.value) and source.text(one) != source.text(other):
            yield from (source.replaced("name", 2, (one, a), (other, b)) for a, b in pairwise(names))


def compounded(source: Source) -> Iterator[Edit]:
    """A loop's result that replaces the value which every pass should start from."""
    for loop in (node for node in source.nodes if isinstance(node, ast.For)):
        for at, statement in enumerate(loop.body):
            match statement:
                case ast.Assign(targets=[ast.Name() as target], value=value) if target.id in read_names(value):
                    nodes = (node for later in loop.body[at + 1 :] for node in ast.walk(later))
                    if uses := [node for node in nodes if isinstance(node, ast.Name) and node.id == target.id]:
                        yield source.replaced(
                            "compounded", 0, *((each, f"{target.id}_now") for each in [target, *uses])
                        )


def in_several_places(source: Source, single: list[Edit]) -> Iterator[Edit]:
    """`single` holds the edits of one place."""
    return chain(_repeated(single), _renamed(source), _counterparts(source), _both_sides(source))
