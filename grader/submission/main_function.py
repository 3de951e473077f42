"""A script that keeps its work in `main()` is read as if that stood at the top level, where its values are seen."""

import ast

from grader.observer.syntax import bound_names, in_scope, read_names

NEED_A_FUNCTION = (ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal)


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def main_function(statements: list[ast.stmt]) -> ast.FunctionDef | None:
    """The function that the last statement calls, if its body would do the same in the place of that call."""
    match statements[-1:]:
        case [ast.Expr(value=ast.Call(func=ast.Name(id=name), args=[], keywords=[]))]:
            setters = [each for each in statements if name in bound_names(each)]
        case _:
            return None
    if len(setters) != 1 or not isinstance(function := setters[0], ast.FunctionDef):
        return None
    if function.decorator_list or ast.unparse(function.args) or function.body[0].lineno == function.lineno:
        return None
    if any(isinstance(node, NEED_A_FUNCTION) for each in function.body for node in in_scope(each)):
        return None
    own = {name}.union(*map(bound_names, function.body))
    shared = (own & (bound_names(each) | read_names(each)) for each in statements[:-1] if each is not function)
    return None if any(shared) else function
