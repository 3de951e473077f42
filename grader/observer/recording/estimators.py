"""Writes a scikit-learn estimator as the source that makes and fits it again."""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any

import numpy as np

from ..invoke import TAG

FITS_KEPT, FITTED_ROWS = 200, 60

_fits: dict[int, tuple[Any, list[Any]]] = {}  # by its id: each estimator, and what it was fitted on


def is_from_scikit_learn(value: Any) -> bool:
    cls = value if isinstance(value, type) else type(value)
    return cls.__module__.startswith("sklearn.") and hasattr(cls, "get_params")


def as_expression(estimator: Any) -> dict[str, str]:
    setup: list[str] = []
    source = _source_of(estimator, setup) + _fit_of(estimator, setup)
    return {TAG: "expression", "setup": "\n".join(dict.fromkeys(setup)), "source": source}


def _source_of(value: Any, setup: list[str]) -> str:
    """Of an estimator's class, an estimator before it is fitted, or one of its settings. `setup` gains the imports."""
    if type(value) in (bool, int, float, str, type(None)):
        return repr(value)
    if type(value) in (list, tuple):
        items = ", ".join(_source_of(each, setup) for each in value)
        return f"[{items}]" if type(value) is list else f"({items},)"
    if not is_from_scikit_learn(value):
        raise TypeError(type(value).__name__)
    cls = value if isinstance(value, type) else type(value)
    setup.append(f"from {cls.__module__.partition('._')[0]} import {cls.__name__}")
    if cls is value:
        return cls.__name__
    defaults, own = inspect.signature(cls).parameters, value.get_params(deep=False)
    if own.get("random_state", 0) is None and any(name.endswith("_") for name in vars(value)):
        own["random_state"] = 0  # so that each fit gives the same model
    changed = (name for name in own if repr(own[name]) != repr(defaults[name].default))
    return f"{cls.__name__}({', '.join(f'{name}={_source_of(own[name], setup)}' for name in changed)})"


def _fit_of(model: Any, setup: list[str]) -> str:
    """The call that fits it again, on some of its rows. Its own attributes would not suit another version."""
    if id(model) not in _fits:
        if not isinstance(model, type) and any(name.endswith("_") for name in vars(model)):
            raise TypeError(type(model).__name__)
        return ""
    data = _fits[id(model)][1]
    kinds, firsts = np.unique(np.asarray(data[-1]), return_index=True)
    rows = {*range(0, len(data[0]), len(data[0]) // FITTED_ROWS + 1)}
    chosen = sorted(rows | {*firsts} if np.ndim(data[-1]) == 1 and len(kinds) < FITTED_ROWS else rows)
    names = ["X_fit", "y_fit"][: len(data)]
    setup += ["import numpy as np", "from numpy import inf, nan"]
    for name, each in zip(names, data, strict=True):
        if hasattr(each, "columns"):
            setup += ["import pandas as pd", f"{name} = pd.DataFrame({each.iloc[chosen].to_dict('list')})"]
        else:
            setup.append(f"{name} = np.array({np.asarray(each)[chosen].tolist()})")
    return f".fit({', '.join(names)})"


def watch_fits() -> None:
    """Note the data that each of scikit-learn's estimators is fitted on."""
    from sklearn.base import BaseEstimator

    watched = set[type]()

    def noting(fit: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(fit)
        def noted(model: Any, *args: Any, **kwargs: Any) -> Any:
            data = [each for each in args if each is not None]
            _fits.pop(id(model), None)
            if not kwargs and 0 < len(data) < 3 and not hasattr(data[0], "toarray") and _is_called_by_a_cell():
                _fits[id(model)] = model, deepcopy(data)
            return fit(model, *args, **kwargs)

        return noted

    def new(cls: Any, *_: Any, **__: Any) -> Any:
        if inspect.isfunction(getattr(cls, "fit", None)) and cls not in watched:
            watched.add(cls)
            cls.fit = noting(cls.fit)
        return object.__new__(cls)

    BaseEstimator.__new__ = new


def _is_called_by_a_cell() -> bool:
    return len(_fits) < FITS_KEPT and sys._getframe(2).f_code.co_filename.startswith("<cell ")
