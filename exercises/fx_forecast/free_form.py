"""Finds the lags in code that ignores the template."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from grader.finders import Claim, Role, Work, in_turns
from grader.reading import Mismatch, same

from .features import LAGS, lag_columns

TABLE = r"df|data.*|table|frame|x|tabl.*|serie.*|rates|var.*"
COUNT = r"n|k|p|.*(lags?|rezagos?|ritard.*|retard.*)"
CALLS_TRIED = 120


def layouts(table: pd.DataFrame, n_lags: int) -> Iterator[list[Role]]:
    rows = [
        Role("table", table, TABLE),
        Role("columns", list(table), "col.*|names|series|features", optional=True, if_required=True),
    ]
    yield [*rows, Role("n_lags", n_lags, COUNT)]
    yield [*rows, Role("lags", list(range(1, n_lags + 1)), COUNT)]


def find_lags(work: Work) -> Iterator[Claim]:
    """Code that makes just the lesson's lags, as top-level statements do."""
    task = work.key.tasks[work.task]
    cases = [(case, probe.args) for case, probe in enumerate(work.key.probes[work.task]) if probe.args[1] == len(LAGS)]
    case, (table, n_lags) = cases[-1]

    def is_right(output: Any) -> bool:
        try:
            return same(lag_columns(output, table, n_lags), work.key.expected(task, (), case))
        except Mismatch:
            return False

    calls = in_turns(work.castings(piece, [[Role("table", table, TABLE)]], [], 0)[:2] for piece in work.with_slices)
    for casting, run in work.attempts(islice(calls, CALLS_TRIED)):
        if any(isinstance(output, pd.DataFrame) and is_right(output) for output in run.outputs.values()):
            yield Claim(casting.piece.name, casting.piece.place)
