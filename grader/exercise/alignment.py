"""Puts an answer and the solution's in one form, where no author wrote a view: tables, objects, gaps and signs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, compare, is_table, numbers, same
from grader.exercise.calendar_labels import with_dates_as_in, with_labels_of
from grader.exercise.estimators import compared_parts
from grader.exercise.task import Task
from grader.observer.values import Estimator

MOST_REARRANGED = 500
LARGE = 10_000
MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00")  # a time stamp that only gives a day


def aligned(got: Any, want: Any, task: Task, path: tuple[Any, ...] = ()) -> tuple[Any, Any]:
    got = _laid_out_like(got, want) if task.free_layout else got
    if isinstance(want, str) and isinstance(got, str) and (day := MIDNIGHT.fullmatch(want)) and got == day[1]:
        return want, want
    if isinstance(want, Estimator):
        got, want = compared_parts(got, want, task.attributes)
    elif is_table(want):
        got = with_labels_of(got, want) if task.free_calendar and is_table(got) else got
        if task.keeps_index and (is_table(got) or isinstance(got, np.ndarray)) and got.shape[:1] == want.shape[:1]:
            index = [*getattr(got, "index", range(len(got)))]
            if {*index} != {*want.index}:
                raise Mismatch("index-differs", credit=0.5, got=index, want=[*want.index], path=path)
        if task.free_columns and is_table(got, "DataFrame") and {*getattr(want, "columns", [None])} <= {*got.columns}:
            got = with_dates_as_in(got[list(want.columns)], want)
        if task.free_order and (paired := _rows_paired(got, want)):
            (got, want), task = paired, replace(task, free_order=False)
        got, want = _tables(got, want, task.sorted_rows)
    if isinstance(want, Mapping):
        got = dict(got.items()) if is_table(got, "Series") else got
        if not isinstance(got, Mapping):
            return got, want
        pairs = {key: aligned(got[key], want[key], task, (*path, key)) for key in want if key in got}
        return {**got, **{k: p[0] for k, p in pairs.items()}}, {**want, **{k: p[1] for k, p in pairs.items()}}
    if task.free_order and _rearranged(got, want, task):
        return want, want
    if _holds_complex(want):
        with suppress(TypeError, ValueError):
            got, want = (np.stack([each.real, each.imag], -1) for each in (np.asarray(got, complex), np.asarray(want)))
    try:
        right = numbers(want)
    except Mismatch:
        if isinstance(want, list) and (isinstance(got, np.ndarray) or is_table(got)):
            got = np.asarray(got).tolist()
        if isinstance(want, list) and isinstance(got, list) and len(got) == len(want):
            items = [aligned(one, want[at], task, (*path, at)) for at, one in enumerate(got)]
            return [item[0] for item in items], [item[1] for item in items]
        return got, want
    try:
        own = numbers(got)
    except Mismatch:
        return got, want
    if own.shape != right.shape:
        return got, want
    if task.free_labels and _relabelled(own, right):
        return right, right
    whole = (right == right.round()).all() and LARGE < np.abs(right).max(initial=0) < 2**53
    if whole and not np.allclose(own, right, rtol=1e-9, atol=1e-7):  # a tolerance would let a large count be off by one
        raise Mismatch(got=own.tolist(), want=right.tolist(), path=path)
    # Where the right answer has a gap, as a moving average has at its start, the same gap is right.
    gaps = ~np.isfinite(right) & ((own == right) | (np.isnan(own) & np.isnan(right)))
    filled, right_filled = np.where(gaps, 0.0, own), np.where(gaps, 0.0, right)
    filled = _signed_like(filled, right_filled, task) if task.free_signs else filled
    if np.isnan(right).any() and not same(filled, right_filled, task.rtol, task.atol):
        elsewhere = own.ndim and (np.isnan(own) != np.isnan(right)).any()
        raise Mismatch("gaps-differ" if elsewhere else "wrong-values", cause=False, got=own, want=right, path=path)
    return filled, right_filled


def agree(got: Any, want: Any, task: Task) -> bool:
    try:
        compare(*aligned(got, want, task), task.rtol, task.atol)
    except Mismatch:
        return False
    return True


def _rearranged(got: Any, want: Any, task: Task) -> bool:
    """The same items, in some order."""
    if not all(isinstance(each, list) or getattr(each, "ndim", 0) for each in (got, want)) or len(got) != len(want):
        return False
    left, exact = list(got), replace(task, free_order=False)
    for item in want if len(want) <= MOST_REARRANGED else []:
        if (at := next((at for at, own in enumerate(left) if agree(own, item, exact)), None)) is None:
            return False
        del left[at]
    return not left


def _laid_out_like(got: Any, want: Any) -> Any:
    """A dict for a list; a table with its labels in columns, or the other way round."""
    if isinstance(got, Mapping) and isinstance(want, list | np.ndarray):
        return [*got.values()]
    if not (is_table(got, "DataFrame") and is_table(want)):
        return got
    columns = {*getattr(want, "columns", got.columns[-1:])}
    labels = [name for name in got.columns if name not in columns]
    with suppress(TypeError, ValueError):  # columns of lists, or of several levels, are no labels
        if labels and {*(labelled := got.set_index(labels)).index} == {*want.index} and len(got) == len(want):
            return labelled.iloc[:, 0] if is_table(want, "Series") else labelled
    turned = {*got.index} == columns != {*got.columns} == {*want.index}
    return got.T if turned else got


def _rows_paired(got: Any, want: Any) -> tuple[Any, Any] | None:
    """Both tables with their rows in one order, since each row must stay whole."""
    if not is_table(got) or len(got) != len(want):
        return None
    counted = is_table(want, "Series") and [*want.index] != [*range(len(want))]  # such as by a class's number
    if (counted or want.index.inferred_type != "integer") and got.index.is_unique and {*got.index} == {*want.index}:
        return got.loc[want.index], want
    if not (is_table(got, "DataFrame") and {*got.columns} == {*getattr(want, "columns", ())}):
        return None

    def in_order(table: Any) -> Any:
        rows = table[[*want.columns]].itertuples(index=False)
        keys = [[f"{cell:.6g}" if isinstance(cell, int | float) else str(cell) for cell in row] for row in rows]
        return table.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)

    return in_order(got), in_order(want)


def _relabelled(own: np.ndarray, right: np.ndarray) -> bool:
    """The same labels, and the same rows together."""
    if right.ndim != 1 or (right % 1).any():
        return False
    labels = {*right.tolist()}
    return labels == {*own.tolist()} and len({*zip(own.tolist(), right.tolist(), strict=True)}) == len(labels)


def _holds_complex(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(each, np.ndarray) and each.dtype.kind == "c" for each in items)


def _tables(got: Any, want: Any, sorted_rows: bool) -> tuple[Any, Any]:
    labelled = want.index.is_unique and want.index.inferred_type == "string"
    if is_table(want, "Series") and isinstance(got, Mapping):
        return got, dict(want.items())
    if is_table(got) and got.index.is_unique and set(got.index) == set(want.index):
        if not sorted_rows and want.index.is_monotonic_increasing and list(want.index) != list(range(len(want))):
            got = got.loc[want.index]
        if labelled and list(got.index) != list(want.index):
            return list(got.index), list(want.index)
    elif labelled and is_table(got) and got.index.inferred_type == "string":
        return list(got.index), list(want.index)
    if is_table(got, "DataFrame") and is_table(want, "DataFrame") and set(got.columns) & set(want.columns):
        return tuple({name: _cells(column) for name, column in side.items()} for side in (got, want))  # type: ignore[return-value]
    return _cells(got) if is_table(got) else got, _cells(want)


def _cells(table: Any) -> Any:
    values = table.to_numpy()
    if values.dtype.kind == "M":
        return values.astype("M8[s]").astype(str).tolist()
    return (
        values if values.dtype.kind in "biuf" else table.astype(object).where(table.notna(), None).to_numpy().tolist()
    )


def _signed_like(own: np.ndarray, right: np.ndarray, task: Task) -> np.ndarray:
    """An eigenvector may point either way: each column, or else each row, is turned to agree."""
    for axis in (0, -1)[: own.ndim]:
        turned = own * np.where((own * right).sum(axis=axis, keepdims=True) < 0, -1, 1)
        if same(turned, right, task.rtol, task.atol):
            return turned
    return own
