"""Slips within an expression, undone."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.edits.source import Edit, Source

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
    ["argmin", "argmax"],
    ["idxmin", "idxmax"],
    ["argmax", "idxmax"],
    ["argmin", "idxmin"],
    ["min", "max"],
    ["sum", "mean"],
    ["mean", "median"],
    ["nunique", "count"],
    ["rand", "randn"],
    ["random", "randn"],
    ["any", "all"],
    ["floor", "ceil"],
    ["zeros", "ones"],
    ["zeros_like", "ones_like"],
    ["sort", "unique"],
    ["set", "list"],
    ["abs", "square"],
    ["sqrt", "square"],
    ["arange", "random.permutation"],
    ["append", "extend"],
    ["repeat", "tile"],
]
RARER_LOOKALIKES = [["gt", "ge"], ["lt", "le"], ["add", "sub"], ["mul", "div"], ["transform", "fit_transform"]]
COPY = "__import__('copy').deepcopy({})"
INVERSE = "__import__('numpy').linalg.inv({})"
SHUFFLED = "__import__('random').sample({0}, len({0}))"


def expression_edits(source: Source, node: ast.expr) -> Iterator[Edit]:
    match node:
        case ast.BinOp(op=op) if type(op) in OPERATORS:
            yield from _arithmetic(source, node)
            yield from _brackets(source, node)
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp():
            yield from _logic(source, node)
        case ast.Constant():
            yield from _constant(source, node)
        case ast.Name() if node in source.uses:
            yield from _name(source, node)
        case ast.Call():
            yield from _callee(source, node)
            yield from _arguments(source, node)
            yield from _result(source, node)
        case ast.Subscript(ctx=ast.Load()):
            yield from _index(source, node)
        case ast.Attribute(attr="T"):
            yield from source.put("extra", 2, node, source.term(node.value))
        case ast.Attribute(ctx=ast.Load()) if node.attr in source.fields:
            yield from source.put("name", 2, node, *(f"{source.term(node.value)}.{each}" for each in source.fields))
        case ast.Yield(value=ast.expr() as value):
            yield from source.put("copy", 1, value, COPY.format(source.text(value)))
        case ast.Set(elts=items):
            yield from source.put("function", 1, node, f"[{', '.join(map(source.text, items))}]")
        case ast.Tuple(elts=[first, second]) | ast.List(elts=[first, second]):
            yield source.exchanged(1, first, second)


def _arithmetic(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    sign, others = OPERATORS[type(node.op)]
    left, right, text = source.term(node.left), source.term(node.right), source.text(node)
    yield from source.put_grouped("operator", 0, node, *(f"{left} {other} {right}" for other in others))
    if sign in ("-", "/", "//", "@", "|"):
        yield from source.put_grouped("order", 0, node, f"{right} {sign} {left}")
    yield from source.put("extra", 1, node, left, right)
    yield from source.put("name", 3, node, *source.names)
    if (sign, right.strip("()")) == ("**", "-1") or (left, sign) == ("1", "/"):
        yield from source.put("function", 2, node, INVERSE.format(left if sign == "**" else right))
    if sign in "+-":
        yield from source.put_grouped("term", 4, node, f"{text} + 1", f"{text} - 1")
        yield from source.put_grouped("factor", 3, node, f"({text}) / 2", f"({text}) ** 2")
        yield from source.put_grouped("factor", 4, node, *(f"{left} {sign} {name} * {right}" for name in source.names))


def _brackets(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    sign, left, right = OPERATORS[type(node.op)][0], source.term(node.left), source.term(node.right)
    for inner in (node.left, node.right):
        if isinstance(inner, ast.BinOp) and type(inner.op) in OPERATORS:
            a, inner_sign, b = source.term(inner.left), OPERATORS[type(inner.op)][0], source.term(inner.right)
            if inner is node.left:
                yield from source.put_grouped("brackets", 1, node, f"{a} {inner_sign} ({b} {sign} {right})")
            else:
                moved = f"({left} {sign} {a}) {inner_sign} {b}", f"{a} {inner_sign} ({left} {sign} {b})"
                yield from source.put_grouped("brackets", 1, node, *moved)
    match node.left:
        case ast.Call(func=callee, args=[argument]):
            yield from source.put("brackets", 1, node, f"{source.text(callee)}({source.term(argument)} {sign} {right})")


def _logic(source: Source, node: ast.Compare | ast.BoolOp | ast.UnaryOp) -> Iterator[Edit]:
    match node:
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            others = [sign for kind, sign in COMPARISONS.items() if not isinstance(op, kind)]
            signs = [OPPOSITES[type(op)]] if type(op) in OPPOSITES else others
            yield from source.put(
                "comparison", 0, node, *(f"{source.term(left)} {s} {source.term(right)}" for s in signs)
            )
            yield from source.put("operator", 2, right, f"-{source.term(right)}")
        case ast.BoolOp(values=values):
            word, other = (" and ", " or ") if isinstance(node.op, ast.And) else (" or ", " and ")
            parts = [source.term(value) for value in values]
            yield from source.put_grouped("condition", 0, node, other.join(parts))
            fewer = (word.join(parts[:at] + parts[at + 1 :]) for at in range(len(parts)))
            yield from source.put_grouped("condition", 1, node, *fewer)
        case ast.UnaryOp(operand=operand):
            yield from source.put("operator", 0, node, source.term(operand))


def _constant(source: Source, node: ast.Constant) -> Iterator[Edit]:
    value = node.value
    if isinstance(value, bool):
        yield from source.put("constant", 0, node, str(not value))
    elif isinstance(value, int | float):
        half = value // 2 if isinstance(value, int) and value % 2 == 0 else value / 2
        near = [*source.constants, value + 1, value - 1, 2 * value, half, 0, 1, 2]
        yield from source.put("constant", 0, node, *(str(each) for each in near if each != value and each >= 0))
        yield from source.put("constant", 2, node, "-1", "-1e300", "1e300", str(value + 0.5))
        yield from source.put("fixed-number", 2, node, *source.names, *source.sizes)
    elif isinstance(value, str) and value.isidentifier():
        yield from source.put("name", 1, node, *(repr(word) for word in source.words if word.isidentifier()))


def _name(source: Source, use: ast.Name) -> Iterator[Edit]:
    others = [name for name in source.names if name != use.id]
    yield from source.put("name", 2, use, *others)
    yield from source.put("name", 3, use, *source.sizes, *source.items)
    yield from source.put("name", 4, use, *(f"{name}[{use.id!r}]" for name in others))
    yield from _reshaped(source, use)
    yield from source.put("index", 3, use, *(f"{use.id}[{index}]" for index in [*source.indices, "::-1"]))
    yield from source.put_grouped("term", 3, use, f"{use.id} + 1", f"{use.id} - 1")
    yield from source.put_grouped("term", 5, use, *(f"{use.id} {sign} {name}" for name in others for sign in "+-*"))
    on_the_line = [each for each in source.uses if each.lineno == use.lineno]
    yield from (source.exchanged(2, use, each) for each in on_the_line if each.col_offset > use.col_offset)
    repeats = [each for each in on_the_line if each.id == use.id]
    if len(repeats) > 1 and use is repeats[0]:  # one slip, made at each place on the line
        for kind, text in [*(("name", name) for name in others), *(("factor", f"({use.id} * {n})") for n in others)]:
            yield source.replaced(kind, 2 if kind == "name" else 3, *((each, text) for each in repeats))


def _reshaped(source: Source, node: ast.Name | ast.Subscript) -> Iterator[Edit]:
    text = source.text(node)
    yield from source.put("shape", 2, node, f"{text}.T")
    yield from source.put("shape", 3, node, f"{text}.ravel()", f"{text}.reshape(-1, 1)", f"{text}.reshape(1, -1)")


def _callee(source: Source, node: ast.Call) -> Iterator[Edit]:
    callee = source.text(node.func)
    owner, dot, name = callee.rpartition(".")
    for tier, pairs in enumerate((LOOKALIKES, RARER_LOOKALIKES)):
        twins = [other for pair in pairs if name in pair for other in pair if other != name]
        yield from source.put("function", tier, node.func, *(owner + dot + twin for twin in twins))
    match node:
        case ast.Call(args=[ast.BinOp(left=base, op=ast.Pow(), right=exponent)]):
            yield from source.put("brackets", 1, node, f"{callee}({source.text(base)}) ** {source.term(exponent)}")
        case ast.Call(args=[ast.GeneratorExp(elt=power) | ast.ListComp(elt=power)]) if isinstance(power, ast.BinOp):
            plain = source.text(node).replace(source.text(power), source.text(power.left), 1)
            yield from source.put("brackets", 1, node, f"{plain} ** {source.term(power.right)}")
        case ast.Call(args=[ast.Call(func=inner, args=[base])]):
            yield from source.put("brackets", 1, node, f"{source.text(inner)}({callee}({source.text(base)}))")
    match node.func:
        case ast.Attribute(value=ast.Call(func=ast.Attribute(value=start)) as before):
            # Two methods of a chain, the other way round.
            head, first, both = source.text(start), source.text(before), source.text(node)
            yield from source.put("order", 2, node, head + both[len(first) :] + first[len(head) :])


def _arguments(source: Source, node: ast.Call) -> Iterator[Edit]:
    callee, args = source.text(node.func), [*map(source.text, node.args), *map(source.text, node.keywords)]

    def calls(*lists: list[str]) -> Iterator[str]:
        return (f"{callee}({', '.join(each)})" for each in lists)

    if callee.endswith(".append") and len(node.args) == 1:
        yield from source.put("copy", 0, node.args[0], COPY.format(args[0]))
    yield from (source.exchanged(1, *pair) for pair in pairwise(node.args))
    yield from source.put("extra", 2, node, *calls(*(args[:at] + args[at + 1 :] for at in range(len(args)))))
    if len(node.args) > 2:
        yield from source.put("order", 2, node, *calls([*args[1:], args[0]], [args[-1], *args[:-1]]))
    further = [*source.parameters, *(f"{name}={name}{more}" for more in ("", " + 1") for name in source.parameters)]
    yield from source.put("argument", 3, node, *calls(*([*args, each] for each in further)))


def _result(source: Source, node: ast.Call) -> Iterator[Edit]:
    text, (owner, _, name) = source.text(node), source.text(node.func).rpartition(".")
    if len(node.args) == 1 or (name == "round" and node.args):
        yield from source.put("extra", 1, node, source.term(node.args[0]))
    if isinstance(node.func, ast.Attribute):
        yield from source.put("extra", 1, node, source.term(node.func.value))
    if name in ("sorted", "sort", "list") and node.args:
        yield from source.put("function", 2, node, f"sorted(set({source.text(node.args[0])}))")
    if name == "range":
        yield from source.put("function", 3, node, SHUFFLED.format(text))
    yield from source.put(
        "name", 3, node, *source.names, *(source.sizes if name == "len" else map(str, source.constants))
    )
    yield from source.put("index", 3, node, *(f"{text}[{index}]" for index in source.indices))
    yield from source.put_grouped("term", 3, node, f"{text} + 1", f"{text} - 1", f"{text} ** 2")
    yield from source.put_grouped("term", 4, node, *(f"{text} + {each}" for each in source.names))
    yield from source.put_grouped("factor", 4, node, *(f"{text} * {each}" for each in source.parameters))
    if name == "mean":
        count = f"len({source.text(node.args[0]) if node.args else owner})"
        yield from source.put_grouped(
            "term", 3, node, *(f"{text} * {count} / ({count} + {n})" for n in source.parameters)
        )


def _index(source: Source, node: ast.Subscript) -> Iterator[Edit]:
    whole = source.term(node.value)
    yield from _reshaped(source, node)
    yield from source.put("index", 2, node, whole, *(f"{whole}[{name}]" for name in source.names))
    yield from source.put("name", 3, node, *source.names)
    if isinstance(node.slice, ast.Slice):
        yield from source.put_grouped("term", 3, node, f"({whole}[1:] + {whole}[:-1]) / 2")
        for bound in filter(None, (node.slice.lower, node.slice.upper)):
            yield from source.put("index", 3, bound, "")
