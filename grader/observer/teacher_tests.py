"""Runs a teacher's test cell among the student's globals."""

import ast
from contextlib import redirect_stdout, suppress
from typing import Any

from .environment import Sink
from .syntax import parse
from .trials import Trials

ORIGIN = "<test>"
PRINTED_CHARS = 5000


class _Page(Sink):
    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text[:PRINTED_CHARS])[:PRINTED_CHARS]
        return len(text)


def run_test(trials: Trials, unit: int, setup: str, source: str, seconds: float) -> dict[str, Any]:
    """With the variables as that unit left them, and each function's last definition."""
    observer, page = trials.observer, _Page()
    functions = {name: found.function for name, found in trials.calls.definitions.items()}
    then = observer.after[unit].names if unit in observer.after else {}
    reached = [0]

    def work() -> Any:
        for statement in parse(setup):
            with suppress(Exception):  # the test itself fails, if it needed this
                observer.step(statement, ORIGIN)
        statements = parse(source)
        with redirect_stdout(page):
            for statement in statements:
                reached[0] = statement.lineno
                if statement is statements[-1] and isinstance(statement, ast.Expr):
                    return eval(compile(ast.Expression(statement.value), ORIGIN, "eval"), observer.namespace)
                observer.step(statement, ORIGIN)
        return None

    with trials.aside({**observer.namespace, **then, **functions}):
        observer.entropy.reset()
        value, failure = observer.guard.attempt(work, seconds)
        trials.calls.take()
        return {"value": observer.encode([value, page.text.split()]), "failure": failure, "line": reached[0]}
