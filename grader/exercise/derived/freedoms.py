"""What a question leaves to the student: the order of a result's items, further columns, or the result itself."""

import ast
import re

from grader.dialects.prose import mentions, sentences_of
from grader.dialects.vocabulary import (
    ANY_LABELS,
    ANY_ORDER,
    CLUSTERS,
    COLUMNS,
    MANY_RESULTS,
    NUMBERED,
    ORDERING,
    RANDOM_NUMBERS,
    SEEDED,
    SUPERLATIVE,
    TIE,
)
from grader.exercise.derived.parts import REST, Asked
from grader.exercise.derived.record import DerivedPart
from grader.observer.syntax import called_name, changed_names
from grader.observer.values import decode

RANDOM_MODELS = re.compile(r"Forest|ExtraTrees|Bagging|MLP|SGD|KMeans|Mixture|TSNE|KFold|train_test_split")
BEST = re.compile(r"\.(nlargest|nsmallest|most_common)\(\w")
RANKED, CUT = re.compile(r"sort|value_counts"), re.compile(r"\[(:\w+|-\w+:)\]|\.(head|tail)\(")
COLLECTORS = {
    "unique",
    "set",
    "merge",
    "drop_duplicates",
    "value_counts",
    "query",
    "intersect1d",
    "union1d",
    "setdiff1d",
}
CONVERTERS = {"list", "tuple", "tolist", "to_list", "array", "sorted", "reset_index"}
SUMMARIES = {"len", "sum", "mean", "median", "max", "min", "std", "nunique", "int", "float"}
CLEANING = re.compile(r"\.(dropna|drop_duplicates)\(")
ROW_PICKERS = {
    "drop_duplicates",
    "query",
    "dropna",
    "sort_values",
    "head",
    "tail",
    "nlargest",
    "nsmallest",
    "copy",
    "merge",
    "assign",
}


def allows_many_results(earlier: list[Asked], asked: Asked, part: DerivedPart) -> bool:
    """Its question says so, or an earlier one says so of something that it takes; or its seed is a secret."""
    taken = (each for one in earlier for each in _allowing(one) for name in part.parameters if _names(each, name))
    return bool(_allowing(asked)) or any(taken) or (part.kind == "variables" and _has_its_own_seed(asked))


def _has_its_own_seed(asked: Asked) -> bool:
    own = asked.question.withheld_statements
    calls = (node for each in own for node in ast.walk(each) if isinstance(node, ast.Call))
    seeds = [
        k.value for c in calls if RANDOM_MODELS.search(called_name(c)) for k in c.keywords if k.arg == "random_state"
    ]
    return any(isinstance(each, ast.Constant) for each in seeds) and not SEEDED.search(asked.prose)


def _allowing(asked: Asked) -> list[str]:
    sentences = filter(MANY_RESULTS.search, sentences_of(asked.question.prose))
    return [each for each in sentences if not (TIE.search(each) or ANY_ORDER.search(each))]


def _names(sentence: str, parameter: str) -> bool:
    """As a word or on its own, and not in a signature."""
    return mentions(" ".join(part for part in sentence.split("`") if "(" not in part or " (" in part), parameter)


def frees_labels(sentence: str) -> bool:
    return all(each.search(sentence) for each in (NUMBERED, CLUSTERS, ANY_LABELS))


def frees_order(asked: Asked, part: DerivedPart) -> bool:
    """The question says so; or it names no order, and the solution's is just the one in which it collected them."""
    prose = asked.question.prose
    if not all(RANDOM_NUMBERS.search(s) or frees_labels(s) for s in filter(ANY_ORDER.search, sentences_of(prose))):
        return True
    if _only_cleans_a_table(asked, part):
        return not ORDERING.search(prose)
    if ORDERING.search(prose) or not (results := _results(asked, part)):
        return False
    if SUPERLATIVE.search(prose):  # a function's callers may rely on the best coming first
        return part.part == REST and all(map(_takes_the_best, results))
    return all(_is_collected(each, part.part == REST) for each in results)


