"""Other ways to write the solution that any teacher accepts, unless the question rules them out."""

import ast
import re
from collections.abc import Iterable, Iterator

from grader.dialects.vocabulary import (
    ASSUMED,
    DENIED,
    EDGE,
    EXACT_GUARD,
    LEFT_OPEN,
    LOOSE,
    NEGATIVE,
    NO_REPEATS,
    REPEATS,
    RETURNS,
    SIDE,
    TIE,
)
from grader.edits.guards import guards_in
from grader.observer.syntax import called_name

SENTENCE = re.compile(r"(?<=[.;!?])\s+|\n\n")
FLIPPED: dict[type, str] = {ast.Lt: "<=", ast.LtE: "<", ast.Gt: ">=", ast.GtE: ">"}
DECOMPOSITIONS = re.compile(r"\b(eigh?|svd|PCA)\b")
LEAST_SQUARES = re.compile(r"\b(lstsq|pinv|polyfit|LinearRegression)\b")

# Run before the solution, these make each choice that the mathematics leaves open the other way.
TURNED_EIGENVECTORS = """
def _turn():
    import sys, numpy as np
    def turned(decompose):
        def run(*args, **kwargs):
            parts = decompose(*args, **kwargs)
            if not isinstance(parts, tuple):
                return parts
            return (parts[0], -parts[1]) if len(parts) == 2 else (-parts[0], parts[1], -parts[2])
        return run
    for name in ("eig", "eigh", "svd"):
        setattr(np.linalg, name, turned(getattr(np.linalg, name)))
    if "sklearn" in sys.modules:  # which picks the signs by a rule of its own
        from sklearn.decomposition import _pca
        flip = getattr(_pca, "svd_flip", None)
        _pca.svd_flip = lambda *args, **kwargs: [each if each is None else -each for each in flip(*args, **kwargs)]
_turn()
"""
# Too few rows for the unknowns have many least-squares solutions, and nearly too few leave each method its own errors.
STRICT_SOLVERS = """
def _be_strict():
    import sys, numpy as np
    def strict(owner, name, design):
        solve = getattr(owner, name)
        def run(*args, **kwargs):
            table = np.asarray(design(*args, **kwargs), float)
            if table.ndim == 2 and table.size:
                scaled = table / np.maximum(np.linalg.norm(table, axis=0), 1e-300)
                if len(table) < len(table.T) or np.linalg.cond(scaled) > 1e6:
                    raise np.linalg.LinAlgError
            return solve(*args, **kwargs)
        setattr(owner, name, run)
    strict(np.linalg, "lstsq", lambda a, *rest, **options: a)
    strict(np.linalg, "pinv", lambda a, *rest, **options: a)
    strict(np, "polyfit", lambda x, y, deg, *rest, **options: np.vander(x, deg + 1))
    if "sklearn" in sys.modules:
        from sklearn.linear_model import LinearRegression
        strict(LinearRegression, "fit", lambda it, X, *rest, **options: np.c_[np.ones((len(X), +it.fit_intercept)), X])
_be_strict()
"""


def settles(topic: re.Pattern[str], prose: str) -> bool:
    """The question speaks of it, and neither to leave it open nor to assume it away."""
    sentences = [each for each in SENTENCE.split(prose) if topic.search(each) and not ASSUMED.search(each)]
    return bool(sentences) and not any(LEFT_OPEN.search(each) for each in sentences)


def with_a_stated_side(levels: Iterable[float], prose: str) -> list[float]:
    """Those that the question gives in the very sentence that says on which side equality falls."""
    words = " ".join(each for each in SENTENCE.split(prose) if settles(SIDE, each))
    words = re.sub(r"(?i)\b[zc]ero\b", "0", words)
    return [each for each in levels if re.search(rf"(?<![\w.]){re.escape(f'{each:g}')}(?!\.?\w)", words)]


