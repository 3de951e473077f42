"""A table may hold months and weekdays by name or by number, and dates as they were read or as dates."""

from typing import Any

# As pandas numbers and names them, whatever the locale.
MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
NUMBERS = {
    name[:length]: number
    for names, first in ((MONTHS, 1), (WEEKDAYS, 0))
    for number, name in enumerate(names, first)
    for length in (3, None)
}


def with_labels_of(table: Any, right: Any) -> Any:
    """With the right table's labels and in its order, along each axis that only spells them in another way."""
    for axis, (own, wanted) in enumerate(zip(table.axes, right.axes, strict=False)):
        numbers, right_numbers = [*map(_number_of, own)], [*map(_number_of, wanted)]
        alike = len(own) == len(wanted) == len({*numbers}) and {*numbers} == {*right_numbers}
        if alike and {*own}.isdisjoint(wanted):
            table = table.take([*map(numbers.index, right_numbers)], axis=axis).set_axis(wanted, axis=axis)
    return table


def with_dates_as_in(table: Any, right: Any) -> Any:
    """A column that the solution leaves as text or as seconds may have been turned into the same dates."""
    import pandas as pd

    for name in table.select_dtypes("datetime").columns.difference(right.select_dtypes("datetime").columns):
        reading = {"unit": "s"} if right[name].dtype.kind in "iuf" else {"format": "mixed"}
        as_read = dict(zip(pd.to_datetime(right[name], errors="coerce", **reading), right[name], strict=True))
        if table[name].isin([*as_read]).all():
            table = table.copy()
            table[name] = [as_read[each] for each in table[name]]
    return table


def _number_of(label: Any) -> Any:
    return NUMBERS.get(label.lower(), label) if isinstance(label, str) else label
