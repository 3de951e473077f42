"""Small edits of one statement's source: the slips that people make, undone."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from grader.kernel.syntax import bound_names, read_names

OPERATORS: dict[type, tuple[str, list[str]]] = {
    ast.Add: ("+", ["-", "*"]),
    ast.Sub: ("-", ["+"]),
    ast.Mult: ("*", ["/", "@", "+", "**"]),
    ast.Div: ("/", ["*", "//"]),
    ast.FloorDiv: ("//", ["/", "%"]),
    ast.Pow: ("**", ["*"]),
    ast.MatMult: ("@", ["*"]),
    ast.Mod: ("%", ["//"]),
    ast.BitXor: ("^", ["**"]),
    ast.BitAnd: ("&", ["|"]),
    ast.BitOr: ("|", ["&"]),
}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
OPPOSITES = {ast.In: "not in", ast.NotIn: "in", ast.Is: "is not", ast.IsNot: "is"}
LOOKALIKES = [
    ("argmin", "argmax"),
    ("idxmin", "idxmax"),
    ("argmax", "idxmax"),
    ("argmin", "idxmin"),
    ("nunique", "count"),
    ("set", "list"),
    ("min", "max"),
    ("sum", "mean"),
    ("mean", "median"),
    ("rand", "randn"),
    ("random", "randn"),
    ("any", "all"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("sort", "unique"),
    ("abs", "square"),
    ("sqrt", "square"),
    ("arange", "random.permutation"),
    ("append", "extend"),
    ("repeat", "tile"),
]
ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List)
Located = ast.expr | ast.stmt | ast.keyword | ast.arg
LOOPS = (ast.For, ast.While)
COPY = "__import__('copy').deepcopy({})"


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


def edits_of(source: str, constants: Sequence[float] = (), names: Sequence[str] = ()) -> list[Edit]:
    """Each distinct edit once. `constants` and `names` are worth trying, beside the statement's own."""
    edits: dict[str, Edit] = {}
    for edit in sorted(_Editor(source, constants, names).edits(), key=lambda edit: edit.tier):
        edits.setdefault(edit.source, edit)
    return [edit for edit in edits.values() if edit.source != source]


