"""Rewrites a solution so that a tie goes another way. What then changes was decided by a tie."""

import ast

from grader.exercise.derived.leniency import FLIPPED
from grader.observer.syntax import called_name

RANKINGS = "nlargest", "nsmallest", "idxmax", "idxmin", "sort_values"
LAST_OF_EQUALS = """
def _other_record(pick, items):
    best = pick(items := list(items))
    if not (isinstance(best, tuple) and len(best) > 1 and isinstance(best[0], float)):
        return best
    tied = [each for each in items if abs(each[0] - best[0]) <= 1e-11 * abs(best[0])]
    return (max if pick is min else min)(tied or [best], key=lambda each: each[1:])

def _upside_down(table):
    return table.iloc[::-1] if hasattr(table, "iloc") else table

def _nudged(values, sign, axis):
    import numpy as np
    if type(values).__name__ in ("Series", "DataFrame") or np.asarray(values).dtype.kind not in "iuf":
        return values  # the first true entry is no tie
    values = np.asarray(values, float)
    ramp = np.arange(values.size).reshape(values.shape) if axis is None else np.indices(values.shape)[axis]
    return values + sign * 1e-11 * ramp * (np.abs(values[np.isfinite(values)]).max(initial=0) or 1)
"""


class _LastOfEquals(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name, function = called_name(node), node.func
        if name in ("argmax", "argmin", "argsort"):
            library = not isinstance(function, ast.Attribute) or ast.unparse(function.value) in ("np", "numpy")
            axes = [each.value for each in node.keywords if each.arg == "axis"] or node.args[library:]
            axis = ast.unparse(axes[0]) if axes else "-1" if name == "argsort" else "None"
            sign = 1 if name == "argmax" else -1
            if library and node.args:
                node.args[0] = _expression(f"_nudged({ast.unparse(node.args[0])}, {sign}, {axis})")
            elif isinstance(function, ast.Attribute):
                function.value = _expression(f"_nudged({ast.unparse(function.value)}, {sign}, {axis})")
        elif name in ("max", "min", "sorted") and len(node.args) == 1 and any(k.arg == "key" for k in node.keywords):
            node.args[0] = _expression(f"list({ast.unparse(node.args[0])})[::-1]")
        elif isinstance(function, ast.Name) and name in ("max", "min") and len(node.args) == 1 and not node.keywords:
            return _expression(f"_other_record({name}, {ast.unparse(node.args[0])})")
        elif name in RANKINGS and isinstance(function, ast.Attribute) and "inplace" not in ast.unparse(node):
            function.value = _expression(f"_upside_down({ast.unparse(function.value)})")
        elif name == "most_common" and isinstance(function, ast.Attribute):
            function.value = _expression(
                f"(lambda c: type(c)(dict([*c.items()][::-1])))({ast.unparse(function.value)})"
            )
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        """The best so far."""
        self.generic_visit(node)
        inside = (each for part in [*node.body, *node.orelse] for each in ast.walk(part))
        stored = {each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        for test in (each for each in ast.walk(node.test) if isinstance(each, ast.Compare)):
            sides = [each for each in ast.walk(test) if isinstance(each, ast.Name)]
            if type(test.ops[0]) in FLIPPED and stored & {each.id for each in sides}:
                other = _expression(f"a {FLIPPED[type(test.ops[0])]} b")
                assert isinstance(other, ast.Compare)
                test.ops[0] = other.ops[0]
        return node


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def other_winners(text: str) -> str:
    """The code, with the last of equals winning wherever the first did. As it was, if it picks no winner."""
    edited = ast.unparse(_LastOfEquals().visit(ast.parse(text)))
    return text if edited == ast.unparse(ast.parse(text)) else edited


def _is_unstable(node: ast.Call, sorts: tuple[str, ...] = ("argsort",)) -> bool:
    return called_name(node) in sorts and not any(each.arg in ("kind", "stable") for each in node.keywords)


def with_stable_sorts(text: str, functions: tuple[str, ...] = ("argsort",)) -> str:
    module = ast.parse(text)
    sorts = [node for node in ast.walk(module) if isinstance(node, ast.Call) and _is_unstable(node, functions)]
    for node in sorts:
        node.keywords.append(ast.keyword("kind", ast.Constant("stable")))
    return ast.unparse(module) if sorts else text


class _LastOfUnstableSorts(_LastOfEquals):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        return super().visit_Call(node) if _is_unstable(node) else self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST:
        return self.generic_visit(node)


def other_sorts(text: str) -> str:
    """Where a vote follows a ranking, the question's rule for ties is the vote's: NumPy's sort keeps no order."""
    edited = ast.unparse(_LastOfUnstableSorts().visit(ast.parse(text)))
    return text if edited in (ast.unparse(ast.parse(text)), other_winners(text)) else edited


class _LastOfAnyRanking(_LastOfEquals):
    def visit_If(self, node: ast.If) -> ast.AST:
        return self.generic_visit(node)


def other_rankings(text: str) -> dict[str, str]:
    """By the code of its note, top-level code in which the first of equals wins for certain, or the last."""
    first = with_stable_sorts(text, ("argsort", "sort_values"))
    last = ast.unparse(_LastOfAnyRanking().visit(ast.parse(first)))
    versions = {"ranks-first-of-equals": first} if first != text else {}
    return versions | ({"ranks-last-of-equals": LAST_OF_EQUALS + last} if last != ast.unparse(ast.parse(first)) else {})
