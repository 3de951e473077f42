"""The values of the notebook's run that may be a task's variables under other names."""

import heapq
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

from grader.binding.program import is_data
from grader.binding.roles import likeness
from grader.binding.work import Work
from grader.core.compare import kind_of, same
from grader.core.observations import Place
from grader.core.traces import Recorded
from grader.exercise.task import Task
from grader.observer.values import Estimator, Opaque

MIXES_TRIED = 150
NAMED_COLUMNS = 4
FEW = 6  # numbers, which may as well be kept apart as together
MIXES_WEIGHED = 5000


class OwnValue(NamedTuple):
    path: str  # the expression that reads it
    value: Any
    recorded: Recorded


def outline_of(value: Any) -> list[Any]:
    """What kind of value it is, and then its sizes. A kit may hold this."""
    if isinstance(value, Estimator) or hasattr(type(value), "get_params"):
        return ["estimator"]
    if isinstance(value, Opaque | str) or value is None:
        return [kind_of(value)]
    try:
        shape = [len(value)] if isinstance(value, dict) else [size for size in np.shape(value) if size != 1]
    except ValueError:
        shape = [len(value)]
    return [("number", "vector", "table")[min(len(shape), 2)], *shape]


def _distance(own: list[Any], wanted: list[Any]) -> float:
    return sum(abs(np.log((one + 1) / (other + 1))) for one, other in zip(own[1:], wanted[1:], strict=False))


def mixes(work: Work, task: Task, want: Any) -> Iterator[dict[str, OwnValue]]:
    """One candidate for each of the task's names, the likeliest mixes first. `want` is the right answer."""
    outlines = (work.clues or {}).get("outlines", {})
    values = [OwnValue(path, value, each) for each in work.recorded for path, value in each.parts.items()]
    values += [part for each in values for part in _named_columns(each, work.program.words)]
    values = list(_without_twins(values))
    if any(outline == ["number"] for outline in outlines.values()):
        values += [entry for each in values for entry in _entries(each)]
    values += [
        each for name in task.names if isinstance(want, dict) for each in _gathered(values, want.get(name), task)
    ]
    ranked = []
    for name in task.names:
        wanted, costs = outlines.get(name), []
        for at, each in enumerate(values):
            own = outline_of(each.value)
            if not wanted or own[0] == wanted[0]:
                equal = isinstance(want, dict) and name in want and same(each.value, want[name], task.rtol, task.atol)
                far = 10 * _distance(own, wanted) if wanted else 0
                costs.append((far - 3 * likeness(each.path, name) - 20 * equal + (each.path != each.recorded.name), at))
        ranked.append(sorted(costs))
    found = ({name: values[at] for name, at in zip(task.names, mix, strict=True)} for mix in _cheapest(ranked))
    return islice((mix for mix in islice(found, MIXES_WEIGHED) if _coherent(mix, outlines)), MIXES_TRIED)


def _without_twins(values: list[OwnValue]) -> Iterator[OwnValue]:
    """One statement may leave one array under several names, and several may leave a table's column as it was."""
    seen: dict[tuple[Place | str, str], list[Any]] = {}
    for each in values:
        source = each.recorded.place if each.path in each.recorded.parts else each.path
        alike = seen.setdefault((source, kind_of(each.value)), [])
        if not (hasattr(each.value, "dtype") and any(np.array_equal(each.value, other) for other in alike)):
            alike.append(each.value)
            yield each


def _named_columns(table: OwnValue, words: set[str]) -> Iterator[OwnValue]:
    """A table may hold two answers: a column that the code picks by name, and all the others."""
    if hasattr(table.value, "columns") and table.value.columns.is_unique:
        named = [name for name in table.value if name in words]
        for name in named[: 3 * NAMED_COLUMNS]:
            yield table._replace(path=f"{table.path}[{name!r}]", value=table.value[name])
        for name in named[:NAMED_COLUMNS]:
            yield table._replace(path=f"{table.path}.drop(columns={name!r})", value=table.value.drop(columns=name))


def _entries(few: OwnValue) -> Iterator[OwnValue]:
    """The numbers of a short list, or of a small table of results."""
    if hasattr(few.value, "columns") and few.value.size <= FEW:
        for (row, column), number in np.ndenumerate(few.value.to_numpy()):
            yield few._replace(path=f"{few.path}[{few.value.columns[column]!r}].iloc[{row}]", value=number)
    elif is_data(few.value) and len(getattr(few.value, "shape", "1")) == 1 and len(few.value) <= FEW:
        for at, number in enumerate(few.value):
            if (path := f"{few.path}[{at}]") not in few.recorded.parts:
                yield few._replace(path=path, value=number)


def _gathered(values: list[OwnValue], want: Any, task: Task) -> Iterator[OwnValue]:
    """The right answer, where its few numbers have a name each, or where a dict's values stand without their keys."""

    def holding(wanted: Any) -> OwnValue | None:
        return next((each for each in values if same(each.value, wanted, task.rtol, task.atol)), None)

    if isinstance(want, dict) and len(want) > 2 and (own := holding(list(want.values()))):
        yield own._replace(value=dict(zip(want, np.ravel(own.value), strict=False)))
    elif isinstance(want, np.ndarray) and want.ndim == 1 and 1 < len(set(want)) == len(want) <= FEW:
        parts = list(filter(None, map(holding, want)))
        if len(parts) == len(want):
            path = f"[{', '.join(each.path for each in parts)}]"
            yield OwnValue(path, np.ravel([each.value for each in parts]), parts[-1].recorded)


def _cheapest(ranked: list[list[tuple[float, int]]]) -> Iterator[list[int]]:
    """One item of each list, in order of their total cost."""
    start = (0,) * len(ranked)
    heap, seen = [(0.0, start)] if all(ranked) else [], {start}
    while heap:
        _, ranks = heapq.heappop(heap)
        yield [each[rank][1] for each, rank in zip(ranked, ranks, strict=True)]
        for at in range(len(ranks)):
            step = (*ranks[:at], ranks[at] + 1, *ranks[at + 1 :])
            if step not in seen and step[at] < len(ranked[at]):
                seen.add(step)
                heapq.heappush(heap, (sum(each[rank][0] for each, rank in zip(ranked, step, strict=True)), step))


def _coherent(mix: dict[str, OwnValue], outlines: dict[str, list[Any]]) -> bool:
    """No value serves twice, one at least has another name, and what has as many rows in the solution has here."""
    for one, other in combinations(mix, 2):
        paired = outlines and outlines[one][1:2] == outlines[other][1:2]
        if mix[one] is mix[other] or paired and outline_of(mix[one].value)[1:2] != outline_of(mix[other].value)[1:2]:
            return False
    # The task's own names in another order are a mistake, not another form.
    return not {each.path for each in mix.values()} <= mix.keys()