class _Editor:
    def __init__(self, source: str, constants: Sequence[float], around: Sequence[str]) -> None:
        self.data = source.encode()  # the syntax counts columns in bytes
        self.lines = source.split("\n")
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line.encode()) + 1)
        self.constants = constants
        self.root = ast.parse(source).body[0]
        self.nodes = list(_computing(self.root))
        called = {id(node.func) for node in self.nodes if isinstance(node, ast.Call)}
        owners = {id(node.value) for node in self.nodes if isinstance(node, ast.Attribute)}
        self.parameters = [node.arg for node in ast.walk(self.root) if isinstance(node, ast.arg)]
        local = {name for node in self.nodes if isinstance(node, ast.stmt) for name in bound_names(node)}
        local |= {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        names = [node for node in self.nodes if isinstance(node, ast.Name) and id(node) not in called]
        self.uses = [
            node
            for node in names
            if isinstance(node.ctx, ast.Load)
            and (id(node) not in owners or node.id in {*local, *self.parameters, *around})
        ]
        stored = [node.id for node in names if isinstance(node.ctx, ast.Store)]
        self.names = list(dict.fromkeys([*self.parameters, *stored, *(node.id for node in self.uses), *around]))
        subscripts = [node for node in self.nodes if isinstance(node, ast.Subscript)]
        self.indices = list(dict.fromkeys(node.slice.id for node in subscripts if isinstance(node.slice, ast.Name)))
        fields = [node for node in self.nodes if isinstance(node, ast.Attribute) and id(node) not in called]
        self.fields = list(
            dict.fromkeys(node.attr for node in fields if id(node) not in owners or self.is_use(node.value))
        )
        counted = [self.text(n) for n in self.nodes if isinstance(n, ast.Call) and self.text(n.func) == "len"]
        self.sizes = list(dict.fromkeys([*counted, *(f"len({name})" for name in self.parameters[:2])]))

    def is_use(self, node: ast.AST) -> bool:
        return any(node is use for use in self.uses)

    def span(self, node: Located) -> tuple[int, int]:
        last_line, last_column = node.end_lineno or node.lineno, node.end_col_offset or 0
        return self.starts[node.lineno - 1] + node.col_offset, self.starts[last_line - 1] + last_column

    def text(self, node: Located) -> str:
        start, end = self.span(node)
        return self.data[start:end].decode()

    def term(self, node: ast.expr) -> str:
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def put(self, kind: str, tier: int, node: Located, *texts: str) -> Iterator[Edit]:
        start, end = self.span(node)
        for text in texts:
            yield Edit(kind, tier, node.lineno, (self.data[:start] + text.encode() + self.data[end:]).decode())

    def put_grouped(self, kind: str, tier: int, node: ast.expr, *texts: str) -> Iterator[Edit]:
        yield from self.put(kind, tier, node, *(f"({text})" for text in texts))

    def edits(self) -> Iterator[Edit]:
        for node in self.nodes:
            match node:
                case ast.BinOp():
                    yield from self.arithmetic(node)
                case ast.Compare() | ast.BoolOp() | ast.UnaryOp():
                    yield from self.logic(node)
                case ast.Constant():
                    yield from self.constant(node)
                case ast.Call():
                    yield from self.call(node)
                case ast.Subscript(ctx=ast.Load()):
                    yield from self.index(node)
                case ast.Attribute(attr="T"):
                    yield from self.put("extra", 2, node, self.term(node.value))
                case ast.Attribute(ctx=ast.Load()) if node.attr in self.fields:
                    yield from self.put("name", 2, node, *(f"{self.term(node.value)}.{each}" for each in self.fields))
                case ast.Yield(value=ast.expr() as value):
                    yield from self.put("copy", 1, value, COPY.format(self.text(value)))
                case ast.Set(elts=items):
                    yield from self.put("function", 1, node, f"[{', '.join(map(self.text, items))}]")
                case ast.Tuple(elts=[first, second]) | ast.List(elts=[first, second]):
                    yield replace(self.exchanged(first, second), tier=1)
                case ast.stmt():
                    yield from self.statement(node)
            for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                if isinstance(block, list):
                    yield from self.block(block, node)
        for outer in (node for node in self.nodes if isinstance(node, ast.For)):
            yield from self.running_count(outer)
        for use in self.uses:
            others = [name for name in self.names if name != use.id]
            yield from self.put("name", 2, use, *others)
            yield from self.put("name", 3, use, *self.sizes)
            yield from self.put("index", 3, use, *(f"{use.id}[{index}]" for index in [*self.indices, "::-1"]))
            for later in (each for each in self.uses if each.lineno == use.lineno and each.col_offset > use.col_offset):
                yield self.exchanged(use, later)
            yield from self.put_grouped("term", 3, use, f"{use.id} + 1", f"{use.id} - 1")
            yield from self.put_grouped("term", 5, use, *(f"{use.id} {sign} {n}" for n in others for sign in "+-*"))

    def exchanged(self, first: ast.expr, second: ast.expr) -> Edit:
        (a, b), (c, d), data = self.span(first), self.span(second), self.data
        return Edit("order", 2, first.lineno, (data[:a] + data[c:d] + data[b:c] + data[a:b] + data[d:]).decode())

    def running_count(self, outer: ast.For) -> Iterator[Edit]:
        """In nested loops, one counter or a wrong mix of both may stand where the count of all passes belongs."""
        for inner in (node for node in ast.walk(outer) if isinstance(node, ast.For) and node is not outer):
            for first, second in product(sorted(bound_names(outer.target)), sorted(bound_names(inner.target))):
                counts = [f"{first} * {size} + {second}" for size in [*self.names, *self.sizes]]
                for node in (node for each in inner.body for node in _computing(each)):
                    if (
                        isinstance(node, ast.Name | ast.BinOp)
                        and read_names(node)
                        and {first, second} >= read_names(node)
                    ):
                        yield from self.put_grouped("term", 3, node, *counts)

    def parameter_names(self, definition: ast.FunctionDef) -> Iterator[Edit]:
        """A misnamed parameter leaves the body reading a global of the right name."""
        read = {use.id for use in self.uses}
        for unused in (arg for arg in definition.args.args if arg.arg not in read):
            yield from self.put("name", 3, unused, *sorted(read_names(definition) & read))

    def arithmetic(self, node: ast.BinOp) -> Iterator[Edit]:
        if type(node.op) not in OPERATORS:
            return
        sign, others = OPERATORS[type(node.op)]
        left, right = self.term(node.left), self.term(node.right)
        yield from self.put_grouped("operator", 0, node, *(f"{left} {other} {right}" for other in others))
        if sign in "-/@|":
            yield from self.put_grouped("order", 0, node, f"{right} {sign} {left}")
        yield from self.put("extra", 1, node, left, right)
        yield from self.put("name", 3, node, *self.names)
        if sign in "+-":
            yield from self.put_grouped("term", 4, node, *(f"{self.text(node)} {s} 1" for s in "+-"))
            yield from self.put_grouped("factor", 3, node, f"({self.text(node)}) / 2", f"({self.text(node)}) ** 2")
            yield from self.put_grouped("factor", 4, node, *(f"{left} {sign} {n} * {right}" for n in self.names))
        if isinstance(inner := node.left, ast.BinOp) and type(inner.op) in OPERATORS:
            first, inner_sign, second = self.term(inner.left), OPERATORS[type(inner.op)][0], self.term(inner.right)
            yield from self.put_grouped("brackets", 1, node, f"{first} {inner_sign} ({second} {sign} {right})")
        if isinstance(inner := node.right, ast.BinOp) and type(inner.op) in OPERATORS:
            first, inner_sign, second = self.term(inner.left), OPERATORS[type(inner.op)][0], self.term(inner.right)
            moved = f"({left} {sign} {first}) {inner_sign} {second}", f"{first} {inner_sign} ({left} {sign} {second})"
            yield from self.put_grouped("brackets", 1, node, *moved)
        if sign == "**" and isinstance(call := node.left, ast.Call) and len(call.args) == 1:
            yield from self.put("brackets", 1, node, f"{self.text(call.func)}({self.term(call.args[0])} ** {right})")

    def logic(self, node: ast.Compare | ast.BoolOp | ast.UnaryOp) -> Iterator[Edit]:
        match node:
            case ast.Compare(ops=[op], comparators=[right]):
                others = [sign for kind, sign in COMPARISONS.items() if not isinstance(op, kind)]
                signs = [OPPOSITES[type(op)]] if type(op) in OPPOSITES else others
                texts = (f"{self.term(node.left)} {sign} {self.term(right)}" for sign in signs)
                yield from self.put("comparison", 0, node, *texts)
            case ast.BoolOp(values=values):
                word, other = (" and ", " or ") if isinstance(node.op, ast.And) else (" or ", " and ")
                parts = [self.term(value) for value in values]
                yield from self.put_grouped("condition", 0, node, other.join(parts))
                fewer = (word.join(parts[:at] + parts[at + 1 :]) for at in range(len(parts)))
                yield from self.put_grouped("condition", 1, node, *fewer)
            case ast.UnaryOp(operand=operand):
                yield from self.put("operator", 0, node, self.term(operand))

    def constant(self, node: ast.Constant) -> Iterator[Edit]:
        value = node.value
        if isinstance(value, bool):
            yield from self.put("constant", 0, node, str(not value))
        elif isinstance(value, int | float):
            half = value // 2 if isinstance(value, int) and value % 2 == 0 else value / 2
            near = [*self.constants, value + 1, value - 1, 2 * value, half, 0, 1, 2]
            yield from self.put(
                "constant", 0, node, *(str(number) for number in near if number != value and number >= 0)
            )
            yield from self.put("constant", 1, node, "-1", "-1e300", "1e300", str(value + 0.5))
            yield from self.put("fixed-number", 2, node, *self.names, *self.sizes)
        elif isinstance(value, str) and value.isidentifier():
            words = [n.value for n in self.nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
            yield from self.put(
                "name", 1, node, *(repr(word) for word in words if word.isidentifier() and word != value)
            )

    def call(self, node: ast.Call) -> Iterator[Edit]:
        callee, args = self.text(node.func), [*map(self.text, node.args), *map(self.text, node.keywords)]
        owner, dot, name = callee.rpartition(".")
        twins = [other for pair in LOOKALIKES if name in pair for other in pair if other != name]
        yield from self.put("function", 0, node.func, *(owner + dot + twin for twin in twins))
        if len(node.args) == 1:
            yield from self.put("extra", 1, node, self.term(node.args[0]))
            match node.args[0]:
                case ast.BinOp(left=base, op=ast.Pow(), right=exponent):
                    yield from self.put("brackets", 1, node, f"{callee}({self.text(base)}) ** {self.term(exponent)}")
                case (
                    ast.GeneratorExp(elt=ast.BinOp(op=ast.Pow()) as power)
                    | ast.ListComp(elt=ast.BinOp(op=ast.Pow()) as power)
                ):
                    plain = self.text(node).replace(self.text(power), self.text(power.left), 1)
                    yield from self.put("brackets", 1, node, f"{plain} ** {self.term(power.right)}")
                case ast.Call(func=inner, args=[base]):
                    yield from self.put("brackets", 1, node, f"{self.text(inner)}({callee}({self.text(base)}))")
        if isinstance(node.func, ast.Attribute):
            yield from self.put("extra", 1, node, self.term(node.func.value))
        if name in ("sorted", "sort", "list") and args:
            yield from self.put("function", 2, node, f"sorted(set({args[0]}))")
        if name == "append" and len(args) == 1:
            yield from self.put("copy", 0, node.args[0], COPY.format(args[0]))
        for at in range(len(args)):
            yield from self.put("extra", 2, node, f"{callee}({', '.join(args[:at] + args[at + 1 :])})")
        yield from (replace(self.exchanged(*pair), tier=1) for pair in pairwise(node.args))
        if len(node.args) > 2:
            turned = [*args[1:], args[0]], [args[-1], *args[:-1]]
            yield from self.put("order", 2, node, *(f"{callee}({', '.join(each)})" for each in turned))
        yield from self.put(
            "argument", 3, node, *(f"{callee}({', '.join([*args, f'{n}={n}'])})" for n in self.parameters)
        )
        yield from self.put("argument", 3, node, *(f"{callee}({', '.join([*args, name])})" for name in self.parameters))
        text = self.text(node)
        yield from self.put("name", 3, node, *self.names, *(self.sizes if name == "len" else map(str, self.constants)))
        yield from self.put_grouped("term", 3, node, f"{text} + 1", f"{text} - 1", f"{text} ** 2")
        yield from self.put("index", 3, node, *(f"{text}[{index}]" for index in self.indices))
        yield from self.put_grouped("term", 4, node, *(f"{text} + {name}" for name in self.names))
        yield from self.put_grouped("factor", 4, node, *(f"{text} * {name}" for name in self.parameters))
        if name == "mean":
            count = f"len({args[0] if node.args else owner})"
            yield from self.put_grouped(
                "term", 3, node, *(f"{text} * {count} / ({count} + {n})" for n in self.parameters)
            )

    def index(self, node: ast.Subscript) -> Iterator[Edit]:
        whole = self.term(node.value)
        yield from self.put("index", 2, node, whole, *(f"{whole}[{name}]" for name in self.names))
        yield from self.put("name", 3, node, *self.names)
        if isinstance(node.slice, ast.Slice):
            yield from self.put_grouped("term", 3, node, f"({whole}[1:] + {whole}[:-1]) / 2")
            for bound in filter(None, (node.slice.lower, node.slice.upper)):
                yield from self.put("index", 3, bound, "")

    def statement(self, node: ast.stmt) -> Iterator[Edit]:
        match node:
            case ast.AugAssign(target=target, op=op, value=value) if type(op) in OPERATORS:
                (sign, others), name, term = OPERATORS[type(op)], self.text(target), self.text(value)
                yield from self.put("operator", 0, node, *(f"{name} {other}= {term}" for other in [*others, ""]))
                yield from self.put("copy", 0, node, f"{name} = {name} {sign} ({term})")
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield from self.put("operator", 2, node, *(f"{name} {sign}= {self.text(value)}" for sign in "+-"))
                yield from self.put("name", 3, node.targets[0], *self.names)
            case ast.Assign(targets=[ast.Subscript() | ast.Attribute() as target], value=value):
                yield from self.put(
                    "operator", 2, node, *(f"{self.text(target)} {s}= {self.text(value)}" for s in "+-")
                )
                for operand in [value.left] if isinstance(value, ast.BinOp) else []:
                    yield from self.put("name", 2, operand, self.text(target))
            case ast.FunctionDef():
                yield from self.parameter_names(node)
            case ast.Expr(value=value):
                homes = [*map(self.text, getattr(value, "args", [])[:1]), *self.names]
                yield from self.put("unused", 3, node, *(f"{home} = {self.text(value)}" for home in homes))
                yield from self.put("unused", 1, node, f"return {self.text(value)}")
            case ast.If(test=test) | ast.While(test=test):
                yield from self.put("condition", 2, test, f"not {self.term(test)}", "False")
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
            yield from self.missing_piece(node.value)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue):
            yield from self.put("extra-line", 3, node, "pass")

    def missing_piece(self, value: ast.expr) -> Iterator[Edit]:
        if isinstance(value, ast.Tuple | ast.Dict | ast.List | ast.Constant | ast.ListComp | ast.DictComp):
            return
        term, text = self.term(value), self.text(value)
        yield from self.put("factor", 1, value, f"2 * {term}", f"{term} / 2", f"-{term}")
        yield from self.put("factor", 3, value, f"{term} ** 2", f"{term} ** 0.5", COPY.format(text))
        yield from self.put("factor", 3, value, *(f"{term} {s} {n}" for n in [*self.sizes, *self.names] for s in "*/"))
        yield from self.put(
            "term", 4, value, *(f"{term} {s} {n}" for n in [*self.constants, *self.names] for s in "+-")
        )
        for call in (node for node in _computing(value) if isinstance(node, ast.Call) and node.args):
            rest = "".join(f", {self.text(arg)}" for arg in call.args[1:])
            alike = (f"{term} {s} {self.text(call.func)}({name}{rest})" for name in self.names for s in "+-")
            yield from self.put("term", 4, value, *alike)

    def block(self, block: list[ast.stmt], parent: ast.AST) -> Iterator[Edit]:
        """A statement at the wrong depth, or on the wrong side of its neighbour."""
        if not block or self.lines[block[0].lineno - 1][: block[0].col_offset].strip():
            return
        if isinstance(parent, (*LOOPS, ast.If)) and len(block) > 1:
            yield self.moved("indent", block[-1], block[-1].end_lineno or 0, parent)
        if isinstance(parent, LOOPS) and len(block) > 1:
            yield from (self.moved("indent", each, parent.lineno - 1, parent) for each in block[:-1])
        for at, statement in enumerate(block):
            for loop in (each for each in block[at + 1 :] if isinstance(each, LOOPS)):
                yield self.moved("indent", statement, loop.body[0].lineno - 1, loop.body[0])
            if at:
                before = block[at - 1]
                yield self.moved("sequence", statement, before.lineno - 1, before)
                if isinstance(before, (*LOOPS, ast.If)):
                    yield self.moved("indent", statement, before.body[-1].end_lineno or 0, before.body[-1])

    def moved(self, kind: str, statement: ast.stmt, after_line: int, level_with: ast.stmt) -> Edit:
        first, last = statement.lineno - 1, statement.end_lineno or 0
        indent = self.lines[level_with.lineno - 1][: level_with.col_offset]
        own = [indent + line[statement.col_offset :] for line in self.lines[first:last]]
        rest = self.lines[:first] + self.lines[last:]
        at = after_line if after_line <= first else after_line - len(own)
        return Edit(kind, 1 if kind == "indent" else 2, statement.lineno, "\n".join(rest[:at] + own + rest[at:]))


def _computing(node: ast.AST) -> Iterator[ast.AST]:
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
                    yield from _computing(child)
