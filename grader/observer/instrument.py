"""Rewrites a statement so that it reports its loops, and the value of each expression, to a tracer."""

import ast
from typing import Any

from .syntax import called_name, in_scope

TRACER = "__tracer__"
KINDS = {ast.Name: "read", ast.Attribute: "read", ast.Subscript: "read", ast.Constant: "read", ast.Call: "call"}
LEFT_ALONE = ("annotation", "returns", "decorator_list", "bases", "pattern", "args")


def _hook(name: str, *args: ast.expr | int) -> ast.Call:
    function = ast.Attribute(ast.Name(TRACER, ast.Load()), name, ast.Load())
    return ast.Call(function, [ast.Constant(arg) if isinstance(arg, int) else arg for arg in args], [])


def _draws(node: ast.Expr) -> bool:
    match node.value:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="plt"))):
            return True
    return False


def _stored(target: ast.expr) -> list[ast.expr]:
    """What an assignment to this target changes, as expressions that can be read back."""
    if isinstance(target, ast.Tuple | ast.List):
        return [each for part in target.elts for each in _stored(part)]
    if isinstance(target, ast.Starred) or any(isinstance(node, ast.Call) for node in ast.walk(target)):
        return []
    read = ast.parse(ast.unparse(target), mode="eval").body
    return [read, *(_stored(target.value) if isinstance(target, ast.Subscript) else [])]


def _only_prints(node: ast.Expr) -> bool:
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
    return bool(calls) and calls[0] is node.value and {*map(called_name, calls)} <= {"print", "format", "str", "round"}


class WithoutOutput(ast.NodeTransformer):
    """Drawing and printing only cost time."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        return ast.copy_location(ast.Pass(), node) if _draws(node) or _only_prints(node) else self.generic_visit(node)


class Instrumenter(WithoutOutput):
    """Adds each site that it instruments to `sites`. A site's number is its index there."""

    def __init__(self, origin: str, sites: list[dict[str, Any]]) -> None:
        self.origin = origin
        self.sites = sites
        self.scope = ""
        self.in_generator = False

    def site(self, node: ast.AST, kind: str, line: int) -> int:
        text = "" if kind == "loop" else ast.unparse(node)[:80]
        self.sites.append({"place": (self.origin, line), "scope": self.scope, "text": text, "kind": kind})
        return len(self.sites) - 1

    def noted(self, node: ast.expr, kind: str, at: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(_hook("note", self.site(node, kind, at.lineno), node)), at)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for name, value in ast.iter_fields(node):
            if name in LEFT_ALONE and not isinstance(node, ast.Call):
                continue
            if isinstance(value, ast.AST):
                setattr(node, name, self.visit(value))
            elif isinstance(value, list):
                visited = [self.visit(each) if isinstance(each, ast.AST) else each for each in value]
                value[:] = [item for each in visited for item in (each if isinstance(each, list) else [each])]
        return node

    def visit(self, node: ast.AST) -> Any:
        numeric = not isinstance(node, ast.Constant) or type(node.value) in (int, float)
        computes = isinstance(node, (*KINDS, ast.BinOp, ast.UnaryOp)) and numeric
        if (
            not computes
            or not isinstance(node, ast.expr)
            or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        ):
            return super().visit(node)
        kind = KINDS.get(type(node)) or ("quotient" if isinstance(getattr(node, "op", None), ast.Div) else "operation")
        site = self.site(node, kind, node.lineno)
        inner = self.call(node, site) if isinstance(node, ast.Call) else self.generic_visit(node)
        return ast.copy_location(_hook("note", site, inner), node)  # type: ignore[arg-type]

    def call(self, node: ast.Call, site: int) -> ast.Call:
        callee, node.func = node.func, ast.Constant(None)
        kept = called_name(ast.Call(callee, [], [])) in ("append", "print")
        self.generic_visit(node)
        if kept:
            node.args = [arg if isinstance(arg, ast.Starred) else self.result(arg, node.lineno) for arg in node.args]
        node.func = _hook("calling", site, self.generic_visit(callee))  # type: ignore[arg-type]
        return node

    def result(self, value: ast.expr, line: int) -> ast.expr:
        return _hook("note", self.site(ast.Name(f"<{line}>"), "result", line), value)

    def visit_Return(self, node: ast.Return) -> ast.Return:
        if node.value:
            node.value = self.result(self.visit(node.value), node.lineno)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.FormattedValue:
        node.value = self.result(self.visit(node.value), node.lineno)
        return node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> list[ast.stmt]:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target] if node.value else []
        changed = [each for target in targets for each in _stored(target)]
        before = [self.noted(each, "read", node) for each in changed[:1] if isinstance(node, ast.AugAssign)]
        self.generic_visit(node)
        return [*before, node, *(self.noted(each, "store", node) for each in changed)]

    visit_AugAssign = visit_AnnAssign = visit_Assign

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        outer = self.scope, self.in_generator
        nodes = [each for statement in node.body for each in in_scope(statement)]
        self.scope, self.in_generator = node.name, any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)
        self.generic_visit(node)
        self.scope, self.in_generator = outer
        return node

    def visit_For(self, node: ast.For | ast.While) -> Any:
        if self.in_generator:  # its loops begin and end out of step with its caller's
            return self.generic_visit(node)
        site = self.site(node, "loop", node.lineno)
        self.generic_visit(node)
        if isinstance(node, ast.For):
            node.iter = _hook("measure", node.iter)
        node.body.insert(0, ast.copy_location(ast.If(_hook("turn"), [ast.Break()], []), node))
        return ast.copy_location(ast.With([ast.withitem(_hook("loop", site))], [node]), node)

    visit_While = visit_For
