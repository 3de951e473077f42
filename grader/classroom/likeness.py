"""Finds submissions whose code is alike, beyond the starter and whatever the names. A hint for a person, never a mark.

Code is cut into overlapping runs of syntax. A run counts only if the starter lacks it and few in the class have it.
"""

import ast
import builtins
import math
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path, PurePosixPath

import numpy as np

from grader.classroom.attempts import Attempts
from grader.classroom.files import on_disk
from grader.core.model import Result
from grader.core.settings import Limits
from grader.submission.magics import as_python
from grader.submission.reader import Unreadable, read_submission
from grader.submission.units import UNPARSABLE

RUN = 16  # syntax nodes: about a line and a half
FEWEST_RUNS = 150  # with less code of their own, two right answers are alike by chance
FLAGGED_FROM = 0.5
MISTAKE_WEIGHT = 0.15
MOST_SHARERS = 20
MOST_HELPERS = 20
UNTELLING = (ast.expr_context, ast.Import, ast.ImportFrom, ast.Pass)
BUILT_IN = set(dir(builtins))

Code = Mapping[str, str]  # the text of each cell, module or helper
Runs = dict[int, list[tuple[str, int, int]]]  # by its hash, where each run stands: the text, and two lines
Symbol = tuple[str, bool, int]  # a node's label, whether that is a name of the student's choosing, and its line


@dataclass
class Likeness:
    students: tuple[str, str]
    share: float  # of the smaller submission's own code
    mistakes: list[tuple[str, str]]  # the task and code of each rare mistake that both made
    runs: set[int] = field(default_factory=set)  # those that are shared

    @property
    def score(self) -> float:
        """Mistakes multiply the share, so that they alone flag nobody."""
        return self.share * (1 + MISTAKE_WEIGHT * min(len(self.mistakes), 3))


def read_code(attempts: Attempts, student: str, submission: str, file: str) -> dict[str, str]:
    """The code of the answer and of its helper modules; none of a file that cannot be read."""
    code = {}
    with tempfile.TemporaryDirectory() as folder, suppress(Unreadable):
        path = Path(folder, on_disk("work" + "".join(PurePosixPath(file).suffixes[-2:])))
        path.write_bytes(attempts.read(student, submission, file) or b"")
        code = dict(read_submission(path, Limits()).texts)
    helpers = [name for name in attempts.names(student, submission) if name.endswith(".py") and name != file]
    for name in helpers[:MOST_HELPERS] if code else []:
        code[name] = (attempts.read(student, submission, name) or b"").decode("utf-8-sig", "replace")
    return code


def compare_class(
    code: Iterable[tuple[str, Code]],
    results: Mapping[str, Result],
    starter: Iterable[str] = (),
    flagged_from: float = FLAGGED_FROM,
) -> list[Likeness]:
    """The pairs worth a look, the most alike first. Only those who share a rare run are compared."""
    given = {run for text in starter for run in _runs({"": text})}
    texts = dict(code)
    few = min(MOST_SHARERS, max(4, math.ceil(len(texts) / 10)))
    # As arrays, since a large class has millions of runs.
    own = {student: np.fromiter(_runs(text).keys() - given, np.int64) for student, text in texts.items()}
    distinct, counts = np.unique(np.concatenate([np.zeros(0, np.int64), *own.values()]), return_counts=True)
    sizes, holders = {}, defaultdict(list)
    for student, hashes in own.items():
        held_by = counts[np.searchsorted(distinct, hashes)]
        sizes[student] = int((held_by <= few).sum())
        for run in hashes[(held_by > 1) & (held_by <= few)].tolist():
            holders[run].append(student)
    shared = Counter(pair for students in holders.values() for pair in combinations(students, 2))
    mistakes, found = _rare_mistakes(results, few), []
    for (one, other), count in shared.items():
        share = count / max(FEWEST_RUNS, min(sizes[one], sizes[other]))
        pair = Likeness((one, other), share, sorted(mistakes[one] & mistakes[other]))
        if pair.score >= flagged_from:
            pair.runs = {run for run in np.intersect1d(own[one], own[other]).tolist() if run in holders}
            found.append(pair)
    return sorted(found, key=lambda pair: (-pair.score, pair.students))


def alike_lines(code: Code, runs: Collection[int]) -> set[tuple[str, int]]:
    """The lines of each text that these runs cover."""
    places = [place for run, found in _runs(code).items() if run in runs for place in found]
    return {(text, line) for text, first, last in places for line in range(first, last + 1)}


def _rare_mistakes(results: Mapping[str, Result], few: int) -> dict[str, set[tuple[str, str]]]:
    made = {
        student: {
            (task.id, finding.code)
            for task in result.with_status("failed", "error")
            for finding in task.findings
            if finding.cause and not task.root
        }
        for student, result in results.items()
    }
    counts = Counter(mistake for own in made.values() for mistake in own)
    return defaultdict(set, {student: {one for one in own if counts[one] <= few} for student, own in made.items()})


def _runs(code: Code) -> Runs:
    runs: Runs = defaultdict(list)
    for origin, text in code.items():
        for symbols in _blocks(text):
            for start in range(len(symbols) - RUN + 1):
                window = symbols[start : start + RUN]
                # A name stands for the place of its first use in the run, which no renaming changes.
                seen: dict[str, int] = {}
                run = hash(tuple(seen.setdefault(label, len(seen)) if own else label for label, own, _ in window))
                lines = window[0][2], window[-1][2]
                runs[run].append((origin, min(lines), max(lines)))
    return runs


def _blocks(text: str) -> Iterator[list[Symbol]]:
    """Each function or class on its own, so that their order does not matter, and then the other statements."""
    for source in text, as_python(text):
        with suppress(*UNPARSABLE), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements, loose = ast.parse(source).body, []
            for statement in statements:
                symbols = list(_symbols(statement, statement.lineno))
                if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    yield symbols
                else:
                    loose += symbols
            yield loose
            return


def _symbols(node: ast.AST, line: int) -> Iterator[Symbol]:
    """Without what is easily changed: comments, docstrings, imports, printing and the words of strings."""
    if isinstance(node, UNTELLING) or (isinstance(node, ast.Expr) and _is_talk(node.value)):
        return
    line = getattr(node, "lineno", line)
    if isinstance(node, ast.Name):
        yield node.id, node.id not in BUILT_IN, line
    elif isinstance(node, ast.arg):
        yield node.arg, True, line
    elif isinstance(node, ast.Constant):
        yield "text" if isinstance(node.value, str) else repr(node.value), False, line
    elif isinstance(node, ast.Attribute):
        yield f".{node.attr}", isinstance(node.value, ast.Name) and node.value.id == "self", line
        yield from _symbols(node.value, line)
    else:
        yield type(node).__name__, False, line
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "returns", None):
                yield from _symbols(child, line)


def _is_talk(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant) or isinstance(value, ast.Call) and getattr(value.func, "id", "") == "print"
