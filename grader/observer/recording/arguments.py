"""Copies an argument as plain data, from which `invoke` makes it again."""

import inspect
import sys
from collections import Counter, defaultdict, deque
from typing import Any

import numpy as np

from ..invoke import TAG
from .estimators import as_expression, is_from_scikit_learn
from .notes import as_made

LARGEST = 400_000  # items of all the calls to one name, past which only small ones are kept
AS_THEY_PRINT = {
    *(("pandas", name) for name in ("Timestamp", "Timedelta", "Period")),
    *(("datetime", name) for name in ("date", "datetime", "timedelta")),
    ("fractions", "Fraction"),
    ("decimal", "Decimal"),
}


def body_of(code: Any) -> str:
    """Tells apart the lambdas of one line."""
    return repr((code.co_code, code.co_names, [each for each in code.co_consts if not inspect.iscode(each)]))


def plain(value: Any) -> Any:
    """A copy that survives the journey as data. Raises TypeError for what cannot."""
    kind = type(value)
    if isinstance(value, int | float | complex | str | np.generic) or kind is type(None):
        return value
    if cast := _cast(value):
        return {TAG: "cast", "to": cast[0], "value": cast[1]}
    if kind.__name__ in ("ndarray", "Series", "DataFrame"):
        return value.copy()
    if isinstance(value, list | range):
        return [plain(item) for item in value]
    if isinstance(value, tuple | set | frozenset):
        items = value if isinstance(value, tuple) else sorted(value, key=repr)
        return {TAG: "tuple" if isinstance(value, tuple) else "set", "items": [plain(item) for item in items]}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.random.Generator | np.random.RandomState):
        maker = "default_rng" if isinstance(value, np.random.Generator) else "RandomState"
        return {TAG: "expression", "setup": "import numpy as np", "source": f"np.random.{maker}(7)"}
    if (library := kind.__module__.partition(".")[0], kind.__name__) in AS_THEY_PRINT:
        source = repr(value) if library == "datetime" else f"{library}.{value!r}"
        return {TAG: "expression", "setup": f"import {library}", "source": source}
    if isinstance(value, type) and value.__module__ == "__main__":
        return {TAG: "name", "source": value.__name__}
    if is_from_scikit_learn(value):
        return as_expression(value)
    if made := as_made(value.__self__ if inspect.ismethod(value) else value):
        return {**made, "method": value.__name__} if inspect.ismethod(value) else made
    code: Any = getattr(inspect.unwrap(value), "__code__", None) if callable(value) else None
    if code and code.co_filename.startswith("<cell ") and not code.co_freevars:
        place = {"origin": code.co_filename, "line": code.co_firstlineno}
        return {TAG: "function", "source": code.co_name, "body": body_of(code), **place}
    for module in ("numpy", "math", "builtins") if callable(value) else ():
        if getattr(sys.modules[module], name := getattr(value, "__name__", ""), None) is value:
            return {TAG: "expression", "setup": f"import {module}", "source": f"{module}.{name}"}
    if kind.__module__ == "__main__" and hasattr(value, "__dict__"):
        return {TAG: "object", "source": kind.__name__, "attributes": plain(vars(value))}
    raise TypeError(kind.__name__)


def _cast(value: Any) -> tuple[str, Any] | None:
    """A container that data cannot hold as it is: the source of what makes it, and its contents."""
    kind = type(value)
    if kind is np.ndarray and value.dtype.kind in "UO":
        return "np.array" if value.dtype.kind == "U" else "lambda items: np.array(items, object)", plain(value.tolist())
    if kind is np.ndarray and value.dtype.kind in "iu" and value.itemsize < 4:  # sums may overflow
        return f"np.{value.dtype}", value.copy()
    if kind.__module__.startswith("scipy.sparse") and np.prod(value.shape) <= LARGEST:
        return f"__import__('scipy.sparse').sparse.{kind.__name__}", value.toarray()
    if kind is Counter or kind is deque:
        return kind.__name__, plain(dict(value) if kind is Counter else list(value))
    if kind is defaultdict and value.default_factory in (int, float, list, set, dict):
        return f"lambda items: defaultdict({value.default_factory.__name__}, items)", plain(dict(value))
    if kind.__module__ == "__main__" and hasattr(kind, "_make"):
        return f"find({kind.__name__!r})._make", plain(tuple(value))
    return None
