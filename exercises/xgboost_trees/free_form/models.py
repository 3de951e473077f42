"""Finds the code that fits trees and the code that asks them, whatever a tree is made of."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from grader.finders import (
    ALMOST_INFINITE,
    DRIVER,
    MODEL,
    RESULT,
    Casting,
    CodePiece,
    Failure,
    Role,
    Routine,
    Script,
    ScriptRun,
    Setting,
    Statements,
    Work,
    in_turns,
    likeness,
    settings_of,
    with_settings,
)
from grader.reading import Mismatch, numbers

from .data import KINDS, Data, Form
from .layouts import (
    BINS,
    DEPTH,
    ETA,
    FEATURES,
    GAMMA,
    GRADIENTS,
    HESSIANS,
    LAMBDA,
    LEAST,
    MOST_ROWS,
    PAIRS,
    ROUNDS,
    SEED,
    TARGETS,
    TREE,
)

STEPS = 1_500_000
FITS_ASKED = 8
ASKS_TRIED = 16
MOST_COLUMNS = 30
BINS_ENOUGH = 30
UNKNOWN_NAME = ("NameError", "UnboundLocalError")
SPARE = ["1", "0"]
# The lesson's loss, for code that is given one. It and its methods take y and the predictions in either order.
OUR_LOSSES = [
    f"type('Loss', (), {{'__getattr__': lambda _, name: lambda {pair}: y * 0 + 1 if name[0] == 'h' or 'hess' in name "
    "else p - y if name[0] == 'g' or 'grad' in name else ((p - y) ** 2).mean() / 2, "
    f"'__call__': lambda _, {pair}: (p - y, y * 0 + 1)}})()"
    for pair in ("y, p", "p, y")
]
NUMBERS = [
    Role(name, value, called, optional=True, if_required=True)
    for name, value, called in (
        ("max_depth", 3, DEPTH),
        ("λ", 1, LAMBDA),
        ("η", 0.5, ETA),
        ("n_trees", 2, ROUNDS),
        ("γ", 0, GAMMA),
        ("level", 0, "depth|level|cur.*"),
    )
]
POINTS = [
    Role("point", value, FEATURES + "|row|sample|point|x_.*|v|val.*", if_required=True) for value in (np.zeros(1), 0.5)
]


@dataclass(frozen=True, eq=False)
class Model:
    work: Work
    fit: Casting
    form: Form
    lines: tuple[str, ...] = ()  # that follow the fit, and leave the predictions in `answer`
    asker: CodePiece | None = None  # with none, it only gives its predictions for the rows that it was fitted on
    mend: tuple[str, int, str] | None = None  # a statement that stands in for the one at its place

    @cached_property
    def script(self) -> Script:
        script = self.fit.piece.script(_given(self.fit))
        script = self.work.followed_by(script, self.lines, ["answer"]) if self.lines else script
        own = [self.mend if self.mend and self.mend[:2] == each[:2] else each for each in script.statements]
        return replace(script, statements=own)

    @cached_property
    def settings(self) -> list[Setting]:
        return settings_of(self.script, self.work.parameters)

    def script_for(self, data: Data, values: Mapping[Setting, object]) -> Script:
        driver = "\n".join(source for origin, _, source in self.script.statements if origin == DRIVER)
        return replace(with_settings(self.script, values), inputs=data.inputs(self.form, driver))

    def predictions(self, data: Data, run: ScriptRun) -> np.ndarray | None:
        """At the grid's points. A model that cannot be asked has the nearest row answer for each."""
        answers = (_flat(run.outputs.get(path)) for path in ("answer", "answer[0]"))
        answer = next((each for each in answers if len(each) == len(data.grid if self.asker else data.x)), None)
        if run.failure or answer is None or not np.isfinite(answer).all():
            return None
        return answer if self.asker else answer[np.abs(data.grid[:, -1:] - data.x[:, -1]).argmin(axis=1)]

    @property
    def quick(self) -> dict[Setting, object]:
        """Few trees and small leaves, whichever settings those are. Names only spare some of the others."""
        counts = (each for each in self.settings if each.label and isinstance(each.value, int) and each.value > 2)
        quick = {each: 2 for each in counts if likeness(each.label, "", f"{DEPTH}|{BINS}|{SEED}|{MOST_ROWS}") < 1}
        # Without λ, a first tree may leave nothing to split on, and an empty side divides 0 by 0.
        return {
            **quick,
            **{each: 1 for each in self.settings if each.value == 0 and likeness(each.label, "", LAMBDA) == 1},
            **{each: 1.0 for each in self.settings if _is_a_heavy_limit(each)},
            **self.pinned,
        }

    @cached_property
    def few_bins(self) -> list[Setting]:
        """With so few candidate cuts, a tree would miss those that the grader's data call for."""
        counts = (each for each in self.settings if isinstance(each.value, int) and 1 < each.value < BINS_ENOUGH)
        return [each for each in counts if likeness(each.label, "", BINS) == 1]

    @cached_property
    def pinned(self) -> dict[Setting, object]:
        """Those that never vary. A number that stands for infinity must lie beyond the scores of the grader's data."""
        large = (each for each in self.settings if abs(each.value or 0) >= ALMOST_INFINITE)
        endless = (each for each in large if likeness(each.label, "", f"{ROUNDS}|{SEED}|{DEPTH}") < 1)
        return dict.fromkeys(self.few_bins, BINS_ENOUGH) | {each: 1e25 * (each.value or 0) for each in endless}

    def with_our_losses(self) -> Iterator["Model"]:
        """The same call, with the lesson's loss in place of an object or a function that it is given."""
        own = self.work.program.definitions
        objects = [slot for slot, text in self.fit.fillers.items() if text.endswith("()") or text in own]
        for slot, loss in product(objects[:1], OUR_LOSSES):
            yield replace(self, fit=replace(self.fit, fillers={**self.fit.fillers, slot: loss}))


