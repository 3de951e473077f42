"""Smaller, fresh arguments of the same kinds as those of a real call, with the relations between them kept."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.core.compare import kind_of
from grader.observer.invoke import TAG

LONG = 13  # a shorter axis of columns may be part of what the values mean, and is kept
SHORT = 5  # the same, for a first axis
TINY = 1e-5  # a float this small is a guard or a tolerance
DRAWS = 12
MOST_LABELS = 12
TABLES = ("Series", "DataFrame")


@dataclass
class Habits:
    """What the solution shows of its parameters, by name."""

    fixed: set[str] = field(default_factory=set)  # they pick a case, an axis or an entry
    divides: bool = False  # the question lets a count divide a length
    parity: bool = False  # it speaks of even or odd numbers
    counts: set[str] = field(default_factory=set)  # loops run over them
    seen: dict[str, list[Any]] = field(default_factory=dict)  # the scalars that they were given, or are compared with


def is_numbers(value: Any) -> bool:
    """A list of numbers, or of equally long such lists."""
    if not isinstance(value, list) or not value:
        return False
    if all(isinstance(item, list) for item in value):
        return all(map(is_numbers, value)) and len({np.shape(item) for item in value}) == 1
    return all(type(item) in (int, float) for item in value)


def leaves(value: Any) -> Iterator[Any]:
    """The value, and all that it holds."""
    yield value
    if isinstance(value, dict):
        for item in value["items"] if "items" in value and TAG in value else value.values():
            yield from leaves(item)
    elif isinstance(value, list) and not is_numbers(value):
        for item in value:
            yield from leaves(item)


def shape_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, np.ndarray) or is_numbers(value):
        return np.shape(value)
    return (len(value),) if isinstance(value, list) or kind_of(value) in TABLES else ()


def size_of(value: Any) -> int:
    counts = (getattr(leaf, "size", None) or np.prod(shape_of(leaf)) for leaf in leaves(value))
    return int(sum(counts)) + sum(len(leaf) // 8 for leaf in leaves(value) if isinstance(leaf, str))


def labels_in(value: Any) -> np.ndarray | None:
    """Each row's class, if the value holds labels or one-hot rows."""
    if not shape_of(value) or kind_of(value) == "DataFrame":
        return None
    if isinstance(value, list) and not (is_numbers(value) or all(isinstance(item, str | bool) for item in value)):
        return None
    rows = np.asarray(value)
    if rows.ndim == 2 and rows.dtype.kind in "biuf" and np.isin(rows, (0, 1)).all() and (rows.sum(axis=1) == 1).all():
        return rows.argmax(axis=1)
    if rows.size != len(rows) or (rows.dtype.kind == "f" and (rows % 1 != 0).any()):
        return None
    kinds, classes = np.unique(rows.ravel().astype(str), return_inverse=True)
    return classes if len(kinds) <= min(MOST_LABELS, max(2, len(rows) // 2)) else None


class Freshener:
    """Makes one probe. Axes of one length are cut alike, so rows stay with their labels."""

    def __init__(self, whole: Any, habits: Habits, rng: np.random.Generator, rows: int, shrink: bool = True) -> None:
        self.rng, self.habits, self.rows = rng, habits, rows
        found = list(leaves(whole))
        shapes = [shape for leaf in found if (shape := shape_of(leaf))]
        self.has_data = any(shape_of(leaf) for leaf in found[1:])
        # Numbers that go with a function may have to suit it, as the ends of an interval around its root do.
        self.gentle = any(isinstance(leaf, dict) and leaf.get(TAG) in ("name", "expression") for leaf in found)
        self.labels = [classes for leaf in found if (classes := labels_in(leaf)) is not None]
        inner = {length for shape in shapes for length in shape[1:]}
        lengths = {length for shape in shapes for length in shape}
        # A vocabulary keeps its size, and so does whatever is as long.
        kept = {len(leaf) for leaf in found if isinstance(leaf, dict)} | {n for n in lengths if n < SHORT}
        kept |= {n for n in inner if n < LONG}
        # Whole numbers may pick among the rows of another argument, as labels pick centres.
        whole = [
            np.asarray(leaf) for leaf in found if shape_of(leaf) and (is_numbers(leaf) or not isinstance(leaf, list))
        ]
        for picks in (each for each in whole if each.dtype.kind in "iu" and each.size and each.min() >= 0):
            kept |= {n for n in lengths - {len(picks)} if n == picks.max() + 1 or picks.max() < n < LONG}
        self.meaningful = {n for n in kept | {int(each.max()) + 1 for each in self.labels} if n > 1}
        tables = [leaf for leaf in found if isinstance(leaf, np.ndarray) and leaf.dtype.kind == "i" and leaf.size]
        self.meaningful |= {int(each.max()) + 1 for each in tables if each.max() > 1}  # the size of what they index
        self.lengths = lengths
        self.picks: dict[int, np.ndarray] = {}
        taken = set(self.meaningful)
        for length in sorted(lengths - kept, key=lambda length: (length not in inner, length)) if shrink else []:
            wide = max(list(inner & kept) + [len(self.picks[n]) for n in inner & set(self.picks)], default=0)
            kinds = max((int(each.max()) + 1 for each in self.labels if len(each) == length), default=1)
            count = max(rows, min(kinds * (wide + 2), 60), 2 * wide + 1)
            count = int(rng.integers(3, 6)) if length in inner and length < max(lengths) else count
            while count in taken:
                count += 1
            taken.add(count)
            self.picks[length] = self._rows(length, count if count < length else length - int(rng.integers(2)))

    def _rows(self, length: int, count: int) -> np.ndarray:
        """A run of neighbours, as a series needs; or, where there are labels, some rows of each class."""
        classes = next((each for each in self.labels if len(each) == length), None)
        if classes is None:
            return np.arange(count) + self.rng.integers(length - count + 1)
        order = self.rng.permutation(length)
        each = max(1, 2 * count // (3 * (classes.max() + 1)))
        firsts = [row for label in range(classes.max() + 1) for row in order[classes[order] == label][:each]]
        return self.rng.permutation(list(dict.fromkeys([*firsts, *order[: 2 * count]]))[: max(count, len(firsts))])

    def __call__(self, value: Any, name: str = "") -> Any:
        if isinstance(value, np.ndarray):
            return self._varied(self._cut(value), value)
        if is_numbers(value):
            return self(np.array(value)).tolist()
        if kind_of(value) in TABLES:
            return self._table(value)
        if isinstance(value, list):
            chosen = [value[row] for row in self.picks.get(len(value), range(len(value)))]
            if len(chosen) > 2 and all(isinstance(item, str) for item in chosen) and labels_in(value) is None:
                chosen[-1] = chosen[self.rng.integers(len(chosen))]  # words repeat
            return [self(item) if isinstance(item, list | dict | str | np.ndarray) else item for item in chosen]
        if isinstance(value, dict):
            return self._mapping(value)
        if isinstance(value, str) and value.count(" ") > 2:
            return self._text(value)
        return value if not name else self._scalar(value, name)

    def _mapping(self, value: dict[Any, Any]) -> dict[Any, Any]:
        if value.get(TAG) == "tuple":
            items = value["items"]
            return {**value, "items": self(items) if all(type(i) is float for i in items) else [*map(self, items)]}
        if TAG in value:
            return value
        if value and all(type(item) is float for item in value.values()):
            return dict(zip(value, self._varied(*[np.array([*value.values()])] * 2).tolist(), strict=True))
        return {key: self(item, "entry" if type(item) is float else "") for key, item in value.items()}

    def _cut(self, array: np.ndarray) -> np.ndarray:
        for axis, length in enumerate(array.shape):
            array = array.take(self.picks[length], axis) if length in self.picks else array
        return array.copy()

    def _table(self, table: Any) -> Any:
        cut = table.iloc[self.picks.get(len(table), slice(None))].copy()
        cut = cut.reset_index(drop=True) if table.index.dtype.kind in "iu" else cut
        if kind_of(table) == "Series":
            if table.dtype.kind == "f":
                cut[:] = self._varied(cut.to_numpy(), table.to_numpy())
            return cut
        floats = [at for at, dtype in enumerate(table.dtypes) if dtype.kind == "f"]
        if floats:
            cut.iloc[:, floats] = self._varied(cut.iloc[:, floats].to_numpy(), table.iloc[:, floats].to_numpy())
        return cut

    def _varied(self, cut: np.ndarray, whole: np.ndarray) -> np.ndarray:
        if not cut.size or not cut.ndim or whole.dtype.kind not in "iuf":
            return cut
        if whole.dtype.kind != "f":
            return self._whole_numbers(cut, whole)
        if not whole.any():  # a start from zeros hides every term that it multiplies
            return self.rng.normal(0, 0.5, cut.shape).round(2)
        if whole.ndim == 2 and len(whole) == len(whole.T) > 1 and np.allclose(whole, whole.T):
            scale = self.rng.uniform(0.7, 1.4, len(cut))
            fixed = np.ptp(whole.diagonal()) == 0 or np.allclose(whole.sum(axis=1), 1)
            return cut if fixed else cut * np.outer(scale, scale)
        if whole.ndim == 2 and any(np.allclose(m @ m.T, np.eye(len(m))) for m in (whole, whole.T) if len(m) < 200):
            return cut
        if whole.ndim == 2 and len(whole) >= LONG and cut.shape[1] == whole.shape[1]:
            varied = np.column_stack([self._column(*pair) for pair in zip(cut.T, whole.T, strict=True)])
        else:
            varied = self._column(cut, whole)
            if whole.ndim == 2 and len(whole) > 1 and cut.shape[1] == whole.shape[1]:
                varied = np.where((whole == 1).all(axis=0), cut, varied)
        for axis in [*reversed(range(whole.ndim)), None]:
            if whole.min() >= 0 and whole.size > 1 and np.allclose(whole.sum(axis=axis), 1):
                return varied / varied.sum(axis=axis, keepdims=True)
            if whole.size > 1 and np.allclose((whole**2).sum(axis=axis), 1):
                return varied / np.sqrt((varied**2).sum(axis=axis, keepdims=True))
        return varied

    def _whole_numbers(self, cut: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """Labels, counts and indices keep their values. A short example of them is shuffled, or drawn anew."""
        if whole.ndim > 1 or len(whole) >= LONG or len(whole) < 3 or (np.diff(whole) > 0).all():
            return cut
        return self.rng.permutation(cut)

    def _column(self, cut: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """Other numbers with the same signs, bounds and order."""
        known = whole[np.isfinite(whole)]
        if not known.size:
            return cut
        if (known % 1 == 0).all() and (whole.size >= LONG or np.isin(known, (-1, 0, 1)).all()):
            return cut
        noise = self.rng.normal(size=cut.shape)
        with np.errstate(all="ignore"):
            if known.min() >= 0 and known.max() <= 1:
                varied = 1 / (1 + (1 / cut - 1) * np.exp(0.8 * noise))
            elif known.min() >= 0 or known.max() <= 0:
                spread = known.std() / np.abs(known).mean()
                varied = cut * np.exp(noise * 0.3 * (min(spread, 1) or 1))
            else:
                varied = cut + noise * 0.3 * known.std()
            short = np.round(varied, max(2, 3 - int(np.floor(np.log10(known.std() or np.abs(known).max() or 1)))))
        varied = np.where((short == 0) | (short == 1), varied, short)
        if whole.ndim == 1 and len(whole) > 2:
            steps = np.diff(whole)
            if np.allclose(steps, steps[0]) and steps[0] and len(whole) > 4:  # a grid
                return cut
            if (steps >= 0).all() or (steps <= 0).all():
                return np.sort(varied)[:: 1 if steps.sum() >= 0 else -1].copy()
        return varied

    def _text(self, text: str) -> str:
        words = text.split(" ")
        words = [str(word) for word in self.rng.choice(words, min(len(words), self.rows))]
        if text != text.lower():
            words = [word.capitalize() if self.rng.random() < 0.3 else word for word in words]
        return " ".join(words)

    def _scalar(self, value: Any, name: str) -> Any:
        rng, seen = self.rng, self.habits.seen.get(name, [])
        if isinstance(value, bool):
            return bool(rng.integers(2))
        if isinstance(value, int) and (value in self.picks or value in self.meaningful):
            return len(self.picks[value]) if value in self.picks else value
        if name in self.habits.fixed or not isinstance(value, int | float):
            alike = [each for each in seen if type(each) is type(value)] or [value]
            return alike[rng.integers(len(alike))]
        if self.gentle and not (isinstance(value, int) and name in self.habits.counts) and not 0 < abs(value) <= TINY:
            return float(f"{value * rng.uniform(0.95, 1.05) or rng.uniform(0.01, 0.05):.3g}")
        if isinstance(value, int):
            count = self._count(value, [each for each in seen if isinstance(each, int)])
            kept = self.habits.parity and all(each % 2 == value % 2 for each in seen if isinstance(each, int))
            return count + (count - value) % 2 if kept else count
        if 0 < abs(value) <= TINY or not np.isfinite(value):
            return value
        if value == 0 or 0.5 < value <= 1:
            return round(float(rng.uniform(0.4, 0.95)), 2) if rng.random() < 0.8 else value
        return float(f"{value * rng.uniform(1 if value > 1 else 0.5, 1.8):.2g}")

    def _count(self, value: int, seen: list[int]) -> int:
        """A small one. Beside data it stays odd if it always was, since a vote or a window may need that."""
        if value < 0:
            return value
        if value <= 1:
            return value + int(self.rng.integers(3 if self.has_data else 6))
        if not self.has_data:
            return int(self.rng.integers(2, max(min(value, 30), 9) + 1))
        odd = all(each % 2 for each in [value, *seen])
        counts = list(range(2 + odd, max(5, min(value + 3, self.rows // 2 + 1)) + 1, 1 + odd))
        for length in sorted(length for length in self.lengths if value < length):
            now = len(self.picks[length]) if length in self.picks else length
            shared_out = self.habits.divides and length % value == 0
            counts = [count for count in counts if count < now and not (shared_out and now % count)]
        return int(self.rng.choice(counts or [1]))

    def arguments(self, given: dict[str, Any], vary_settings: bool) -> dict[str, Any]:
        """Settings of one type keep their order, as a lower and an upper bound must."""
        fresh = {name: self(value) for name, value in given.items()}
        settings = {name: value for name, value in given.items() if isinstance(value, int | float | str)}
        numbers = [name for name, value in settings.items() if type(value) in (int, float)]
        ordered = [(a, b) for a in numbers for b in numbers if given[a] < given[b] and type(given[a]) is type(given[b])]
        for _ in range(DRAWS if vary_settings else 0):
            fresh |= {name: self(value, name) for name, value in settings.items()}
            if all(fresh[low] < fresh[high] for low, high in ordered):
                break
        sizes = {
            name: len(self.picks[given[name]])
            for name in numbers
            if type(given[name]) is int and given[name] in self.picks
        }
        return fresh | sizes
