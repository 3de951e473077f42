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
    """Code that makes just the lesson's lags, as top-level statements do, or that takes one series at a time."""
    for case, (table, n_lags) in enumerate(probe.args for probe in work.key.probes[work.task] if not probe.secret):
        if n_lags == len(LAGS):
            yield from _making(work, case, [Role("table", table, TABLE)])
        elif table.shape[1] == 1:
            yield from _making(work, case, [Role("series", table.squeeze(), TABLE), Role("n_lags", n_lags, COUNT)])


def _making(work: Work, case: int, roles: list[Role]) -> Iterator[Claim]:
    task, args = work.key.tasks[work.task], work.key.probes[work.task][case].args

    def is_right(output: Any) -> bool:
        try:
            return isinstance(output, pd.DataFrame) and same(
                lag_columns(output, *args), work.key.expected(task, (), case)
            )
        except Mismatch:
            return False

    calls = in_turns(work.castings(piece, [roles], [], 0)[:2] for piece in work.with_slices)
    for casting, run in work.attempts(islice(calls, CALLS_TRIED)):
        if any(map(is_right, run.outputs.values())):
            yield Claim(casting.piece.name, casting.piece.place)
