"""Makes a bound piece callable like the function that the statement asks for, so that it is judged like one."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np

from grader.binding.functions import STEPS, Binding
from grader.core.observations import Function, Outcome, Place
from grader.exercise.task import Probe
from grader.runner.protocol import Case, Patch, Runner, Script

DEFINES = re.compile(r"(?:@.*\n)*(?:def|class) +(\w+)|")


class BoundRunner:
    """A Runner. All that does not concern a bound function is left to the one that it wraps."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._bound: dict[str, tuple[Binding, Probe]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runner, name)

    def bind(self, binding: Binding, usual: Probe) -> Function:
        """`usual` shows the containers that the task's layouts expect."""
        piece, name = binding.piece, f"<bound {len(self._bound)}>"
        self._bound[name] = binding, usual
        places = (piece.program.at(Place(origin, line)) for origin, line, _ in binding.casting.script.statements)
        code = [each for each in places if each and not each.source.startswith(("import ", "from "))]
        statements = list(dict.fromkeys(each.place for each in [piece.statement, *reversed(code)]))
        return Function(name, piece.place, list(binding.task.parameters), [], statements)

    def probe(
        self, function: str, cases: list[Case], stand_ins: dict[str, dict[str, Any]], steps: int | None = None
    ) -> list[Outcome]:
        if function not in self._bound:
            return self._runner.probe(function, cases, stand_ins, steps)
        binding = self._bound[function][0]
        runs = self._runner.run_scripts(self._scripts(function, cases), steps or 20 * STEPS, None)
        return [binding.outcome(run) for run in runs]

    def patch(
        self, function: str, patches: list[Patch], cases: list[Case], mended: list[Patch], steps: int
    ) -> list[list[Outcome]]:
        if function not in self._bound:
            return self._runner.patch(function, patches, cases, mended, steps)
        binding, scripts = self._bound[function][0], self._scripts(function, cases)
        results: list[list[Outcome]] = [[] for _ in patches]
        for script in scripts:
            going = [at for at, outcomes in enumerate(results) if not outcomes or not outcomes[-1].failure]
            runs = self._runner.run_scripts(
                [_patched(binding, script, [*mended, patches[at]]) for at in going], steps, None
            )
            for at, run in zip(going, runs, strict=True):
                results[at].append(binding.outcome(run))
        return results

    def _scripts(self, function: str, cases: list[Case]) -> list[Script]:
        binding, usual = self._bound[function]
        return [binding.script([*map(_like, usual.args, args)]) for _, args in cases]


def _like(usual: Any, arg: Any) -> Any:
    """The judge offers arguments in several forms, but a binding has chosen its own."""
    if not isinstance(usual, np.ndarray):
        return arg
    array = np.asarray(arg)
    return array.reshape(-1, 1) if usual.shape[1:] == (1,) else array.ravel() if usual.ndim == 1 else array


def _patched(binding: Binding, script: Script, patches: list[Patch]) -> Script:
    """With each patch in place of the statement that it is an edit of. The inputs that stand in its lines stay."""
    program, statements = binding.piece.program, list(script.statements)
    originals = [program.at(Place(origin, line)) for origin, line, _ in script.statements]
    for origin, edited in patches:
        own = {at: each.source for at, each in enumerate(originals) if each and each.origin == origin}
        alike = [at for at, source in own.items() if _defined(source) == _defined(edited)]
        if edited and alike:
            at = max(alike, key=lambda at: _shared(own[at], edited))
            _, first_line, running = script.statements[at]
            lines = dict(zip(own[at].split("\n"), running.split("\n"), strict=False))
            statements[at] = origin, first_line, "\n".join(lines.get(line, line) for line in edited.split("\n"))
    return replace(script, statements=statements)


def _defined(source: str) -> str | None:
    found = DEFINES.match(source)
    return found[1] if found else None


def _shared(one: str, other: str) -> int:
    """How many characters they have in common at their two ends."""
    return sum(len(os.path.commonprefix([one[::way], other[::way]])) for way in (1, -1))