def _is_a_heavy_limit(setting: Setting) -> bool:
    return isinstance(setting.value, float) and setting.value > 2 and likeness(setting.label, "", LEAST) == 1


def _flat(value: Any) -> np.ndarray:
    try:
        return np.ravel(numbers(value))
    except Mismatch:
        return np.array([])


def _given(casting: Casting) -> dict[Any, str]:
    """Numbers are written out, so that they become settings. So are the expressions that some roles stand for."""
    texts = {slot: str(role.value) for slot, role in casting.roles.items() if isinstance(role.value, float | int | str)}
    return {**casting.given, **{slot: text for slot, text in texts.items() if casting.roles[slot] not in POINTS}}


def _forms(casting: Casting) -> list[Form]:
    """A frame like the notebook's own comes first. Its target is the column that an argument names, or the last."""
    own = []
    for slot, role in casting.roles.items():
        columns = tuple(getattr(slot.seen, "columns", ()))
        if role.name in ("X", "pairs") and 0 < len(set(columns)) == len(columns) <= MOST_COLUMNS:
            named = [each.seen for each in casting.piece.slots if isinstance(each.seen, str) and each.seen in columns]
            own.append(Form("frame", columns, [*named, columns[-1]][0] if role.name == "pairs" else None))
    return [*own, *map(Form, KINDS)]


def _fits(work: Work, piece: CodePiece, stump: Data, hessians: bool) -> Iterator[tuple[Model, ScriptRun]]:
    """The ways to call the piece on the data, and what came of each."""
    indices = {"rows": "id.*|ind.*|.*rows", "columns": "(features?|col(umn)?s?)_(ind|id|name|list).*|col.*s|features"}
    rows = [Role(name, stump.y, called, optional=True, if_required=True, rare=True) for name, called in indices.items()]
    rows += NUMBERS
    X, y = Role("X", stump.x, FEATURES), Role("y", stump.y, TARGETS)
    layouts = [
        [X, y, *rows],
        [
            X,
            Role("g", stump.y, GRADIENTS),
            Role("h", stump.y, HESSIANS),
            replace(y, optional=True, if_required=True, rare=True),
            *rows,
        ],
        [X, y, Role("predictions", stump.y, ".*(pred|hat).*", if_required=True), *rows],
        [Role("pairs", stump.x, PAIRS, if_required=True), *rows],
        [X, Role("beside", stump.x, "y+|y_?(and)?_?pred.*", if_required=True), *rows],
    ]
    castings = work.castings(piece, layouts[1:2] if hessians else layouts, SPARE + OUR_LOSSES[:1], most_filled=6)
    data = [slot for slot in piece.slots if slot.of == "data"]
    castings = [each for each in castings if all(slot in each.roles and not each.roles[slot].rare for slot in data)]
    models = (
        Model(work, casting, form)
        for casting in castings
        for form in (_forms(casting)[:1] if "_beside" in casting.given.values() else _forms(casting))
    )
    while some := list(islice(models, 2 * len(KINDS))):
        scripts = [each.script_for(stump, each.quick) for each in some]
        yield from zip(some, work.run_all(scripts, steps=STEPS), strict=True)


