"""Tells a change that was made on the current state from one that would overwrite another marker's."""

from collections.abc import Mapping
from typing import Any

from grader.core.errors import GraderError

Fields = Mapping[str, Any]  # of a mark, a ruling or a match, as a page shows them
ROUNDING = 0.0051  # pages show two decimals


class Conflict(GraderError):
    """`now` is the current state. The same change, sent with that as what it saw, is accepted."""

    def __init__(self, message: str, now: Fields) -> None:
        super().__init__(message)
        self.now = now


def changed_fields(given: Fields, now: Fields) -> dict[str, Any]:
    """Those that would change something. A request that is sent twice has none the second time."""
    return {name: _tidy(value) for name, value in given.items() if not _same(value, now[name])}


def refuse_if_stale(changing: Fields, saw: Fields | None, now: Fields, authors: Mapping[str, str]) -> None:
    """A field that the change leaves alone may have moved on. Without `saw`, the last change wins."""
    if saw is None:
        return
    if "work" in saw and saw["work"] != now.get("work"):
        raise Conflict("The work has changed since you opened it. Read it again before you mark it.", now)
    if stale := [name for name in changing if name not in saw or not _same(saw[name], now[name])]:
        told = (f"{authors.get(name) or 'Someone'} has set the {name} to {_shown(now[name])}" for name in stale)
        raise Conflict(f"{'; '.join(told)} since you opened this.", now)


def _tidy(value: Any) -> Any:
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) < ROUNDING
    return bool(_tidy(one) == _tidy(other))


def _shown(value: Any) -> str:
    return "nothing" if value in (None, "") else f'"{value}"' if isinstance(value, str) else f"{value:g}"
