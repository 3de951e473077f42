"""Finds the tiny numbers that only keep a logarithm or a division away from zero."""

import ast

LARGEST = 1e-5
LIMITERS = ("clip", "max", "min", "maximum", "minimum", "clamp")


def guards_in(module: ast.AST) -> list[ast.Constant]:
    """Those that are only added, taken away or clipped to: in place, or through the name that they are given."""
    parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}

    def guarding(node: ast.AST) -> bool:
        parent = parents.get(node)
        parent = parents.get(parent) if isinstance(parent, ast.keyword) else parent
        if isinstance(parent, ast.Call):
            return (getattr(parent.func, "attr", None) or getattr(parent.func, "id", "")) in LIMITERS
        return isinstance(parent, ast.BinOp | ast.AugAssign) and isinstance(parent.op, ast.Add | ast.Sub)

    def name_given(node: ast.Constant) -> str | None:
        match parents.get(node):
            case ast.Assign(targets=[ast.Name(id=name)]):
                return name
            case ast.arguments(args=args, defaults=defaults) if node in defaults:
                return args[defaults.index(node) - len(defaults)].arg
        return None

    def only_guards(name: str | None) -> bool:
        uses = [n for n in parents if isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load)]
        return bool(uses) and all(map(guarding, uses))

    constants = [node for node in parents if isinstance(node, ast.Constant)]
    tiny = [node for node in constants if isinstance(node.value, float) and 0 < node.value <= LARGEST]
    return [node for node in tiny if guarding(node) or only_guards(name_given(node))]


def with_guards(texts: list[str], value: float) -> list[str]:
    """The cells of one notebook, with every guard set to that value, and every line where it was."""
    modules = [ast.parse(text) for text in texts]
    guards = guards_in(ast.Module([statement for module in modules for statement in module.body], []))
    edited = []
    for text, module in zip(texts, modules, strict=True):
        lines = text.encode().split(b"\n")
        for node in sorted((node for node in guards if node in set(ast.walk(module))), key=lambda n: -n.col_offset):
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = line[: node.col_offset] + repr(value).encode() + line[node.end_col_offset :]
        edited.append(b"\n".join(lines).decode())
    return edited
