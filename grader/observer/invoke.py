"""Calls a function on a probe, or takes a class through one. The solution and a student's code are called alike."""

import collections
import random
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from .values import encode

ITEMS_DRAWN = 40  # from a generator, which may never end
TAG = "__as__"  # marks an argument that plain data cannot hold as it is
SELF = "self"
RESULT_OF = "it.{}(…)"  # in a session, the name of what that method last gave
CONTAINERS = (list, dict)


def invoke(target: Callable[..., Any], args: list[Any], find: Callable[[str], Any]) -> Any:
    """`find` gives the global of a name, for an argument that is one of the notebook's own functions or objects."""
    if (seed := seed_of(args)) is not None:
        np.random.seed(seed)
        random.seed(seed)
    if isinstance(target, type) and len(args) == 1 and is_session(args[0]):
        return _drive(target, args[0]["steps"], find)
    if args and is_a_rest(rest := args[-1]):
        return invoke(partial(target, **revived(rest["keywords"], find)), [*args[:-1], *rest["further"]], find)
    given = revived(args, find)
    watched = [(arg, now) for arg, now in zip(args, given, strict=True) if _is_tagged(arg, "watched")]
    result = _drawn(target(*given))
    for arg, now in watched:
        if arg["kept"] and encode(now) != encode(revived(arg, find)):
            return {TAG: "changed", "name": arg["name"], "to": now}
        if arg.get("reused"):  # by the caller, which spoils an object that kept no copy
            result = result.copy() if isinstance(result, np.ndarray) else result
            now[...] = 0
    changed = {arg["name"]: now for arg, now in watched if not arg["kept"]}
    return {**changed, **({"return": result} if watched[0][0]["returns"] else {})} if changed else result


def _is_tagged(value: Any, tag: str) -> bool:
    return isinstance(value, dict) and value.get(TAG) == tag


def changed_argument(result: Any) -> str | None:
    """The one that the call had to leave as it was, and did not."""
    return str(result.get("name")) if _is_tagged(result, "changed") else None


def is_session(value: Any) -> bool:
    return _is_tagged(value, "session")


def is_a_rest(value: Any) -> bool:
    """It holds the `further` arguments of a call, and its `keywords`."""
    return _is_tagged(value, "rest")


def with_seed(args: Sequence[Any], seed: int) -> list[Any]:
    """A probe that seeds the global generators before its call."""
    if args and (is_session(args[-1]) or is_a_rest(args[-1])):
        return [*args[:-1], {**args[-1], "seed": seed}]
    return [*args, {TAG: "rest", "further": [], "keywords": {}, "seed": seed}]


def seed_of(args: Sequence[Any]) -> int | None:
    return args[-1].get("seed") if args and (is_session(args[-1]) or is_a_rest(args[-1])) else None


def _drawn(value: Any) -> Any:
    return list(islice(value, ITEMS_DRAWN)) if isinstance(value, Iterator) else value


def revived(value: Any, find: Callable[[str], Any]) -> Any:
    if isinstance(value, list):
        return [revived(item, find) if isinstance(item, CONTAINERS) else item for item in value]
    if not isinstance(value, dict):
        return value
    match value.get(TAG):
        case "tuple":
            return tuple(revived(value["items"], find))
        case "set":
            return set(revived(value["items"], find))
        case "watched":
            return revived(deepcopy(value["value"]), find)
        case "cast":
            return eval(value["to"], {"np": np, **vars(collections), "find": find})(revived(value["value"], find))
        case "name":
            return find(value["source"])
        case "expression":
            names: dict[str, Any] = {name: find(name) for name in value.get("uses", "").split()}
            exec(value["setup"], names)
            return eval(value["source"], names)
        case "made":
            calls = [(step.split()[1], revived([*given.values()], find)) for step, given in value["calls"].items()]
            made = find(value["source"])(*(calls.pop(0)[1] if calls and calls[0][0] == "__init__" else []))
            for method, args in calls:
                getattr(made, method)(*args)
            return getattr(made, value["method"]) if "method" in value else made
        case "object":
            made = object.__new__(find(value["source"]))
            vars(made).update(revived(value["attributes"], find))
            return made
    return {key: revived(item, find) for key, item in value.items()}


def _drive(cls: type, steps: list[dict[str, Any]], find: Callable[[str], Any]) -> dict[str, Any]:
    """What each step with a label gave. A step makes the object, calls a method or reads an attribute."""
    seen, instance, results = {}, None, dict[str, Any]()

    def named(name: str) -> Any:
        return deepcopy(results[name]) if name in results else find(name)

    for step in steps:
        if "args" not in step:
            if not hasattr(instance, step["name"]):
                continue
            result = getattr(instance, step["name"])
        else:
            made = step["name"] == "__init__"
            method = cls if made else getattr(instance, step["name"])
            result = invoke(partial(method, **revived(step["keywords"], named)), step["args"], named)
            results[RESULT_OF.format(step["name"])] = result
            if changed_argument(result):
                return dict(result)
            instance = result if made else instance
        if step["label"]:
            seen[step["label"]] = SELF if result is instance else deepcopy(result)  # a later step may change it
    return seen
