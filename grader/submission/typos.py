"""A submission with one typo mended: a syntax error, a misspelt name or a forgotten import."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from grader.core.observations import Place
from grader.observer.syntax import bound_names
from grader.submission.punctuation import readable_forms
from grader.submission.reader import Submission, Unit, joined, with_cells_rejoined

ALIKE = 0.65  # loose, since a guess counts only if the code then gives right answers
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    "xgb": "import xgboost as xgb",
    **{name: f"import {name}" for name in ("numpy", "math", "random", "copy", "itertools", "functools", "collections")},
}


def names_meant(submission: Submission, name: str) -> list[str]:
    """For a name that is not defined. It stands for itself where only its import is lacking."""
    statements = [each for unit in submission.units for each in unit.statements]
    if any(name in bound_names(each) for each in statements):  # its cell failed, or comes too late
        return []
    if name in IMPORTS:
        return [name]
    nodes = [node for each in statements for node in ast.walk(each)]
    own = {getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None) for node in nodes}
    known = sorted(set(dir(builtins)).union(filter(None, own), *map(bound_names, statements)) - {name})
    return [each for each in known if each.lower() == name.lower()][:1] or get_close_matches(name, known, cutoff=ALIKE)


def respelt(submission: Submission, place: Place, name: str, meant: str) -> Submission:
    """Throughout the cell or file, unless the name is also set there and so right in some places."""
    if meant == name:
        return replace(submission, units=[Unit("<import>", 1, IMPORTS[name]), *submission.units])
    word, text = re.compile(rf"\b{re.escape(name)}\b"), submission.texts.get(place.origin, "")
    set_too = re.search(rf"{word.pattern}(?:[\w, ]*(?:=[^=]| in ))|def .*{word.pattern}", text)

    def edit(source: str, first_line: int) -> str:
        lines = enumerate(source.split("\n"), first_line)
        return "\n".join(word.sub(meant, line) if at == place.line or not set_too else line for at, line in lines)

    return _edited(submission, place.origin, edit)


def _edited(submission: Submission, origin: str, edit: Callable[[str, int], str]) -> Submission:
    if origin in submission.files:
        return _with_helper(submission, origin, edit(submission.texts[origin], 1))
    units = submission.units
    own = [
        replace(each, source=edit(each.source, each.first_line)) if each.origin == origin else each for each in units
    ]
    return replace(submission, units=own)


def _with_helper(submission: Submission, name: str, text: str) -> Submission:
    return replace(submission, files={**submission.files, name: text.encode()}, texts={**submission.texts, name: text})


def readable(submission: Submission, place: Place) -> Iterator[Submission]:
    """Each form in which Python can read the statement that has a syntax error here."""
    origin, units = place.origin, submission.units
    if origin in submission.files:
        yield from (_with_helper(submission, origin, text) for text in readable_forms(submission.texts[origin]))
    seen = set()
    for at in [at for at, each in enumerate(units) if each.origin == origin and each.first_line <= place.line][-1:]:
        # A line that has lost its indentation was cut off from its block.
        for start, end in (at, at + 1), (max(at - 1, 0), at + 1), (at, at + 2):
            if any(each.origin != origin for each in units[start:end]):
                continue
            whole = joined(units[start:end])
            for text in readable_forms(whole.source):
                if (changed := frozenset(text.split("\n")) - frozenset(whole.source.split("\n"))) not in seen:
                    seen.add(changed)
                    edited = [*units[:start], replace(whole, source=text), *units[end:]]
                    yield replace(submission, units=with_cells_rejoined(edited))


def changed_lines(submission: Submission, mended: Submission) -> dict[Place, str]:
    before = _lines_of(submission)
    return {place: line.strip() for place, line in _lines_of(mended).items() if before.get(place, line) != line}


def _lines_of(submission: Submission) -> dict[Place, str]:
    helpers = [Unit(name, 1, submission.texts.get(name, "")) for name in submission.files]
    return {
        Place(unit.origin, at): line
        for unit in [*submission.units, *helpers]
        for at, line in enumerate(unit.source.split("\n"), unit.first_line)
    }
