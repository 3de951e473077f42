"""The key: probes, and what each variation of the right answer gives on them.

A teacher's `Key` works each value out when it is first wanted. A kit's `PublicKey` is a table filled in beforehand.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, numbers
from grader.exercise.reference import Given, Reference, Solution, SolutionStopped, call, start_over
from grader.exercise.task import Probe, Task, Variation
from grader.observer.invoke import changed_argument
from grader.observer.values import decode, encode

Variant = tuple[str, ...]  # the ids of the variations that are applied together
# Where a variant gives nothing to compare. Its `limit` holds the code, if a view refused what it gave.
NO_VALUE = {"is": "opaque", "kind": "no value", "limit": None}


def draw_probes(task: Task, secret: str | None) -> list[Probe]:
    """The public probes, then as many again from the course secret: the same kinds of input with other numbers."""
    probes = []
    for salt in ["", secret] if secret else [""]:
        rng = np.random.default_rng(list(hashlib.sha256(f"{task.id}/{salt}".encode()).digest()))
        draw = task.further if salt and task.further else task.probes
        for drawn in draw(rng) if draw else []:
            probe = drawn if isinstance(drawn, Probe) else Probe(tuple(drawn))
            probes.append(Probe(probe.args, probe.view, secret=bool(salt) or probe.secret))
    return probes


def read(task: Task, probe: Probe, output: Any) -> Any:
    """A function's output as it is compared."""
    view = probe.view or task.view
    if output is None:
        raise Mismatch("returns-nothing")
    if task.derived and (name := changed_argument(output)):
        raise Mismatch("changes-argument", credit=0.5, name=name[:40])
    return view(output, *probe.args) if view else output


def read_variables(task: Task, values: dict[str, Any]) -> Any:
    return task.view(*map(values.get, task.names)) if task.view else {name: values.get(name) for name in task.names}


class PublicKey:
    """What a student may hold: the values on the public probes, and nothing that can compute another."""

    reference: Reference | None = None

    def __init__(self, tasks: list[Task], probes: dict[str, list[Probe]], table: dict[str, Any]) -> None:
        self.tasks = {task.id: task for task in tasks}
        self.variations = {variation.id: variation for task in tasks for variation in task.variations}
        self.probes = probes
        self.table = table  # as JSON data, so that it can be cached and shipped
        self.fresh_keys: dict[str, PublicKey] = {}  # by task
        self._decoded: dict[str, Any] = {}

    def mistakes_in(self, variant: Variant) -> list[Variation]:
        return [self.variations[id] for id in variant if self.variations[id].kind == "mistake"]

    def variants(self, task: Task, mistakes: int) -> list[Variant]:
        """Every mix of conventions with that many known mistakes, the plainest first."""
        return [tuple(variant) for variant in self.table.get(_variants_entry(task, mistakes), [])]

    def expected(self, task: Task, variant: Variant, case: int = 0, given: Given | None = None) -> Any:
        entry = _value_entry(task, variant, case)
        if entry not in self._decoded:
            self._decoded[entry] = decode(self.table.get(entry, NO_VALUE))
        return self._decoded[entry]

    def put(self, task: Task, value: Any) -> None:
        """The solution's own value of a task's variables, as JSON data, where it is known already."""
        self.table[_value_entry(task, (), 0)] = value

    def holds(self, task: Task, variant: Variant) -> bool:
        """Its values on every public probe are worked out."""
        return all(_value_entry(task, variant, case) in self.table for case in self.public_cases(task))

    def public_cases(self, task: Task) -> list[int]:
        return [case for case, probe in enumerate(self.probes[task.id]) if not probe.secret] or [0]

    def clues(self, task: Task) -> Any:
        """What the task's `find` is told of the solution."""
        return decode(self.table.get(_clues_entry(task)))

    def fresh(self, task: Task) -> "PublicKey | None":
        """The key of further probes that no verdict rests on, so that an edit cannot have been fitted to them."""
        return self.fresh_keys.get(task.id)

    def right_result(self, task: Task, args: list[Any]) -> Any:
        """What the task's function should give on a student's arguments, as JSON data. Raises what it raises."""
        raise LookupError("only the solution can answer other arguments than the probes")


