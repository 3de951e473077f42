"""Points as SVG path data: cut to the frame, and thinned to what the eye can tell apart.

Points are (n, 2) arrays in which the frame is the unit square. A row of NaN is a gap.
"""

from typing import NamedTuple

import numpy as np

MOST_VERTICES = 800
MOST_MARKERS = 1200


class Viewport(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def pixels(self, points: np.ndarray) -> np.ndarray:
        return points * (self.width, -self.height) + (self.left, self.top + self.height)


def inside(points: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce((points >= 0) & (points <= 1), axis=1)


def line_path(points: np.ndarray, frame: Viewport) -> str:
    points = _thinned(points)
    within = inside(points)
    if within.all():
        return "M" + _repeat("%.1f %.1f ", frame.pixels(points)) if len(points) > 1 else ""
    # Liang and Barsky's clipping: the share of each segment at which it enters and leaves the frame.
    start, step = points[:-1], np.diff(points, axis=0)
    to_low, to_high = -start / step, (1 - start) / step
    enter = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)
    leave = np.minimum(np.maximum(to_low, to_high).min(axis=1), 1)
    seen = enter < leave
    continues = (within[:-1] & np.concatenate([[False], seen[:-1]]))[seen]
    ends = (start + step * np.stack([enter, leave])[..., None])[:, seen]
    segments = np.hstack(list(frame.pixels(ends.clip(0, 1)))).tolist()
    return "".join(
        f"{x1:.1f} {y1:.1f} " if joined else f"M{x0:.1f} {y0:.1f} {x1:.1f} {y1:.1f} "
        for joined, (x0, y0, x1, y1) in zip(continues.tolist(), segments, strict=True)
    )


def marker_path(points: np.ndarray, frame: Viewport, shape: str) -> str:
    """`shape` at each point. In a crowd one point stands for its neighbours, so that no outlier is lost."""
    pixels = frame.pixels(points[inside(points)])
    cell = 2
    while len(pixels) > MOST_MARKERS:
        pixels = pixels[np.unique((pixels // cell) @ (1, frame.left + frame.width), return_index=True)[1]]
        cell += 2
    return _repeat("M%.1f %.1f" + shape, pixels)


def _thinned(points: np.ndarray) -> np.ndarray:
    """Fewer points for a long line. What lies in the frame is thinned apart, since it may be a small share."""
    if len(points) <= MOST_VERTICES:
        return points
    kept, within = _extremes(points), np.flatnonzero(inside(points))
    if len(within) < len(points):
        within = within[_extremes(points[within])]
        kept = np.unique(np.concatenate([kept, within - 1, within, within + 1]).clip(0, len(points) - 1))
    return points[kept]


def _extremes(points: np.ndarray) -> np.ndarray:
    """The indices of a line's ends, and of the extremes of each stretch of it, so that no spike is lost."""
    if len(points) <= MOST_VERTICES:
        return np.arange(len(points))
    stretch = -(-len(points) * 4 // MOST_VERTICES)
    starts = np.arange(0, len(points), stretch)
    rows = points.take(starts[:, None] + np.arange(stretch), axis=0, mode="clip")
    gaps = np.isnan(rows)
    extremes = np.hstack([np.where(gaps, np.inf, rows).argmin(axis=1), np.where(gaps, -np.inf, rows).argmax(axis=1)])
    return np.unique(np.append(starts[:, None] + extremes, [0, len(points) - 1]))


def _repeat(pattern: str, pixels: np.ndarray) -> str:
    return pattern * len(pixels) % tuple(pixels.ravel().tolist())
