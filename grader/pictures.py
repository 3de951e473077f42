"""Pictures as plain data, so that making one costs nothing and any renderer can draw it.

Titles and labels are catalogue keys. One that no catalogue holds, such as a student's own, is shown as it is.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Role = Literal["student", "reference", "data", "guide"]


def rounded(values: Iterable[float]) -> list[float | None]:
    """An axis of a series, without the digits that would only make a stored result larger."""
    return [float(f"{value:.6g}") for value in values]


class Series(Struct, omit_defaults=True):
    x: list[float | None]  # JSON has no NaN, so a gap comes back as None
    y: list[float | None]
    role: Role = "data"  # "guide" is a faint background line, such as a contour
    style: Literal["line", "points", "path"] = "line"  # a path is a line with a marker at each point
    label: str = ""


class Chart(Struct, tag="chart", omit_defaults=True):
    title: str
    series: list[Series]
    x_label: str = ""
    y_label: str = ""
    log_y: bool = False


class Box(Struct, omit_defaults=True):
    """A few short lines of text, with further boxes hanging below it."""

    lines: list[str]
    below: "list[Box]" = []
    marked: bool = False  # the first box that is wrong


class Diagram(Struct, tag="diagram"):
    """The student's hierarchy beside the right one."""

    title: str
    student: Box
    reference: Box


Picture = Chart | Diagram
