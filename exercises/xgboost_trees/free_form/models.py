"""Finds the code that fits trees and the code that asks them, whatever a tree is made of."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from grader.finders import (
    MODEL,
    RESULT,
    Casting,
    CodePiece,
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

from .layouts import DEPTH, ETA, FEATURES, GAMMA, GRADIENTS, HESSIANS, LAMBDA, LEAST, PAIRS, ROUNDS, TARGETS, TREE

FORMS = ("table", "flat", "frame", "list", "column", "rows")
STEPS = 1_500_000
FITS_ASKED = 8
ASKS_TRIED = 16
SPARE = ["1", "0"]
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


@dataclass(frozen=True, eq=False)
class Data:
    """Rows to fit, and the points at which the model is asked."""

    x: np.ndarray  # a table
    y: np.ndarray
    grid: np.ndarray
    hessians: np.ndarray | None = None  # beside which y stands for the negative gradients

    def inputs(self, form: str) -> dict[str, Any]:
        def features(table: np.ndarray) -> Any:
            if form == "frame":
                import pandas as pd

                return pd.DataFrame(table)
            shaped = table[:, 0] if form in ("flat", "list") else table
            return shaped.tolist() if form in ("list", "rows") else shaped

        def vector(values: np.ndarray) -> Any:
            return values.tolist() if form in ("list", "rows") else values[:, None] if form == "column" else values

        y = features(self.y[:, None])[0] if form == "frame" else vector(self.y)
        derivatives = {
            "_g": vector(-self.y),
            "_h": vector(np.ones(len(self.y)) if self.hessians is None else self.hessians),
            "_predictions": vector(0 * self.y),
        }
        pairs = np.column_stack([self.x, self.y])
        each = self.grid if form == "frame" else features(self.grid)
        return {
            "_X": features(self.x),
            "_y": y,
            **derivatives,
            "_rows": np.arange(len(y)),
            "_pairs": pairs if form in ("table", "frame", "column") else pairs.tolist(),
            "_grid": features(self.grid),
            "_points": each,
        }


@dataclass(frozen=True, eq=False)
class Model:
    work: Work
    fit: Casting
    form: str
    lines: tuple[str, ...] = ()  # that follow the fit, and leave the predictions in `answer`
    asker: CodePiece | None = None  # with none, it only gives its predictions for the rows that it was fitted on

    @cached_property
    def script(self) -> Script:
        return self.work.followed_by(self.fit.piece.script(_given(self.fit)), self.lines, ["answer"])

    @cached_property
    def settings(self) -> list[Setting]:
        return settings_of(self.script, self.work.parameters)

    def script_for(self, data: Data, values: Mapping[Setting, object]) -> Script:
        return replace(with_settings(self.script, values), inputs=data.inputs(self.form))

    def predictions(self, data: Data, run: ScriptRun) -> np.ndarray | None:
        """At the grid's points. A model that cannot be asked has the nearest row answer for each."""
        try:
            answer = np.ravel(numbers(run.outputs.get("answer")))
        except Mismatch:
            return None
        if run.failure or len(answer) != len(data.grid if self.asker else data.x) or not np.isfinite(answer).all():
            return None
        return answer if self.asker else answer[np.abs(data.grid[:, -1:] - data.x[:, -1]).argmin(axis=1)]

    @property
    def quick(self) -> dict[Setting, object]:
        """Few trees and small leaves, going by names. This only saves time and tries."""
        named = [
            (each, value)
            for each in self.settings
            for called, value in ((ROUNDS, 2), (LEAST, 2))
            if likeness(each.label, "", called) == 1
        ]
        return {each: value for each, value in named if (each.value or 0) > value}


def _given(casting: Casting) -> dict[Any, str]:
    """Numbers are written out, so that they become settings. So are the expressions that some roles stand for."""
    texts = {slot: str(role.value) for slot, role in casting.roles.items() if isinstance(role.value, float | int | str)}
    return {**casting.given, **texts}


def _fits(work: Work, piece: CodePiece, stump: Data, hessians: bool) -> Iterator[tuple[Model, ScriptRun]]:
    """The ways to call the piece on the data that run to their end."""
    rows = [Role("rows", stump.y, "id.*|ind.*|rows", optional=True, if_required=True), *NUMBERS]
    X, y = Role("X", stump.x, FEATURES), Role("y", stump.y, TARGETS)
    layouts = [
        [X, y, *rows],
        [
            X,
            Role("g", stump.y, GRADIENTS),
            Role("h", stump.y, HESSIANS),
            replace(y, optional=True, if_required=True),
            *rows,
        ],
        [X, y, Role("predictions", stump.y, ".*(pred|hat).*", if_required=True), *rows],
        [Role("pairs", stump.x, PAIRS, if_required=True), *rows],
    ]
    castings = work.castings(piece, layouts[1:2] if hessians else layouts, SPARE, most_filled=6)
    castings = [each for each in castings if all(slot in each.roles for slot in piece.slots if slot.of == "data")]
    outputs = piece.script({}).outputs
    models = (Model(work, casting, form) for casting in castings for form in FORMS)
    while some := list(islice(models, 2 * len(FORMS))):
        scripts = [replace(each.script_for(stump, each.quick), outputs=outputs) for each in some]
        yield from zip(some, work.run_all(scripts, steps=STEPS), strict=True)