def _variants_entry(task: Task, mistakes: int) -> str:
    return f"{task.id} variants {mistakes}"


def _value_entry(task: Task, variant: Variant, case: int) -> str:
    return f"{task.id} {case} {'+'.join(variant)}"


def _clues_entry(task: Task) -> str:
    return f"{task.id} clues"


class Key(PublicKey):
    def __init__(
        self,
        tasks: list[Task],
        probes: dict[str, list[Probe]],
        reference: Reference | None,
        table: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(tasks, probes, table or {})
        self.reference = reference
        self._arguments: dict[tuple[str, int], Any] = {}  # of each probe, encoded
        self._stopped: dict[str, str] = {}  # by entry, so that a class waits only once for a solution that hangs

    def public_table(self) -> dict[str, Any]:
        """Every entry that a judge can ask of a kit, and no other."""
        entries = []
        for task in (task for task in self.tasks.values() if task.has_code):
            for mistakes in range(3):
                for variant in self.variants(task, mistakes):
                    if not self.holds(task, variant):
                        self.table.update(json.loads(json.dumps(self.entries_of(task, variant))))
                    entries += [_value_entry(task, variant, case) for case in self.public_cases(task)]
                entries.append(_variants_entry(task, mistakes))
            self.clues(task)
            entries += [_clues_entry(task)] if task.clues else []
        return {entry: self.table[entry] for entry in sorted(entries)}

    def entries_of(self, task: Task, variant: Variant) -> dict[str, Any]:
        """Its values on every public probe, worked out now."""
        cases = self.public_cases(task)
        values = self._work_out(task, variant, cases, None)
        return {_value_entry(task, variant, case): value for case, value in zip(cases, values, strict=True)}

    def variants(self, task: Task, mistakes: int) -> list[Variant]:
        entry = _variants_entry(task, mistakes)
        if entry not in self.table and self.reference:
            self.table[entry] = [[v.id for v in mix] for mix in self._mixes(task, mistakes)]
        return super().variants(task, mistakes)

    def _mixes(self, task: Task, count: int) -> Iterator[tuple[Variation, ...]]:
        earlier = [self.tasks[id] for id in task.needs]
        conventions = [v for each in [*earlier, task] for v in each.variations if v.kind == "convention"]
        mixes: list[tuple[Variation, ...]] = [()]
        for convention in conventions:
            mixes += [(*mix, convention) for mix in mixes if self._compose((*mix, convention))]
        # A student may write a helper's formula out again, with its mistake, instead of calling it.
        helpers = [each for each in reversed(earlier) if each.called and count == 1]
        if not task.called:  # where earlier variables carry the helper's work, its mistakes are theirs
            carried = {id for each in earlier if each.variables for id in each.needs}
            helpers = [each for each in helpers if each.id not in carried]
        mistakes = [mistake for each in [task, *helpers] for mistake in each.mistakes if not mistake.raises]
        for chosen in combinations(mistakes, count):
            yield from ((*mix, *chosen) for mix in sorted(mixes, key=len) if self._compose((*mix, *chosen)))

    def _compose(self, variations: tuple[Variation, ...]) -> bool:
        groups = [(variation.task, variation.group) for variation in variations if variation.group]
        return len(groups) == len(set(groups)) and bool(self.reference and self.reference.edited(variations))

    def expected(self, task: Task, variant: Variant, case: int = 0, given: Given | None = None) -> Any:
        if given:
            return decode(self._follow(task, variant, case, given))
        entry = _value_entry(task, variant, case)
        if entry in self._stopped:
            raise SolutionStopped(self._stopped[entry])
        if entry not in self._decoded and entry not in self.table and self.reference:
            try:
                [value] = json.loads(json.dumps(self._work_out(task, variant, [case], None)))
            except SolutionStopped as error:
                self._stopped[entry] = str(error)
                raise
            if task.called and self.probes[task.id][case].secret:
                self._decoded[entry] = decode(value)
            else:
                self.table[entry] = value
        return super().expected(task, variant, case)

    def _follow(self, task: Task, variant: Variant, case: int, given: Given) -> Any:
        """The student's values stand in for earlier cells, so variants that differ only there are worked out once."""

        def within(tasks: set[str]) -> tuple[str, int, list[str]]:
            return task.id, case, [id for id in variant if self.variations[id].task in tasks]

        for tasks, run, value in given.worked:
            if within(tasks) == run:
                return value
        given.answered_in = {name: id for id in task.needs for name in self.tasks[id].variables}
        [value] = self._work_out(task, variant, [case], given)
        tasks = {*given.ran, task.id}
        given.worked.append((tasks, within(tasks), value))
        return value

    def _work_out(self, task: Task, variant: Variant, cases: list[int], given: Given | None) -> list[Any]:
        assert self.reference
        values: list[Any] = []
        cells = self.reference.edited(self.variations[id] for id in variant) or []
        with self.reference.running(cells, given, task.id) as solution:
            for case in cases:
                if values:
                    start_over(solution)
                try:
                    values.append(encode(self._value(task, case, solution)))
                except (SolutionStopped, MemoryError):
                    raise
                except Exception as error:
                    if not (given or self.mistakes_in(variant)):
                        raise
                    refused = self.mistakes_in(variant) and isinstance(error, Mismatch) and task.called
                    values.append({**NO_VALUE, "limit": getattr(error, "code", None) if refused else None})
        return values

    def _value(self, task: Task, case: int, solution: Solution) -> Any:
        if task.called:
            probe = self.probes[task.id][case]
            if (task.id, case) not in self._arguments:
                self._arguments[task.id, case] = encode(probe.args)
            result = call(solution, task.names[0], decode(self._arguments[task.id, case]))
            return read(task, probe, _as_observed(result))
        if task.expect:
            return task.expect(solution)
        return read_variables(task, {name: _as_observed(getattr(solution, name)) for name in task.names})

    def clues(self, task: Task) -> Any:
        if _clues_entry(task) not in self.table and self.reference and task.clues:
            with self.reference.running(self.reference.cells, task=task.id) as solution:
                self.table[_clues_entry(task)] = json.loads(json.dumps(encode(task.clues(solution))))
        return super().clues(task)

    def fresh(self, task: Task) -> PublicKey | None:
        if task.id not in self.fresh_keys and self.reference:
            probes = draw_probes(replace(task, id=f"{task.id} afresh", probes=task.fresh or task.probes), None)
            self.fresh_keys[task.id] = Key(list(self.tasks.values()), {task.id: probes}, self.reference)
        return super().fresh(task)

    def right_result(self, task: Task, args: list[Any]) -> Any:
        assert self.reference
        longest = max((probe.args for probe in self.probes[task.id]), key=len)
        args = [_like(usual, arg) for usual, arg in zip(longest, args, strict=False)]
        with self.reference.running(self.reference.cells) as solution:
            return encode(getattr(solution, task.names[0])(*args))


def _like(usual: Any, arg: Any) -> Any:
    """A student's argument, in the container and orientation that the reference takes."""
    if not isinstance(usual, np.ndarray):
        return arg
    array = np.atleast_1d(numbers(arg))
    if usual.ndim == 2 and array.ndim == 1:
        return array.reshape(np.shape(arg) if np.ndim(arg) == 2 and usual.shape[1] > 1 else (-1, 1))
    return array


def _as_observed(value: Any) -> Any:
    return decode(encode(value))
