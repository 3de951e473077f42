"""Arguments at the edge of what a function takes. Most are tried only where the question speaks of that edge."""

from collections.abc import Container, Iterator
from itertools import islice

import numpy as np

from grader.core.compare import is_table
from grader.exercise.derived.fresh import TINY
from grader.exercise.derived.shapes import Arguments, arrays_in, is_numbers, labels_in, shape_of
from grader.observer.invoke import TAG

LARGE, SMALL = 900, 0.005
SCALES, MEANS = (2.5, 0.4, 1.7, 0.7), (3.0, -1.5, 0.8)
LONG_SEQUENCE = 1500
SHIFTS = -0.3, 0.2, 0.35  # of a grid's step
CROWDING = 0.3, 0.12  # what is left of the distances between rows


def _floats(arguments: Arguments) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in arguments.items():
        if (isinstance(value, np.ndarray) or is_numbers(value)) and np.asarray(value).dtype.kind == "f":
            yield name, np.array(value)


def _with(arguments: Arguments, name: str, array: np.ndarray) -> Arguments:
    return {**arguments, name: array.tolist() if isinstance(arguments[name], list) else array}


def degenerate(arguments: Arguments, may_be_empty: Container[str]) -> Iterator[Arguments]:
    """One argument empty, all zeros, with a constant column, or lacking a class."""
    for name, array in _floats(arguments):
        yield _with(arguments, name, np.zeros_like(array))
        if array.ndim == 2 and array.size:
            yield _with(arguments, name, np.column_stack([np.ones(len(array)), array[:, 1:]]))
            yield _with(arguments, name, np.vstack([array[:-1], array[-1:] + 1000]))  # nothing is near that row
    for name, value in arguments.items():
        if name in may_be_empty and isinstance(value, list | dict | str):
            yield {**arguments, name: type(value)()}
    yield from islice(lacking_a_class(arguments), 2 * len(arguments))


def zeroed(arguments: Arguments) -> Iterator[Arguments]:
    return ({**arguments, name: 0.0} for name, value in arguments.items() if type(value) is float and value)


def unrounded(arguments: Arguments) -> Iterator[Arguments]:
    """An object that was made from a 0 or a 1, which hide every term and factor that they enter."""
    for name, value in arguments.items():
        if isinstance(value, dict) and value.get(TAG) == "made":
            for step, given in value["calls"].items():
                moved = {key: item + 2 if type(item) is int and item in (0, 1) else item for key, item in given.items()}
                if any(moved[key] is not given[key] for key in given):
                    yield {**arguments, name: {**value, "calls": {**value["calls"], step: moved}}}


def lacking_a_class(arguments: Arguments) -> Iterator[Arguments]:
    """The last class, and then each of the others, has no row."""
    for name, value in arguments.items():
        if labels_in(value) is not None and isinstance(value, np.ndarray | list) and np.ndim(value) == 1:
            array = np.array(value)
            kinds = np.unique(array)
            for gone, heir in zip(kinds[::-1], np.roll(kinds[::-1], 1), strict=True):
                yield _with(arguments, name, np.where(array == gone, heir, array))


def with_a_lone_row(arguments: Arguments) -> Iterator[Arguments]:
    """The last class keeps only one of its rows."""
    for name, value in arguments.items():
        if labels_in(value) is not None and isinstance(value, np.ndarray | list) and np.ndim(value) == 1:
            array = np.array(value)
            first, last = np.unique(array)[[0, -1]]
            array[np.flatnonzero(array == last)[1:]] = first
            yield _with(arguments, name, array)


def with_a_flag_turned(arguments: Arguments) -> Iterator[Arguments]:
    """One that stands in a record, such as the end of an episode."""
    for name, value in arguments.items():
        items = value["items"] if isinstance(value, dict) and value.get(TAG) == "tuple" else []
        for at in (at for at, item in enumerate(items) if type(item) is bool):
            yield {**arguments, name: {**value, "items": [*items[:at], not items[at], *items[at + 1 :]]}}


def reindexed(arguments: Arguments) -> Iterator[Arguments]:
    """Tables whose rows are not numbered from 0 on, alike in all of them."""
    plain = {name: each for name, each in arguments.items() if is_table(each) and [*each.index] == [*range(len(each))]}
    if plain:
        yield {**arguments, **{name: each.set_axis(3 * each.index[::-1] + 2) for name, each in plain.items()}}


def lengthened(arguments: Arguments) -> Iterator[Arguments]:
    """A sequence of symbols so long that the product of their probabilities vanishes."""
    for name, value in arguments.items():
        if len(shape_of(value)) == 1 and is_numbers(value := np.asarray(value).tolist()) and type(value[0]) is int:
            yield _with(arguments, name, np.resize(value, LONG_SEQUENCE))


def with_an_empty_item(arguments: Arguments, names: Container[str]) -> Iterator[Arguments]:
    """A list of texts or of lists of words, of which one is empty."""
    for name, value in arguments.items():
        several = name in names and isinstance(value, list) and len(value) > 1 and not is_numbers(value)
        if several and isinstance(value[0], list | str):
            yield {**arguments, name: [value[0], type(value[0])(), *value[2:]]}