def _held(model: Model, run: ScriptRun) -> list[Role]:
    """What the fit left, for another function to take."""
    wholes = [path for path in run.outputs if path.isidentifier() and run.outputs[path] is not None]
    parts = [path for path in run.outputs if path.startswith(RESULT + "[") and path.count("[") == 1 and "." not in path]
    paths = [*wholes, *(parts if len(parts) <= 3 and "'" not in "".join(parts) else [])]
    called = {True: "base.*|init.*|f0|mean.*", False: TREE}
    return [
        Role(f"held{at}", path, called[isinstance(run.outputs[path], float)], optional=True, if_required=True)
        for at, path in enumerate(paths)
    ]


def calls_on(model: Model, run: ScriptRun, roles: list[Role]) -> Iterator[tuple[Routine, str, list[str]]]:
    """Each call, with these roles, of a function that takes what was fitted or of one of its methods."""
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
                piece.on_an_object, [[*roles, *_held(model, run), *NUMBERS[1:3]]], SPARE, most_filled=2
            )
            takes_it = (
                each
                for each in castings
                if piece.owner
                or isinstance(fitter, Statements)
                or any(r.name.startswith("held") for r in each.roles.values())
            )
            groups.append([(piece, each) for each in islice(takes_it, 6)])
    groups.sort(
        key=lambda group: (
            (-likeness(group[0][0].name.rpartition(".")[2], "predict"), -len(group[0][0].reach)) if group else (0, 0)
        )
    )
    for piece, casting in in_turns(groups):
        given, on = _given(casting), kinds.get(piece.callable, MODEL)
        yield piece, casting.piece.call(given, on), piece.imports  # type: ignore[attr-defined]
        for slot in (slot for slot in casting.piece.slots if slot not in given and isinstance(slot.seen, float)):
            yield piece, casting.piece.call({**given, slot: "None"}, on), piece.imports  # type: ignore[attr-defined]


def _askings(model: Model, run: ScriptRun) -> Iterator[Model]:
    point = Role("point", np.zeros(1), FEATURES + "|row|sample|point|x_.*", if_required=True)
    for piece, call, imports in islice(calls_on(model, run, [point]), ASKS_TRIED):
        for answer in call.replace("_point", "_grid"), f"[{call} for _point in _points]":
            yield replace(model, lines=(*imports, f"answer = {answer}"), asker=piece)
    sized = (
        path
        for path, value in run.outputs.items()
        if path.count("[") + path.count(".") < 2 and isinstance(value, np.ndarray | list)
    )
    yield from (replace(model, lines=(f"answer = {path}",)) for path in sized)


def _is_a_step(predictions: np.ndarray | None, stump: Data) -> bool:
    """Two levels, of the data's own size."""
    if predictions is None or np.abs(predictions).min() < 1e-4 * np.abs(stump.y).min():
        return False
    return bool(np.count_nonzero(~np.isclose(predictions[1:], predictions[:-1], rtol=1e-9)) == 1)


def model_of(work: Work, piece: CodePiece, stump: Data, tries: int, hessians: bool) -> Model | None:
    ran = ((model, run) for model, run in islice(_fits(work, piece, stump, hessians), tries) if not run.failure)
    fallback, classifies = None, False
    for model, run in islice(ran, FITS_ASKED):
        askings = _askings(model, run)
        while some := list(islice(askings, 8)):
            runs = work.run_all([each.script_for(stump, each.quick) for each in some], steps=STEPS)
            for each, asked in zip(some, runs, strict=True):
                predictions = each.predictions(stump, asked)
                if (
                    each.asker
                    and predictions is not None
                    and np.ptp(predictions)
                    and ((predictions >= 0) & (predictions <= 1)).all()
                ):
                    classifies = True
                if _is_a_step(predictions, stump):
                    if each.asker:
                        return each
                    # Of the vectors that a fit leaves, the predictions are those that move towards y with more trees.
                    fallback = fallback or (each if _approaches(each, stump, predictions) else None)
        if classifies:
            break
    return fallback


def _approaches(model: Model, stump: Data, predictions: Any) -> bool:
    counts = [each for each in model.settings if isinstance(each.value, int) and each.value > 1]
    runs = model.work.run_all([model.script_for(stump, {**model.quick, each: 1}) for each in counts], steps=STEPS)
    fewer = [each for run in runs if (each := model.predictions(stump, run)) is not None]
    return any(0 < abs(each[-1]) < abs(predictions[-1]) for each in fewer)


def _is_entry(work: Work, piece: Routine) -> bool:
    """No other method of its class calls it, and it is given data or stores what it finds."""
    name = piece.name.rpartition(".")[2]
    callers = (method for label, method in piece.methods.items() if label != name)
    inner = name not in ("fit", "train") and any(
        getattr(node, "attr", "") == name for method in callers for node in ast.walk(method)
    )
    stores = any(
        isinstance(getattr(node, "ctx", None), ast.Store) for node in ast.walk(piece.function or piece.statement.node)
    )
    return not piece.bare and (not piece.function or not inner and (stores or not piece.owner or not piece.call_slots))


def fitters(work: Work) -> Iterator[CodePiece]:
    """The pieces that loop, the largest first: a booster comes before its trees."""

    def loops(piece: CodePiece) -> bool:
        return bool(piece.syntax & {ast.For, ast.While, ast.comprehension}) and ast.Compare in piece.syntax

    pieces: list[CodePiece] = [piece for piece in work.routines if work.once(_is_entry, piece)]
    for statements in (piece for piece in work.statements if piece.has_loop and piece.called):
        deeper: Statements | None = statements
        for _ in range(4):
            if deeper and len(deeper.slots) == 2:
                pieces.append(deeper)
            deeper = deeper and deeper.deeper
    return iter(
        sorted(
            filter(loops, pieces),
            key=lambda piece: (-len(piece.nodes), -likeness(piece.name.rpartition(".")[2], "fit")),
        )
    )
