"""One statement's source, what it names, and the means to edit it in place."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Located = ast.expr | ast.stmt | ast.keyword | ast.arg
ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List)


@dataclass(frozen=True)
class Edit:
    kind: str
    tier: int  # the likeliest are tried first
    line: int  # within the statement, from 1
    source: str  # the whole statement, edited

    def new_lines(self, original: str) -> str:
        """The lines that differ from the original statement's, tidily written."""
        old, new = (ast.unparse(ast.parse(source)).split("\n") for source in (original, self.source))
        return "\n".join([line.strip() for line in new if line not in old] or new)


def computing(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that can affect a value: no annotation, docstring, message or print."""
    match node:
        case ast.JoinedStr() | ast.Raise() | ast.Assert() | ast.arg() | ast.Expr(value=ast.Constant()):
            return
        case ast.Expr(value=ast.Call(func=ast.Name(id="print") | ast.Attribute(value=ast.Name(id="plt")))):
            return
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("returns", "annotation"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from computing(child)


def _distinct(texts: Iterator[str] | list[str]) -> list[str]:
    return list(dict.fromkeys(texts))


class Source:
    """`constants` and `around` are numbers and names worth trying, beside the statement's own."""

    def __init__(self, text: str, constants: Sequence[float], around: Sequence[str]) -> None:
        self.data = text.encode()  # the syntax counts columns in bytes
        self.lines = text.split("\n")
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line.encode()) + 1)
        self.constants = constants
        root = ast.parse(text).body[0]
        self.nodes = nodes = list(computing(root))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        subscripts = [node for node in nodes if isinstance(node, ast.Subscript)]
        called, owners = {call.func for call in calls}, {attribute.value for attribute in attributes}
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
        stored = [node.id for node in names if isinstance(node.ctx, ast.Store)]
        self.parameters = [node.arg for node in ast.walk(root) if isinstance(node, ast.arg)]
        variables = {*self.parameters, *stored, *around}  # any other owner of an attribute is a module
        self.uses = [n for n in names if isinstance(n.ctx, ast.Load) and (n not in owners or n.id in variables)]
        self.names = _distinct([*self.parameters, *stored, *(use.id for use in self.uses), *around])
        self.indices = _distinct(node.slice.id for node in subscripts if isinstance(node.slice, ast.Name))
        self.items = _distinct(self.text(n) for n in subscripts if isinstance(n.slice, ast.Constant | ast.UnaryOp))
        self.fields = _distinct(node.attr for node in attributes if node not in called and node not in owners)
        self.words = _distinct(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        counted = [self.text(call) for call in calls if self.text(call.func) == "len"]
        self.sizes = _distinct([*counted, *(f"len({name})" for name in self.parameters[:2])])

    def span(self, node: Located) -> tuple[int, int]:
        last_line, last_column = node.end_lineno or node.lineno, node.end_col_offset or 0
        return self.starts[node.lineno - 1] + node.col_offset, self.starts[last_line - 1] + last_column

    def text(self, node: Located) -> str:
        start, end = self.span(node)
        return self.data[start:end].decode()

    def term(self, node: ast.expr) -> str:
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def replaced(self, kind: str, tier: int, *changes: tuple[Located, str]) -> Edit:
        data = self.data
        for (start, end), text in sorted(((self.span(node), text) for node, text in changes), reverse=True):
            data = data[:start] + text.encode() + data[end:]
        return Edit(kind, tier, changes[0][0].lineno, data.decode())

    def put(self, kind: str, tier: int, node: Located, *texts: str) -> Iterator[Edit]:
        return (self.replaced(kind, tier, (node, text)) for text in texts)

    def put_grouped(self, kind: str, tier: int, node: ast.expr, *texts: str) -> Iterator[Edit]:
        return self.put(kind, tier, node, *(f"({text})" for text in texts))

    def exchanged(self, tier: int, first: ast.expr, second: ast.expr) -> Edit:
        return self.replaced("order", tier, (first, self.text(second)), (second, self.text(first)))

    def moved(self, kind: str, tier: int, statement: ast.stmt, after_line: int, level_with: ast.stmt) -> Edit:
        first, last = statement.lineno - 1, statement.end_lineno or 0
        indent = self.lines[level_with.lineno - 1][: level_with.col_offset]
        own = [indent + line[statement.col_offset :] for line in self.lines[first:last]]
        rest = self.lines[:first] + self.lines[last:]
        at = after_line if after_line <= first else after_line - len(own)
        return Edit(kind, tier, statement.lineno, "\n".join(rest[:at] + own + rest[at:]))
