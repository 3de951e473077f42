"""Does once, before the fork, what every kernel would otherwise do for itself."""

import contextlib
import gc
import importlib
import importlib.util
import io
import sys
import warnings
from pathlib import Path

from .jupyter import ObservedKernel, Serve, build_kernel
from .plan import OBSERVER, Plan

OBJECTS_BETWEEN_COLLECTIONS = 10_000


def prepare(plan: Plan, profile: Path) -> ObservedKernel:
    gc.disable()  # imports make many objects and little garbage
    for name in plan.preload:
        with contextlib.suppress(Exception):  # a submission that needs a missing or broken library hears of it itself
            importlib.import_module(name)
    kernel = build_kernel(load_observer(Path(plan.observer)), str(profile))
    kernel.shell.transform_cell("%time pass")
    for name, warm_up in WARM_UPS.items():  # also in a plain kernel, so that the memory limit starts from the same
        if name in sys.modules:
            with warnings.catch_warnings(), contextlib.suppress(Exception):
                warm_up()
    gc.freeze()  # a collection would write to, and so copy, every page that a kernel shares with the server
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    return kernel


def load_observer(folder: Path) -> Serve:
    spec = importlib.util.spec_from_file_location(OBSERVER, folder / "__init__.py")
    assert spec and spec.loader
    module = sys.modules[OBSERVER] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.serve


def warm_up_numpy() -> None:
    import numpy as np

    square = np.random.default_rng(0).random((3, 3))
    repr(np.linalg.pinv(square @ np.linalg.inv(square)))
    np.unique(square)


def warm_up_pandas() -> None:
    import pandas as pd

    table = pd.read_csv(io.StringIO("day,value\n2000-01-01,1.5\n2000-01-02,2"), parse_dates=["day"])
    repr(table.describe())


def warm_up_pyplot() -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots()
    axes.plot([0, 1], label="line")
    axes.scatter([0], [1])
    axes.set_title("title")
    axes.legend()
    figure.tight_layout()
    plt.close(figure)


def warm_up_sklearn() -> None:
    from sklearn.linear_model import LinearRegression

    LinearRegression().fit([[0.0], [1.0]], [0.0, 1.0]).predict([[2.0]])


WARM_UPS = {
    "numpy": warm_up_numpy,
    "pandas": warm_up_pandas,
    "matplotlib.pyplot": warm_up_pyplot,
    "sklearn.linear_model": warm_up_sklearn,
}
