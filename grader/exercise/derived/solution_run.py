"""One run of the solution, or of an edited one, in a kernel of its own, as a submission is run."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from grader.core.observations import Failure, Figure, Outcome, Panel
from grader.core.settings import Limits
from grader.core.teacher_test import CellOutcome, TeacherTest
from grader.dialects.model import SolutionNotebook
from grader.dialects.prose import calls_in
from grader.exercise.derived.parts import Asked, Piece
from grader.runner.kernel_runner import KernelRunner
from grader.runner.kernels import Launcher
from grader.runner.kernels.inside.plan import OBSERVER
from grader.runner.protocol import Watch
from grader.submission.reader import Submission
from grader.submission.units import Unit

# Wider than a submission's, which the command line can raise: the solution is held to those when it grades.
LIMITS = Limits(cell_seconds=120, total_seconds=600, probe_seconds=10, memory_mb=4096, reply_mb=256)
STEPS = 300_000  # lines of the solution for one probe
RECORDED = "_recorded_calls"
OURS = "<setup>"


@dataclass
class Workshop:
    """What every run of one notebook has in common."""

    notebook: SolutionNotebook
    launcher: Launcher
    files: dict[str, bytes]
    asked: list[Asked]
    pieces: list[Piece]

    def run(self, pieces: list[Piece] | None = None, before: str = "") -> "SolutionRun":
        steps: list[Piece | Unit] = [Unit(OURS, 1, before), *(pieces or self.pieces)]
        return SolutionRun(self, steps, [], LIMITS, 0)

    def record(self) -> "SolutionRun":
        """With its tests, with other entropy, and without the seeds that students do not get."""
        steps: list[Piece | Unit] = [Unit(OURS, 1, f"from {OBSERVER} import recording as _recorder")]
        steps += [Unit(OURS, 1, "_recorder.watch_fits()")] * any("sklearn" in each.text for each in self.pieces)
        tests = sorted((test for each in self.asked for test in each.question.tests), key=lambda test: test.cell)
        for piece in self.pieces:
            while tests and tests[0].cell < piece.cell.number:
                steps.append(_unit_of(tests.pop(0)))
            lines = [line.replace(line.strip(), "pass") if _seeds(line) else line for line in piece.text.split("\n")]
            steps.append(replace(piece, text="\n".join(lines)))
            if piece.part:
                steps.append(Unit(OURS, 1, f"{piece.part} = _recorder.watch({piece.part!r}, {piece.part})"))
        steps += map(_unit_of, tests)
        for name, prose in ((name, each.prose) for each in self.asked for name in each.definitions):
            steps.append(Unit(OURS, 1, f"_recorder.try_out({name!r}, {calls_in(prose, name)!r}, globals())"))
        steps.append(Unit(OURS, 1, f"{RECORDED} = _recorder.calls, _recorder.runs"))
        return SolutionRun(self, steps, [RECORDED], structs.replace(LIMITS, value_items=20_000_000), 1)


def _seeds(line: str) -> bool:
    return line.rstrip().endswith("# SEED")


def _unit_of(test: TeacherTest) -> Unit:
    return Unit(f"<cell {test.cell}>", 1, test.source)


class SolutionRun(ExitStack):
    def __init__(self, shop: Workshop, steps: list[Piece | Unit], more: list[str], limits: Limits, seed: int) -> None:
        super().__init__()
        self.shop, self.steps = shop, steps
        units = [step.unit if isinstance(step, Piece) else step for step in steps]
        draws = any(word in unit.source for unit in units for word in ("plt", "plot", "sns", "hist"))
        watch = Watch([*(name for each in shop.asked for name in each.variables), *more], [], draws)
        watch.attributes = sorted({name for each in shop.asked for name in each.attributes})
        self.runner = KernelRunner(shop.launcher, Submission(units, {}), shop.files, watch, limits, seed)
        self.callback(self.runner.close)
        try:
            self.seen = self.runner.run()
        except BaseException:
            self.close()
            raise

    def failures(self) -> list[tuple[Piece, Failure]]:
        found = [(self.steps[unit], each) for unit, failures in sorted(self.seen.failures.items()) for each in failures]
        return [(step, failure) for step, failure in found if isinstance(step, Piece)]

    def end_of(self, question: int) -> int:
        last = self.shop.asked[question].question.last_cell
        steps = [(at, step) for at, step in enumerate(self.steps) if isinstance(step, Piece)]
        own = [at for at, step in steps if step.question == question]
        return max(own or [at for at, step in steps if step.cell.number <= last], default=0)

    def values(self, question: int) -> dict[str, Any]:
        """Its variables, as its last answer cell leaves them."""
        state = self.seen.at(self.end_of(question))
        return {name: state[name].value for name in self.shop.asked[question].variables if name in state}

    def figures(self, question: int) -> list[Figure]:
        """With only the marks that the question's own lines drew."""
        cells = {f"<cell {cell.number}>": cell for cell in self.shop.asked[question].question.answers}

        def own(place: Any) -> bool:
            return bool(place and place.origin in cells and place.line in cells[place.origin].withheld)

        def of(panel: Panel) -> Panel:
            drawn = panel.marks, panel.images, panel.edges
            marks, images, edges = ([each for each in kind if own(each.place)] for kind in drawn)
            return replace(panel, marks=marks, images=images, edges=edges)

        figures = [replace(figure, panels=[*map(of, figure.panels)]) for figure in self.seen.figures.values()]
        return [figure for figure in figures if any(panel.marks or panel.images for panel in figure.panels)]

    def outcomes(self, name: str, probes: list[list[Any]], turn: int = 0) -> list[Outcome]:
        """Each probe alone, so that one which never ends does not take the others with it."""
        return [self.runner.probe(name, [(turn, args)], {}, STEPS)[0] for args in probes]

    def test(self, test: TeacherTest) -> CellOutcome:
        earlier = [
            at for at, step in enumerate(self.steps) if isinstance(step, Piece) and step.cell.number <= test.cell
        ]
        return self.runner.run_test(max(earlier, default=0), test.setup, test.source)
