"""The rows that a model is tried on, in each of the containers that people use."""

from dataclasses import dataclass
from typing import Any

import numpy as np

KINDS = ("table", "flat", "frame", "list", "column", "rows", "frame beside an array")


@dataclass(frozen=True)
class Form:
    """A frame may have the columns of the student's own. Those that the data do not fill hold zeros."""

    kind: str
    columns: tuple[Any, ...] = ()
    target: Any = None  # the column that holds y, if one does

    @property
    def is_a_table(self) -> bool:
        return self.kind not in ("flat", "list")

    @property
    def is_a_frame(self) -> bool:
        return self.kind.startswith("frame")

    def features(self, table: np.ndarray) -> Any:
        if self.is_a_frame:
            import pandas as pd

            names = [name for name in self.columns if name != self.target]
            padded = np.hstack([np.zeros((len(table), max(len(names) - table.shape[1], 0))), table])
            return pd.DataFrame(padded, columns=names if len(names) == padded.shape[1] else None)
        shaped = table if self.is_a_table else table[:, 0]
        return shaped.tolist() if self.kind in ("list", "rows") else shaped

    def vector(self, values: np.ndarray) -> Any:
        return (
            values.tolist() if self.kind in ("list", "rows") else values[:, None] if self.kind == "column" else values
        )

    def targets(self, y: np.ndarray) -> Any:
        return Form("frame").features(y[:, None])[0] if self.kind == "frame" else self.vector(y)

    def pairs(self, table: np.ndarray, y: np.ndarray) -> Any:
        both = np.column_stack([table, y])
        if not self.is_a_frame:
            return both if self.kind in ("table", "column") else both.tolist()
        frame = self.features(table)
        frame.insert(self.columns.index(self.target) if self.target else frame.shape[1], self.target or "y", y)
        return frame

    def points(self, grid: np.ndarray) -> Any:
        if self.columns:
            return self.features(grid).to_dict("records")
        return grid if self.is_a_frame else self.features(grid)


@dataclass(frozen=True, eq=False)
class Data:
    """Rows to fit, and the points at which the model is asked."""

    x: np.ndarray  # a table
    y: np.ndarray
    grid: np.ndarray
    hessians: np.ndarray | None = None  # beside which y stands for the negative gradients

    def inputs(self, form: Form, driver: str) -> dict[str, Any]:
        """Those that the grader's own lines name."""
        makers = {
            "_X": lambda: form.features(self.x),
            "_y": lambda: form.targets(self.y),
            "_g": lambda: form.vector(-self.y),
            "_h": lambda: form.vector(np.ones(len(self.y)) if self.hessians is None else self.hessians),
            "_predictions": lambda: form.vector(0 * self.y),
            "_beside": lambda: np.column_stack([self.y, 0 * self.y]),
            "_rows": lambda: np.arange(len(self.y)),
            "_columns": lambda: list(getattr(form.features(self.x), "columns", range(self.x.shape[1]))),
            "_pairs": lambda: form.pairs(self.x, self.y),
            "_grid": lambda: form.features(self.grid),
            "_values": lambda: self.grid[:, -1],
            "_points": lambda: form.points(self.grid),
        }
        return {name: make() for name, make in makers.items() if name in driver}


def grid_of(x: np.ndarray) -> np.ndarray:
    """Each value of x, and a point on either side of each midpoint."""
    values = np.unique(x)
    middles, hair = (values[1:] + values[:-1]) / 2, np.diff(values) / 1000
    return np.append(np.column_stack([values[:-1], middles - hair, middles + hair]), values[-1])[:, None]


def datasets(clues: dict[str, Any]) -> dict[str, Data]:
    data = {name: Data(x[:, None], y, grid_of(x)) for name, (x, y) in clues["rows"].items()}
    clusters = data["clusters"]
    beside = np.arange(len(clusters.y))[:, None] % 2.0
    data["second feature"] = Data(
        np.hstack([beside, clusters.x]), clusters.y, np.hstack([0 * clusters.grid, clusters.grid])
    )
    data["shifted"] = Data(clusters.x, clusters.y + clues["shift"], clusters.grid)
    return data