def _held(model: Model, run: ScriptRun) -> list[Role]:
    """What the fit left, for another function to take."""
    wholes = [path for path in run.outputs if path.isidentifier() and run.outputs[path] is not None]
    parts = [path for path in run.outputs if path.startswith(RESULT + "[") and path.count("[") == 1 and "." not in path]
    is_a_forest = len(parts) > 1 and all(isinstance(run.outputs[path], dict) for path in parts)
    paths = [*wholes, *(parts if len(parts) <= 3 and "'" not in "".join(parts) and not is_a_forest else [])]
    called = {True: "base.*|init.*|f0|mean.*", False: TREE}
    return [
        Role(
            f"held{at}",
            path,
            called[isinstance(run.outputs[path], float)] + f"|{re.escape(path.lower())}",
            optional=True,
            if_required=True,
            is_number=isinstance(run.outputs[path], float),
        )
        for at, path in enumerate(paths)
    ]


def calls_on(model: Model, run: ScriptRun, roles: list[Role]) -> Iterator[tuple[Routine, str, list[str]]]:
    """Each call, with one of these roles, of a function that takes what was fitted or of one of its methods."""
    work, fitter = model.work, model.fit.piece
    kinds = {
        str(getattr(value, "kind", "")): path for path, value in reversed(run.outputs.items()) if path.count(".") < 1
    }
    groups = []
    for piece in (
        each for each in work.workspace.pieces if isinstance(each, Routine) and each.function and not each.bare
    ):
        if piece.name != fitter.name and (not piece.owner or piece.callable in kinds):
            castings = work.castings(
                piece.on_an_object, [[role, *_held(model, run), *NUMBERS[1:3]] for role in roles], SPARE, most_filled=2
            )
            takes_it = (
                each
                for each in castings
                if piece.owner
                or isinstance(fitter, Statements)
                or any(r.name.startswith("held") for r in each.roles.values())
            )
            distinct = {frozenset(_given(each).items()): each for each in islice(takes_it, 12)}
            groups.append([(piece, each) for each in islice(distinct.values(), 6)])
    groups.sort(
        key=lambda group: (
            (-likeness(group[0][0].name.rpartition(".")[2], "predict"), -len(group[0][0].reach)) if group else (0, 0)
        )
    )
    for piece, casting in in_turns(groups):
        own = {slot: str(slot.seen) for slot in casting.roles if isinstance(slot.seen, float | int)}
        given, on = _given(casting), kinds.get(piece.callable, MODEL)
        given |= {slot: text for slot, text in own.items() if casting.roles[slot] in NUMBERS}
        yield piece, casting.piece.call(given, on), piece.imports  # type: ignore[attr-defined]
        for slot in (slot for slot in casting.piece.slots if slot not in given and isinstance(slot.seen, float)):
            yield piece, casting.piece.call({**given, slot: "None"}, on), piece.imports  # type: ignore[attr-defined]


def _askings(model: Model, run: ScriptRun) -> Iterator[Model]:
    for piece, call, imports in islice(calls_on(model, run, POINTS), ASKS_TRIED):
        each_of = ["_points", *["_values"] * bool(model.form.columns)]
        for answer in call.replace("_point", "_grid"), *(f"[{call} for _point in {name}]" for name in each_of):
            yield replace(model, lines=(*imports, f"answer = {answer}"), asker=piece)
    sized = (
        path
        for path, value in run.outputs.items()
        if path.count("[") + path.count(".") < 2 and isinstance(value, np.ndarray | list)
    )
    yield from (replace(model, lines=(f"answer = {path}",)) for path in sized)


def is_a_step(predictions: np.ndarray | None, stump: Data) -> bool:
    """Two levels, of the data's own size."""
    if predictions is None or np.abs(predictions).min() < 1e-4 * np.abs(stump.y).min():
        return False
    return bool(np.count_nonzero(~np.isclose(predictions[1:], predictions[:-1], rtol=1e-9)) == 1)


