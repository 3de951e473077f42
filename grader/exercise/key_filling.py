"""Works out a whole key on every core, as the first `release` of an exercise must."""

from functools import cache
from itertools import product
from typing import Any

from grader.exercise.key import PublicKey, Variant
from grader.exercise.key_cache import KeyCache
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise

WORTH_WORKERS = 400  # variants; fewer take less time than starting the processes
AT_ONCE = 30


def fill_key(exercise: Exercise, name: str, data: dict[str, str]) -> dict[str, Any]:
    """Entries of the key's table. `name` and `data` are what the exercise was loaded from, as each worker must."""
    key = exercise.key()
    KeyCache(exercise, key)
    tasks = [task for task in exercise.tasks if task.has_code]
    work = [
        (task.id, variant)
        for task, mistakes in product(tasks, range(3))
        for variant in key.variants(task, mistakes)
        if not key.holds(task, variant)
    ]
    if len(work) >= WORTH_WORKERS:
        from joblib import Parallel, delayed

        shares = [work[start : start + AT_ONCE] for start in range(0, len(work), AT_ONCE)]
        source = name, tuple(data.items()), exercise.outline.fingerprint
        for entries in Parallel(n_jobs=-1, batch_size=1)(delayed(_entries)(source, share) for share in shares):
            key.table.update(entries)
    for task in tasks:
        key.clues(task)
    return key.table


@cache
def _key(name: str, data: tuple[tuple[str, str], ...], fingerprint: str) -> PublicKey:
    """By its fingerprint too, since a worker outlives one release."""
    return load_exercise(name, dict(data)).key()


def _entries(source: tuple[Any, ...], share: list[tuple[str, Variant]]) -> dict[str, Any]:
    key = _key(*source)
    known = set(key.table)
    for id, variant in share:
        for case in range(len(key.probes[id]) or 1):
            key.expected(key.tasks[id], variant, case)
    return {entry: value for entry, value in key.table.items() if entry not in known}