def of_integers(arguments: Arguments, names: Container[str]) -> Iterator[Arguments]:
    for name, array in _floats(arguments):
        if name in names and np.isfinite(array).all():
            yield _with(arguments, name, (array * (1 if array.std() > 2 else 5)).round().astype(int))


def relabelled(arguments: Arguments) -> Iterator[Arguments]:
    """The classes in the opposite order, and then mixed among the rows: real ones may be told apart by any rule."""
    for name, value in arguments.items():
        is_cast = isinstance(value, dict) and value.get(TAG) == "cast"
        labels = value["value"] if is_cast else value
        beside_rows = any(
            len(shape_of(each)) == 2 and shape_of(each)[:1] == shape_of(labels) for each in arguments.values()
        )
        if beside_rows and isinstance(labels, np.ndarray | list) and labels_in(labels) is not None:
            kinds, classes = np.unique(labels, return_inverse=True)
            for other in kinds[::-1][classes], kinds[np.random.default_rng(len(classes)).permutation(classes)]:
                other = other.tolist() if isinstance(labels, list) else other
                yield {**arguments, name: {**value, "value": other} if is_cast else other}


def of_one_sign(arguments: Arguments) -> Iterator[Arguments]:
    """Numbers of both signs, moved so that all are well below 0, or well above."""
    for name, array in _floats(arguments):
        if _has_both_signs(array):
            for side in -1, 1:
                yield _with(arguments, name, (array + side * np.ceil(3 * np.abs(array).max())).round(9))


def mirrored(arguments: Arguments) -> Iterator[Arguments]:
    """Numbers of both signs, with each sign turned. The data may happen to lean one way."""
    return (_with(arguments, name, -array) for name, array in _floats(arguments) if _has_both_signs(array))


def blurred(arguments: Arguments) -> Iterator[Arguments]:
    """Samples moved to nearly the same mean. Where they lie far apart, a tail's probability is too small to show."""
    for name, value in arguments.items():
        samples = dict(enumerate(value)) if isinstance(value, list) else value
        if isinstance(samples, dict) and 1 < len(arrays := dict(_floats(samples))) == len(samples):
            middle = np.mean([each.mean() for each in arrays.values()])
            for key, each in arrays.items():
                samples = _with(samples, key, (each + 0.9 * (middle - each.mean())).round(4))
            yield {**arguments, name: samples if isinstance(value, dict) else [*samples.values()]}


def _grids(arguments: Arguments, names: Container[str]) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in arguments.items():
        if name in names and len(shape_of(value)) == 1 and is_numbers(np.asarray(value).tolist()):
            steps = np.diff(value)
            if len(steps) > 1 and steps[0] and np.allclose(steps, steps[0]):
                yield name, np.array(value)


def widened(arguments: Arguments, names: Container[str]) -> Iterator[Arguments]:
    """Steps of 1 hide every division by a step."""
    of_ones = ((name, grid) for name, grid in _grids(arguments, names) if grid[1] - grid[0] == 1)
    return (_with(arguments, name, 3 * grid - 2 * grid[0]) for name, grid in of_ones)


def respaced(arguments: Arguments, names: Container[str]) -> Iterator[Arguments]:
    """An even grid, with its inner points moved."""
    for name, grid in _grids(arguments, names):
        shifts = np.r_[0, np.resize(SHIFTS, len(grid) - 2), 0] * (grid[1] - grid[0])
        yield _with(arguments, name, (grid + shifts).round(9))


