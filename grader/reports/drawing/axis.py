"""The range and the ticks of one axis."""

import math
from typing import NamedTuple

import numpy as np

MARGIN = 0.05
# A range narrower than this share of its values has no ticks short enough to print.
NARROWEST = 1e-6
FARTHEST_DAY = 500_000  # from 1970, so that a year has at most four digits


class Axis(NamedTuple):
    """On a log axis, `low`, `high` and the ticks' positions are powers of ten."""

    low: float
    high: float
    ticks: list[tuple[float, str]]

    @property
    def longest_label(self) -> int:
        return max((len(text) for _, text in self.ticks), default=0)


def linear_axis(low: float, high: float, most_ticks: int = 7, whole: bool = False) -> Axis:
    """`whole` keeps the ticks to whole numbers, as a count of steps needs."""
    low, high = _padded(low, high)
    ticks = _round_numbers(low, high, most_ticks, least_step=1 if whole else 0)
    return Axis(low, high, list(zip(ticks, _labels(ticks), strict=True)))


def log_axis(low: float, high: float, most_ticks: int = 7) -> Axis:
    low, high = (low - 0.5, high + 0.5) if high - low < NARROWEST else _padded(low, high)
    if high - low > 2.2:
        powers = _round_numbers(low, high, most_ticks, least_step=1)
        return Axis(low, high, [(power, _power_label(1, round(power))) for power in powers])
    if high - low > 0.9:
        decades = range(math.floor(low), math.ceil(high))
        ticks = [(power + math.log10(digit), _power_label(digit, power)) for power in decades for digit in (1, 2, 5)]
        return Axis(low, high, [tick for tick in ticks if low <= tick[0] <= high])
    values = _round_numbers(10**low, 10**high, most_ticks, least_step=0)
    return Axis(low, high, list(zip(map(math.log10, values), _labels(values), strict=True)))


def date_axis(low: float, high: float) -> Axis:
    """For days since 1970. Its ticks are years, months or days, written alike in every language."""
    if max(abs(low), abs(high)) > FARTHEST_DAY:
        return linear_axis(low, high, most_ticks=3)
    margin = max(1, (high - low) * MARGIN)
    low, high = low - margin, high + margin
    unit, most = ("Y", 6) if high - low > 1100 else ("M", 4) if high - low > 100 else ("D", 3)
    first, last = np.array([math.ceil(low) - 1, math.floor(high)], "M8[D]").astype(f"M8[{unit}]")
    dates = np.arange(first.astype(int) + 1, last.astype(int) + 1).astype(first.dtype)
    dates = dates[:: math.ceil(len(dates) / most)]
    return Axis(low, high, list(zip(dates.astype("M8[D]").astype(int).tolist(), map(str, dates), strict=True)))


def _padded(low: float, high: float) -> tuple[float, float]:
    size = max(abs(low), abs(high))
    if size < 1e-290:
        return -1.0, 1.0
    margin = size / 10 if high - low < size * NARROWEST else (high - low) * MARGIN
    return low - margin, high + margin


def _round_numbers(low: float, high: float, most: int, least_step: float) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that lie in the range."""
    rough = (high - low) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(least_step, next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= rough))
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _labels(ticks: list[float]) -> list[str]:
    """Ten digits tell any two ticks apart, and hide the noise of floating point."""
    size = max(map(abs, ticks), default=0.0)
    if 1e-3 <= size < 1e6:
        return [f"{tick:.10g}".replace("-", "−") for tick in ticks]
    return [_scientific(tick) for tick in ticks]


def _scientific(value: float) -> str:
    digits, power = f"{value:.9e}".split("e")
    return f"{float(digits):.10g}e{int(power)}".replace("-", "−") if value else "0"


def _power_label(digit: int, power: int) -> str:
    return f"{digit * 10.0**power:g}" if -3 <= power <= 4 else f"{digit}e{power}".replace("-", "−")
