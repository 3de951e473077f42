"""Makes up a call for a function or class that the notebook never uses."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from .notes import calls, last_given

USUAL_SETTINGS = {  # for a function that nothing calls
    r"k|(n|num|max)_\w+|(\w+_)?(lags?|window|size|depth|degree|steps|epochs|bins|folds)": 3,
    r"lr|eta|lam|lambda_|learning_rate": 0.1,
}


def try_out(name: str, examples: list[str], names: dict[str, Any]) -> None:
    """If nothing calls it: the calls that the question spells out, or else one with the values of those names."""
    if calls.get(name):
        return
    for example in examples:
        with suppress(Exception):
            eval(example, dict(names))
    if not any("returns" in each for each in calls.get(name, [])):
        with suppress(Exception):
            made = _call_by_names(names[name], names)
            methods = vars(names[name]) if isinstance(names[name], type) else []
            for method in [each for each in methods if not each.startswith("_")]:
                with suppress(Exception):
                    _call_by_names(getattr(made, method), names)
    for record in calls.get(name, []):
        record["guessed"] = True


def _call_by_names(function: Callable[..., Any], names: dict[str, Any]) -> Any:
    required = [each.name for each in inspect.signature(function).parameters.values() if each.default is each.empty]
    usual = {name: value for name in required for words, value in USUAL_SETTINGS.items() if re.fullmatch(words, name)}
    known = {**usual, **names, **last_given}
    return function(**deepcopy({name: known[name] for name in required}))