def _takes_the_best(node: ast.expr | None) -> bool:
    """It keeps one end of a ranking."""
    text = ast.unparse(node) if node else ""
    return bool(BEST.search(text) or (RANKED.search(text) and CUT.search(text)))


def _results(asked: Asked, part: DerivedPart) -> list[ast.expr | None]:
    if part.part != REST:
        nodes = ast.walk(asked.definitions[part.part][1]) if part.kind == "function" else []
        return [node.value for node in nodes if isinstance(node, ast.Return)]
    single = {name for name, value in decode(part.expected).items() if isinstance(value, int | float | str)}
    several = (
        each for each in _setting(asked) if changed_names(each) & {*asked.variables} - single and not _adds(each)
    )
    return [each.value if isinstance(each, ast.Assign) else None for each in several]


def _is_collected(node: ast.expr | None, filtered: bool) -> bool:
    """`filtered` rows count too. A function's callers may rely on their order."""
    if isinstance(node, ast.Call) and called_name(node) in CONVERTERS:
        plain = not node.keywords or called_name(node) == "reset_index"
        return plain and _is_collected(node.args[0] if node.args else getattr(node.func, "value", None), filtered)
    if filtered and isinstance(node, ast.Subscript):
        return _picks_rows(node) and any(isinstance(each, ast.Compare) for each in ast.walk(node.slice))
    return isinstance(node, ast.SetComp) or (isinstance(node, ast.Call) and called_name(node) in COLLECTORS)


def _setting(asked: Asked) -> list[ast.stmt]:
    return [each for each in asked.question.withheld_statements if changed_names(each) & {*asked.variables}]


def _adds(statement: ast.stmt) -> bool:
    """It sets one column, by its name."""
    match statement:
        case ast.Assign(targets=[ast.Subscript(value=ast.Name(), slice=ast.Constant(value=str()))]):
            return True
    return False


def _only_cleans_a_table(asked: Asked, part: DerivedPart) -> bool:
    """A function that drops some rows and sets some columns."""
    body = getattr(asked.definitions[part.part][1], "body", []) if part.kind == "function" else []
    steps = [each for each in body if not isinstance(getattr(each, "value", None), ast.Constant)]
    kept = (isinstance(each, ast.Assign | ast.Return) and each.value and _picks_rows(each.value) for each in steps)
    text = "\n".join(map(ast.unparse, steps))
    plain = all(_adds(each) or picks for each, picks in zip(steps, kept, strict=True))
    return plain and bool(CLEANING.search(text)) and not RANKED.search(text) and not BEST.search(text)


def frees_columns(asked: Asked, part: DerivedPart) -> bool:
    """The solution only adds columns to a table, picks its rows or sums it up."""
    if part.kind != "variables":
        return _only_cleans_a_table(asked, part) and not COLUMNS.search(asked.question.prose)
    return all(isinstance(each, ast.Assign) and _keeps_every_column(each) for each in _setting(asked))


def _keeps_every_column(statement: ast.Assign) -> bool:
    value = statement.value
    figure = isinstance(value, ast.Call) and called_name(value) in SUMMARIES and "groupby" not in ast.unparse(value)
    return isinstance(statement.targets[0], ast.Subscript) or figure or _picks_rows(value)


def _picks_rows(node: ast.expr) -> bool:
    match node:
        case ast.Name():
            return True
        case ast.Subscript(value=ast.Attribute(value=table, attr="loc") | table, slice=rows):
            return isinstance(rows, ast.Compare | ast.BinOp | ast.UnaryOp | ast.Call) and _picks_rows(table)
        case ast.Call(func=ast.Attribute(value=table, attr=method)) if "axis" not in ast.unparse(node):
            return method in ROW_PICKERS and _picks_rows(table)
    return False
