"""Steps of the solution, as edits that put each into a student's code: a root, a mask, a divisor, a `.lower()`.

Each keeps what the student wrote and adds to it, so none can mend an answer by replacing it. Kits hold none of them.
"""

import ast
from collections.abc import Iterator
from copy import deepcopy

from grader.edits.rewrites import HOLE, Rewrite
from grader.edits.source import computing

MOST = 24
LONGEST = 60  # characters of one step
FOR_ANY_SOLUTION = [
    Rewrite("factor", "VALUE", "IT / len(PARAMETER)", 3),
    Rewrite("factor", "RETURNED", "IT * PARAMETER.shape[-1]", 3),
    Rewrite("factor", "RETURNED", "IT / PARAMETER.shape[-1]", 3),
    Rewrite("step", "VALUE", "set(IT)", 3),
    Rewrite("step", "VALUE", "abs(IT)", 3),
]
PLUMBING = {"array", "asarray", "list", "len", "range", "float", "enumerate", "zip", "append", "copy", "to_numpy"}


def borrowed_rewrites(statements: list[ast.stmt], imports: list[ast.stmt]) -> list[Rewrite]:
    nodes = [node for statement in statements for node in computing(statement)]
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    libraries = dict(_libraries(imports))
    found: dict[str, Rewrite] = {}
    for kind, step in (each for node in nodes for each in _steps(node)):
        for rewrite in _rewrites(kind, step, own, libraries):
            found.setdefault(rewrite.new, rewrite)
    passed = dict.fromkeys(each for node in nodes for each in _last_argument(node, own))
    return [*FOR_ANY_SOLUTION, *passed, *sorted(found.values(), key=lambda each: (each.tier, len(each.new)))[:MOST]]


def _last_argument(node: ast.AST, own: set[str]) -> Iterator[Rewrite]:
    """A setting that the solution hands on to another function, or the options that it gives a method."""
    match node:
        case ast.Call(func=ast.Name(id=callee), args=[*first, ast.Name(id=last)], keywords=[]) if 0 < len(first) < 8:
            if last not in own and not HOLE.fullmatch(last) and not HOLE.fullmatch(callee):
                holes = ", ".join("ABCDEFGH"[: len(first)])
                yield Rewrite("argument", f"{callee}({holes})", f"{callee}({holes}, {last})")
        case ast.Call(func=ast.Name(id=callee), args=[_, *_] as args, keywords=options) if len(args) < 8:
            holes = ", ".join("ABCDEFGH"[: len(args)])
            for option in (each for each in options if each.arg and isinstance(each.value, ast.Name | ast.Attribute)):
                if not (HOLE.fullmatch(callee) or HOLE.fullmatch(f"{option.arg}")):
                    yield Rewrite("argument", f"{callee}({holes})", f"{callee}({holes}, {option.arg}=NAME)", 1)
        case ast.Call(func=ast.Attribute(attr=method), args=[], keywords=[_, *_] as options):
            if all(isinstance(option.value, ast.Constant) for option in options):
                yield Rewrite("argument", f"{method}(A)", f"A.{method}({', '.join(map(ast.unparse, options))})")


def _libraries(imports: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each imported name, as an expression that needs no import of the student's."""
    for statement in imports:
        for alias in getattr(statement, "names", []):
            module = getattr(statement, "module", None) or (alias.name if alias.asname else alias.name.split(".")[0])
            found = f"__import__({module!r}, fromlist=['_'])"
            name = alias.asname or alias.name.partition(".")[0]
            yield name, f"{found}.{alias.name}" if isinstance(statement, ast.ImportFrom) else found


def _steps(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """The node with what it works on taken out."""
    it = ast.Name("IT")
    match node:
        case ast.BinOp(left=left, op=op, right=right):
            kind = "term" if isinstance(op, ast.Add | ast.Sub) else "factor"
            yield from ((kind, ast.BinOp(it, op, right)), (kind, ast.BinOp(left, op, it)))
        case ast.Call(func=callee, args=args, keywords=keywords):
            name = getattr(callee, "attr", None) or getattr(callee, "id", "")
            worked_on = [at for at, each in enumerate(args) if not isinstance(each, ast.Constant)]
            if name not in PLUMBING and worked_on:
                yield "step", ast.Call(callee, [it if at == worked_on[0] else a for at, a in enumerate(args)], keywords)
            if name not in PLUMBING and isinstance(callee, ast.Attribute) and ast.unparse(callee.value) != "np":
                yield "step", ast.Call(ast.Attribute(it, name), args, keywords)
        case ast.Subscript(slice=ast.Slice() | ast.Tuple() | ast.Compare() as index, ctx=ast.Load()):
            yield "step", ast.Subscript(it, index)


def _rewrites(kind: str, step: ast.expr, own: set[str], libraries: dict[str, str]) -> Iterator[Rewrite]:
    """One of the solution's own variables may stand for any of the student's."""
    if len(ast.unparse(step)) > LONGEST:
        return
    step = deepcopy(step)
    names = [node for node in ast.walk(step) if isinstance(node, ast.Name) and node.id != "IT"]
    unknown = {node.id for node in names} & own
    for node in names:
        if node.id in unknown:
            node.id = "NAME"
        elif node.id in libraries:
            node.id = libraries[node.id]
        elif HOLE.fullmatch(node.id):
            node.id = f"eval({node.id!r})"  # a name such as `X` is not a hole
    if len(unknown) < 2:
        text = ast.unparse(step)
        yield Rewrite(kind, "VALUE", text, 2 if text == "IT / NAME" else 4 if unknown else 3)  # the commonest first