def with_other_rows(arguments: Arguments, earlier: list[Arguments]) -> Iterator[Arguments]:
    """Only some of the rows, where a method is given the very data that an earlier one was."""
    before = [array for call in earlier for array in _data(call)]
    for array in _data(arguments):
        if array.ndim and len(array) > 5 and any(np.array_equal(array, each, equal_nan=True) for each in before):
            along = {name: value for name, value in arguments.items() if shape_of(value)[:1] == (len(array),)}
            rows = slice(1, len(array) // 2 + 1)
            yield {**arguments, **{name: getattr(value, "iloc", value)[rows] for name, value in along.items()}}
            return


def _data(arguments: Arguments) -> list[np.ndarray]:
    """Its arrays of floats, and such columns of its tables."""
    columns = (column for value in arguments.values() if is_table(value) for _, column in arrays_in(value))
    return [*dict(_floats(arguments)).values(), *(each for each in columns if each.dtype.kind == "f")]


def unstandardised(arguments: Arguments, moved: bool, stretched: bool) -> Iterator[Arguments]:
    """Each column with a mean of its own, or a scale."""
    for name, array in _floats(arguments):
        if (moved or stretched) and array.ndim in (1, 2) and _has_both_signs(array):
            scales, means = (np.resize(each, array.shape[1:]) for each in (SCALES, MEANS))
            yield _with(arguments, name, (array * scales**stretched + means * moved).round(6))


def _has_both_signs(array: np.ndarray) -> bool:
    return bool(array.size > 1 and array.min() < 0 < array.max())


def enlarged(arguments: Arguments, factors: set[str], guards: bool) -> Iterator[Arguments]:
    """A small coefficient, or a guarding epsilon, so large that its place in the formula shows."""
    for name, value in arguments.items():
        if type(value) is float and 0 < value < SMALL and (name in factors or guards and value <= TINY):
            yield {**arguments, name: 0.37}


def negated(arguments: Arguments, names: list[str]) -> Iterator[Arguments]:
    return (_with(arguments, name, -np.abs(a)) for name, a in _floats(arguments) if name in names and a.size > 1)


def grown(arguments: Arguments, rng: np.random.Generator) -> Arguments:
    """Each array of a single number with three along every axis. No question means so little as that."""
    for name, array in _floats(arguments):
        arguments = _with(arguments, name, (array * rng.uniform(0.4, 1, (3,) * array.ndim)).round(3))
    return arguments


def are_single_numbers(calls: list[Arguments]) -> bool:
    """And there is no other data, whose size they might have to match."""
    sizes = [array.size for call in calls for _, array in _floats(call)]
    return {*sizes} == {1} and len(sizes) == sum(bool(shape_of(each)) for call in calls for each in call.values())


def repeated(arguments: Arguments, names: list[str]) -> Iterator[Arguments]:
    """Rows or values that come twice, or a table of values that are all the same, so that there are ties."""
    chosen = {name: arguments[name] for name in names}
    for name, value in chosen.items():
        if isinstance(value, dict) and len(value) > 2 and {*map(type, value.values())} - {int} == {float}:
            yield {**arguments, name: dict(zip(value, _doubled(np.array([*value.values()])).tolist(), strict=True))}
            yield {**arguments, name: dict.fromkeys(value, 0.0)}
    yield from (_with(arguments, name, _doubled(array)) for name, array in _floats(chosen) if array.size > 1)


def _doubled(array: np.ndarray) -> np.ndarray:
    at = np.arange(len(array))
    return array[at // 2 if array.ndim == 1 and (np.diff(array) >= 0).all() else at % max(len(array) // 2, 1)]


def saturated(arguments: Arguments) -> Iterator[Arguments]:
    """Probabilities of just 0 and 1."""
    for name, array in _floats(arguments):
        if array.size > 1 and array.min() >= 0 and array.max() <= 1 and (array % 1).any():
            if array.ndim == 2 and np.allclose(array.sum(axis=1), 1):
                array[: len(array.T)] = np.eye(len(array.T))[: len(array)]
            else:
                array.flat[:2] = 0.0, 1.0
            yield _with(arguments, name, array)


def tied(arguments: Arguments, constants: list[float], stated: list[float]) -> Iterator[Arguments]:
    """An entry that equals another argument, or a number that the solution compares with: in a matrix, if `stated`."""
    levels = [*(value for value in arguments.values() if type(value) is float), *constants]
    for name, array in _floats(arguments):
        if array.ndim and (array % 1).any():
            for level in (each for each in (levels if array.ndim == 1 else stated) if array.min() < each < array.max()):
                nearest = array.flat[np.abs(array - level).argmin()]
                yield _with(arguments, name, np.where(array == nearest, level, array))


def in_whole_numbers(arguments: Arguments) -> Arguments:
    """Their sums and products then often fall exactly on a limit such as 0 or 1. No number becomes 0."""
    whole = {name: float(_away_from_zero(value)) for name, value in arguments.items() if type(value) is float}
    for name, array in _floats(arguments):
        whole[name] = _with(arguments, name, _away_from_zero(array))[name]
    return {**arguments, **whole}


def _away_from_zero(value: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.sign(value) * np.ceil(np.abs(value)))


def crowded(arguments: Arguments) -> Iterator[Arguments]:
    """The rows of each table drawn towards their middle, so that more of them are near each other."""
    tables = {name: array for name, array in _floats(arguments) if array.ndim == 2 and len(array) > 3}
    for share in CROWDING if tables else ():
        changed = arguments
        for name, array in tables.items():
            middle = np.vstack([each for each in tables.values() if each.shape[1] == array.shape[1]]).mean(axis=0)
            changed = _with(changed, name, (middle + share * (array - middle)).round(6))
        yield changed


def unnormalised(arguments: Arguments) -> Iterator[Arguments]:
    return (_with(arguments, name, 2.5 * array) for name, array in _floats(arguments) if np.isclose(array.sum(), 1))


def large(arguments: Arguments) -> Iterator[Arguments]:
    """Scores whose exponential overflows, or vanishes. Probabilities stay as they are."""
    for name, array in _floats(arguments):
        if array.size > 1 and (array.min() < 0 or array.max() > 1):
            by_row = [LARGE * (-1.0) ** np.arange(len(array))[:, None]] if array.ndim == 2 else []
            for shift in *by_row, LARGE, -LARGE:
                yield _with(arguments, name, array + shift)