def allowed_negative(prose: str, parameters: list[str]) -> list[str]:
    """Those that the question lets be negative: the ones that it names there, or all if it names nothing."""
    sentences = (each for each in SENTENCE.split(prose) if NEGATIVE.search(each) and not DENIED.search(each))
    allowing = " ".join(sentences)
    return [name for name in parameters if f"`{name}`" in allowing or allowing and not re.search("[`$]", allowing)]


def named_beside(topic: re.Pattern[str], prose: str, parameters: Iterable[str]) -> list[str]:
    sentences = " ".join(filter(topic.search, SENTENCE.split(prose)))
    return [name for name in parameters if f"`{name}`" in sentences]


def allowed_repeats(prose: str, parameters: list[str]) -> list[str]:
    """Where the question speaks of ties or repeats, all but those of which it says that they have none."""
    denying = " ".join(filter(NO_REPEATS.search, SENTENCE.split(prose))).lower()
    spoken_of = settles(TIE, prose) or settles(REPEATS, prose)
    return [name for name in parameters if spoken_of and not re.search(rf"\b{name.lower()}\b", denying)]


def speaks_of_an_edge(prose: str) -> bool:
    return any(EDGE.search(each) and not ASSUMED.search(each) for each in SENTENCE.split(prose))


def gaps_asked_for(definition: ast.stmt, prose: str) -> set[str]:
    """Of `nan` and `inf`, those that the question says to return, and that the solution returns in so many words."""
    returned = " ".join(ast.unparse(node) for node in ast.walk(definition) if isinstance(node, ast.Return))
    asking = " ".join(each for each in prose.split("\n\n") if RETURNS.search(each))
    return {
        kind for kind in ("nan", "inf") if re.search(rf"\b{kind}\b", returned) and re.search(rf"(?i)\b{kind}", asking)
    }


def fixes_guard(prose: str) -> bool:
    sentences = [each for each in SENTENCE.split(prose) if EXACT_GUARD.search(each)]
    return settles(EXACT_GUARD, prose) and not any(LOOSE.search(each) for each in sentences)


def guard_of(texts: list[str]) -> float | None:
    guards = guards_in(ast.Module([statement for text in texts for statement in ast.parse(text).body], []))
    return next((guard.value for guard in guards if isinstance(guard.value, float)), None)


def _edits(text: str, changes: list[tuple[ast.expr, str]]) -> dict[str, str]:
    """As a variation's edits: each old text is the run of lines that makes it occur once."""
    lines = text.encode().split(b"\n")
    changes = [(node, new) for node, new in changes if node.lineno == node.end_lineno]
    if not changes:
        return {}
    edited = list(lines)
    for node, new in sorted(changes, key=lambda change: -change[0].col_offset):
        line = edited[node.lineno - 1]
        edited[node.lineno - 1] = line[: node.col_offset] + new.encode() + line[node.end_col_offset :]
    first, last = min(node.lineno for node, _ in changes) - 1, max(node.lineno for node, _ in changes)
    while text.count(b"\n".join(lines[first:last]).decode()) > 1:
        first, last = max(first - 1, 0), last + 1
    return {b"\n".join(lines[first:last]).decode(): b"\n".join(edited[first:last]).decode()}


def other_divisors(text: str, ddof: int) -> dict[str, str]:
    """Every spread divided by n - `ddof`, which may be what the solution does already."""
    changes: list[tuple[ast.expr, str]] = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and called_name(node) in ("std", "var", "nanstd", "nanvar", "cov"):
            rest = [each for each in node.keywords if each.arg not in ("ddof", "bias")]
            call = ast.Call(node.func, node.args, [*rest, ast.keyword("ddof", ast.Constant(ddof))])
            changes.append((node, ast.unparse(call)))
    return _edits(text, changes)


def other_sides(text: str) -> Iterator[dict[str, str]]:
    """One comparison at a time, with equality on its other side."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in FLIPPED:
            left, right = (f"({ast.unparse(side)})" for side in (node.left, node.comparators[0]))
            if edits := _edits(text, [(node, f"{left} {FLIPPED[type(node.ops[0])]} {right}")]):
                yield edits