class Found(NamedTuple):
    model: Model
    is_a_tree: bool  # or else it is the call that came nearest to being one
    lines: int  # how many of the student's it ran
    raises: bool = False  # while it fits, through the student's own doing


def is_the_students(failure: Failure, model: Model) -> bool:
    """A call of the grader's may raise because it is the wrong call. But not for want of one of the student's names."""
    own = [each.frames[-1:] for failures in model.work.workspace.seen.failures.values() for each in failures]
    misspelt = failure.kind == "AttributeError" and failure.message.split("'")[1:2] in (
        [n] for n in model.work.program.definitions
    )
    if failure.kind in UNKNOWN_NAME:  # an import may have failed for want of a library
        return bool(failure.frames) and failure.name not in model.work.program.imported
    return bool(failure.frames) and (failure.frames[-1:] in own or misspelt)


def asked(model: Model, run: ScriptRun, stump: Data) -> Found | None:
    """The fit, with the best way to get its predictions; None for a classifier.

    Of several ways, the one that runs most code is taken: it adds the trees up.
    """
    askings, found, classifies = list(_askings(model, run)), [], False
    runs = model.work.run_all([each.script_for(stump, each.quick) for each in askings], steps=STEPS)
    for each, answer in zip(askings, runs, strict=True):
        predictions = each.predictions(stump, answer)
        if each.asker and predictions is not None:
            shares = np.ptp(predictions) and ((predictions >= 0) & (predictions <= 1)).all()
            classifies |= bool(shares and each.asker is askings[0].asker)
            found.append(Found(each, is_a_step(predictions, stump), len(answer.lines)))
        elif each.asker and answer.failure and is_the_students(answer.failure, model):
            found.append(Found(each, False, len(answer.lines)))
        # Of the vectors that a fit leaves, the predictions are those that move towards y with more trees.
        elif is_a_step(predictions, stump) and not any(one.is_a_tree for one in found):
            found += [Found(each, True, 0)] if _approaches(each, stump, predictions) else []
    best = max(found, key=lambda each: each[1:], default=Found(model, False, len(run.lines)))
    if isinstance(model.fit.piece, Statements) and best.is_a_tree and best.model.asker:
        best = _sum_behind(best, askings, runs, stump) or best
    return None if classifies and not best.is_a_tree else best


def _sum_behind(best: Found, askings: list[Model], runs: list[ScriptRun], stump: Data) -> Found | None:
    """A loop may leave just its last tree to be asked, beside the predictions that it has added up."""
    unasked = ((each, each.predictions(stump, run)) for each, run in zip(askings, runs, strict=True) if not each.asker)
    added = (each for each, got in unasked if is_a_step(got, stump) and _approaches(each, stump, got))
    if _approaches(best.model, stump, best.model.predictions(stump, runs[askings.index(best.model)])):
        return None
    return next((Found(each, True, best.lines) for each in added), None)


def models_of(work: Work, piece: CodePiece, stump: Data, tries: int, hessians: bool) -> list[Found]:
    """The call that gives a tree; or else the best try with each casting."""
    found, ran = [], 0
    for model, run in islice(_fits(work, piece, stump, hessians), tries):
        failed = run.failure and Found(model, False, len(run.lines), is_the_students(run.failure, model))
        if not (one := failed or asked(model, run, stump)):
            return []
        found.append(one)
        ran += not run.failure
        if one.is_a_tree and one.model.asker or ran == FITS_ASKED:
            break
    found.sort(key=lambda each: each[1:], reverse=True)
    best = {each.model.fit: each for each in reversed(found)}
    return found[:1] if found and found[0].is_a_tree else [each for each in found if best[each.model.fit] is each][:2]


def _approaches(model: Model, stump: Data, predictions: Any) -> bool:
    counts = [each for each in model.settings if isinstance(each.value, int) and each.value > 1]
    runs = model.work.run_all([model.script_for(stump, {**model.quick, each: 1}) for each in counts], steps=STEPS)
    fewer = [each for run in runs if (each := model.predictions(stump, run)) is not None]
    return any(0 < abs(each[-1]) < 0.98 * abs(predictions[-1]) for each in fewer)
