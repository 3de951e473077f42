"""Rewrites source so that it reports each value that it reads or computes, and says where each comes from."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from grader.core.observations import Place
from grader.observer.syntax import called_name, mutated_names
from grader.observer.trail import TRACE

COMPUTING = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Compare, ast.IfExp, ast.ListComp, ast.DictComp)
LEFT_ALONE = ("annotation", "returns", "decorator_list", "bases", "pattern")
Role = Literal["read", "part", "result", "test"]


@dataclass(eq=False)
class Expression:
    """An expression: a name that is read, part of a formula, a result, or what steers a branch or a loop."""

    role: Role
    line: int
    text: str
    function: str  # empty at the top level
    reads: set[str]
    writes: set[str]  # a function's name stands for what it returns
    computes: bool  # as against passing values on
    target: str = ""  # the variable that it is assigned to
    gathers: bool = False  # it only puts values side by side
    unused: bool = False  # the code itself never reads it
    origin: str = ""
    form: str = "other"  # the container of its values, once it has run

    @property
    def place(self) -> Place:
        return Place(self.origin, self.line)


Event = tuple[Expression, list[float]]  # a value's sorted numbers, and where it was computed


def events_of(entries: Iterable[Any], sites: list[Expression]) -> list[Event]:
    """The entries may come from a student's kernel, and so be anything."""
    events = []
    for entry in entries:
        match entry:
            case int(site), (str(form), list(numbers)) if 0 <= site < len(sites):
                sites[site].form = form or sites[site].form
                events.append((sites[site], [each for each in numbers if type(each) in (int, float)]))
    return events


def traced(source: str, sites: list[Expression]) -> str:
    """Adds the source's sites to the list. A site reports with its index there."""
    module = ast.parse(source)
    read = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    return ast.unparse(ast.fix_missing_locations(_Tracing(sites, read).visit(module)))


def _names(node: ast.AST) -> set[str]:
    """An object's attributes count as variables of their own."""
    names = {getattr(each, "id", None) or getattr(each, "attr", "") for each in ast.walk(node)}
    return names - {"", "self"}


def _holders(target: ast.expr) -> set[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return set().union(*map(_holders, target.elts))
    return _holders(target.value) if isinstance(target, ast.Subscript | ast.Starred) else _names(target)


def _changed_by(statement: ast.Expr, call: ast.Call) -> set[str]:
    """The object of a method such as `fit`, or the argument of a function such as `shuffle`."""
    changed = mutated_names(statement) if called_name(call) != "seed" else set()
    return _holders(call.func.value) if changed == {"self"} and isinstance(call.func, ast.Attribute) else changed


def _gathers(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="array" | "asarray"), args=[items]):
            return _gathers(items)
        case ast.ListComp(generators=loops):
            return not any(each.ifs for each in loops)
    return isinstance(node, ast.List)


def _starred(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Starred) for each in ast.walk(node))


class _Tracing(ast.NodeTransformer):
    def __init__(self, sites: list[Expression], read: set[str]) -> None:
        self.sites, self.read = sites, read
        self.function = ""

    def site(self, node: ast.expr, role: Role, writes: Iterable[str] = (), target: ast.expr | None = None) -> int:
        """A container is read too, when one of its items is set."""
        reads = _names(node) | (_names(target) if isinstance(target, ast.Subscript) else set())
        computes = any(isinstance(each, COMPUTING) for each in ast.walk(node))
        name = ast.unparse(target) if isinstance(target, ast.Name | ast.Attribute) else ""
        where = node.lineno, ast.unparse(node), self.function
        self.sites.append(Expression(role, *where, reads, {*writes}, computes, name, _gathers(node)))
        return len(self.sites) - 1

    def noted(self, node: ast.expr, role: Role, writes: Iterable[str] = (), target: ast.expr | None = None) -> Any:
        site = ast.Constant(self.site(node, role, writes, target))
        return ast.Call(ast.Name(TRACE, ast.Load()), [site, node if role == "read" else self.generic_visit(node)], [])

    def generic_visit(self, node: ast.AST) -> Any:
        kept = {name: getattr(node, name) for name in LEFT_ALONE if hasattr(node, name)}
        if isinstance(node, ast.Call):
            kept["func"] = self.callee(node.func)
        for name in kept:
            setattr(node, name, None)
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def callee(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Attribute) and not isinstance(node.value, ast.Name):
            node.value = self.visit(node.value)
        return node

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return node
        if isinstance(node.value if isinstance(node, ast.Attribute) else node, ast.Name):
            return self.noted(node, "read")  # type: ignore[arg-type]
        return self.noted(node, "part") if isinstance(node, COMPUTING) else super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        outer, self.function = self.function, node.name
        self.generic_visit(node)
        self.function = outer
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> Any:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        match targets, node.value:
            case [ast.Tuple(elts=names)], ast.Tuple(elts=values) if len(names) == len(values) and not _starred(node):
                values[:] = [self.noted(v, "result", _holders(n), n) for n, v in zip(names, values, strict=True)]
            case _, ast.expr() as value:
                node.value = self.noted(value, "result", set().union(*map(_holders, targets)), targets[0])
                return [node, *self.unread_in(targets[0])]
        return node

    visit_AnnAssign = visit_Assign

    def unread_in(self, target: ast.expr) -> Iterator[ast.stmt]:
        """An unpacked name that nothing reads would show no value of its own."""
        for name in getattr(target, "elts", []):
            if isinstance(name, ast.Name) and name.id not in self.read:
                report = self.noted(ast.copy_location(ast.Name(name.id, ast.Load()), name), "read")
                self.sites[-1].unused = True
                yield ast.Expr(report)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        whole = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
        site = self.site(whole, "result", _holders(node.target), node.target)
        has_calls = any(isinstance(each, ast.Call) for each in ast.walk(node.target))
        node.value = self.visit(node.value)
        return [node, *ast.parse(f"{TRACE}({site}, {None if has_calls else ast.unparse(node.target)})").body]

    def visit_Return(self, node: ast.Return | ast.Yield) -> Any:
        node.value = node.value and self.noted(node.value, "result", {self.function})
        return node

    visit_Yield = visit_Return

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(func=ast.Attribute(value=owner, attr="append" | "extend"), args=[item]) as call:
                if not _starred(call):
                    call.args = [self.noted(item, "result", _holders(owner), ast.Subscript(owner, ast.Constant(-1)))]
            case ast.Call() as call if changed := _changed_by(node, call):
                site = self.site(call, "result", changed)  # what it leaves is no value of its own, so none is noted
                self.sites[site].computes = False
                self.generic_visit(call)
                return [node, *ast.parse(f"{TRACE}({site}, None)").body]
            case ast.Call() as call if called_name(call) != "print":
                self.generic_visit(call)
            case ast.Yield():
                self.generic_visit(node)
        return node

    def visit_For(self, node: ast.For) -> Any:
        items, node.iter = self.noted(node.iter, "test", _holders(node.target)), ast.Constant(None)
        self.generic_visit(node).iter = items
        return node

    def visit_If(self, node: ast.If | ast.While) -> Any:
        test, node.test = self.noted(node.test, "test"), ast.Constant(None)
        self.generic_visit(node).test = test
        return node

    visit_While = visit_If
