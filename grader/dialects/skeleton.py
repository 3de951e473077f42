"""A definition without its working: what a student starts from where no marker says."""

import ast

from grader.submission.units import first_line_of

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def working_of(definition: ast.stmt) -> list[list[ast.stmt]]:
    """The bodies that students write. Docstrings stay, and so does a constructor that only stores its arguments."""
    if isinstance(definition, ast.ClassDef):
        methods = [each for each in definition.body if isinstance(each, FUNCTIONS) and not _only_stores(each)]
        return [body for method in methods for body in working_of(method)]
    assert isinstance(definition, FUNCTIONS)
    body = definition.body[ast.get_docstring(definition) is not None :]
    return [body] if body else []


def _only_stores(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    computed = (ast.Call, ast.BinOp, ast.For, ast.While, ast.If, ast.comprehension)
    return method.name == "__init__" and not any(
        isinstance(node, computed) for statement in method.body for node in ast.walk(statement)
    )


def hollowed(text: str, bodies: list[list[ast.stmt]], note: str) -> tuple[str, set[int]]:
    """The text with a stub for each run of statements and its comments, and the numbers of the lines that went."""
    lines, gone = text.split("\n"), set[int]()
    for body in sorted(bodies, key=lambda body: -body[0].lineno):
        first, last = first_line_of(body[0]), body[-1].end_lineno or 0
        head = lines[first - 1].encode()[: body[0].col_offset].decode()
        indent = head[: len(head) - len(head.lstrip())] + "    " * bool(head.strip())
        while not head.strip() and first > 1 and _is_aside(lines[first - 2], indent):
            first -= 1
        while indent and last < len(lines) and lines[last].startswith(f"{indent}#"):
            last += 1
        stub = [indent + note, indent + "raise NotImplementedError"] if indent else [note]
        lines[first - 1 : last] = [head.rstrip()] * bool(head.strip()) + stub
        gone.update(range(first, last + 1))
    return "\n".join(lines), gone


def _is_aside(line: str, indent: str) -> bool:
    return line.lstrip().startswith("#") or bool(indent and not line.strip())


def skeleton(text: str, note: str) -> str:
    """The classes of a cell, without their methods' working."""
    classes = [each for each in ast.parse(text).body if isinstance(each, ast.ClassDef)]
    sources = ["\n".join(text.split("\n")[first_line_of(each) - 1 : each.end_lineno]) for each in classes]
    return "\n\n\n".join(hollowed(source, working_of(ast.parse(source).body[0]), note)[0] for source in sources)
