"""Which names a statement binds, changes and reads."""

import ast
import builtins
from collections.abc import Callable, Iterator
from functools import wraps
from weakref import WeakKeyDictionary

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
STANDALONE = (*DEFINITIONS, *IMPORTS)  # statements that compute nothing
OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
RANDOM_STATE = "<random state>"  # stands for the global generators, among the names that a statement changes

# Calls that change their object although their result is used, that change their first argument, or that only show.
CHANGE_THEIR_OBJECT = {"pop", "popitem", "popleft", "setdefault", "fit", "fit_transform", "fit_predict", "partial_fit"}
CHANGE_THEIR_ARGUMENT = {"shuffle", "fill_diagonal", "copyto", "putmask", "setattr", "next", "heappush", "heappop"}
ONLY_SHOW = {"plot", "hist", "boxplot", "head", "tail", "info", "describe"}


def parse(source: str, origin: str = "<text>", first_line: int = 1) -> list[ast.stmt]:
    return ast.parse("\n" * (first_line - 1) + source, origin).body


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those below it, as far as they share its scope."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, OWN_SCOPES):
            pending.extend(ast.iter_child_nodes(node))


def _remembered(names_of: Callable[[ast.AST], set[str]]) -> Callable[[ast.AST], set[str]]:
    """Slicing asks about the same statements again and again. Do not ask about one, and then change it in place."""
    known: WeakKeyDictionary[ast.AST, set[str]] = WeakKeyDictionary()

    @wraps(names_of)
    def names(statement: ast.AST) -> set[str]:
        if (found := known.get(statement)) is None:
            found = known[statement] = names_of(statement)
        return set(found)

    return names


@_remembered
def bound_names(statement: ast.AST) -> set[str]:
    names = set()
    for node in in_scope(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
    return names


@_remembered
def read_names(statement: ast.AST) -> set[str]:
    """The globals that the statement may read; for a definition, when it is called."""
    if isinstance(statement, ast.ClassDef):
        return set().union(*map(read_names, ast.iter_child_nodes(statement)))
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    names |= {node.target.id for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}.union(*map(bound_names, statement.body))
        return names - (local - shared) | read_for_defaults(statement)
    return names


def read_for_defaults(statement: ast.AST) -> set[str]:
    """A function reads these once, when it is defined. A parameter may bear the same name, as in `lr=lr`."""
    own = statement.args if isinstance(statement, ast.FunctionDef) else None
    return set[str]().union(*map(read_names, filter(None, [*own.defaults, *own.kw_defaults] if own else [])))


def only_defines(statement: ast.stmt) -> bool:
    """It takes no time, and needs nothing that has been computed."""
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(statement, STANDALONE) or isinstance(value, ast.Lambda | ast.Constant)


def root_name(node: ast.AST) -> str | None:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def called_name(call: ast.Call) -> str:
    """The `f` of `f(x)` and of `a.b.f(x)`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def mutated_names(statement: ast.AST) -> set[str]:
    """The names whose values the statement itself may change in place."""
    targets: list[ast.AST] = []
    for node in in_scope(statement):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                targets.append(node)
            case ast.AugAssign(target=target):
                targets.append(target)
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method) as function)):
                parts = {part.attr for part in ast.walk(function) if isinstance(part, ast.Attribute)}
                targets += [] if method in CHANGE_THEIR_ARGUMENT or parts & ONLY_SHOW else [function]
            case ast.Call(func=function, args=args, keywords=keywords):
                targets += (
                    [function] if isinstance(function, ast.Attribute) and function.attr in CHANGE_THEIR_OBJECT else []
                )
                targets += args[:1] if called_name(node) in CHANGE_THEIR_ARGUMENT else []
                targets += [keyword.value for keyword in keywords if keyword.arg == "out"]
    return {name for name in map(root_name, targets) if name}


@_remembered
def changed_names(statement: ast.AST) -> set[str]:
    """What the statement binds or mutates, and what it passes to a function whose result it drops.

    A statement that seeds a generator changes `RANDOM_STATE`.
    """
    names = bound_names(statement) | mutated_names(statement)
    for node in in_scope(statement):
        match node:
            case ast.Call(func=ast.Attribute(attr="seed")):
                names.add(RANDOM_STATE)
            case ast.Expr(value=ast.Call(func=ast.Name(id=function), args=args)) if not hasattr(builtins, function):
                names.update(filter(None, map(root_name, args)))
    return names


def replaced_names(statement: ast.AST) -> set[str]:
    """The names whose earlier values no longer matter after the statement, unless it reads them."""
    match statement:
        case ast.AnnAssign(value=None):
            return set()
        case ast.Assign() | ast.AnnAssign() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return bound_names(statement)
    return changed_names(statement) & {RANDOM_STATE}
