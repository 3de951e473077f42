"""Finds the least-squares line on the student's own data: worked out, fitted by scikit-learn, used and drawn."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from grader.finders import Claim, CodePiece, Role, Site, Statements, Trace, Tracing, Work
from grader.reading import Estimator, Mark, Mismatch, check_settings, numbers, same

from .descents import BIAS, FEATURES, TARGETS, THETA, data_of, may_descend, own_descents, own_run
from .operands import datasets, with_ones

FITTERS = (
    "sklearn.linear_model",
    "statsmodels",
    "scipy.stats",
    "scipy.optimize",
    "numpy.polyfit",
    "numpy.polynomial",
    "statistics.linear_regression",
)
SOLVERS = (*FITTERS, "sklearn.metrics")
ALGEBRA = ("numpy.linalg", "scipy.linalg")
BRIEF = Tracing(values=8, patience=600)
MOST_DATASETS = 60
MOST_STATEMENTS = 40
MOST_PANELS = 4  # a larger grid shows the steps of a descent


def normal_equation_layouts(X_b: np.ndarray, y: np.ndarray) -> Iterator[list[Role]]:
    rows = Role("m", len(y), "n|n_samples", optional=True)
    for name, table in ("X_b", X_b), ("X", X_b[:, 1:]):
        yield [Role(name, table, FEATURES, keeps_shape=True), Role("y", y, TARGETS), rows]


def cost_layouts(theta: np.ndarray, X_b: np.ndarray, y: np.ndarray) -> Iterator[list[Role]]:
    more = [Role("y", y, TARGETS), Role("m", len(y), "n|n_samples", optional=True)]
    table, bias = Role("X", X_b[:, 1:], FEATURES, keeps_shape=True), Role("intercept", float(theta[0, 0]), BIAS)
    yield [Role("theta", theta, THETA), Role("X_b", X_b, FEATURES, keeps_shape=True), *more]
    yield [Role("predictions", X_b @ theta, ".*(pred|hat).*|h"), *more]
    yield [Role("theta", theta, THETA), table, *more]
    yield [Role("slope", theta[1:], THETA), bias, table, *more]
    # For code that takes one feature only, the features are folded into one that gives the same predictions.
    slope = 1 + abs(float(theta[1, 0]))
    x = X_b[:, 1:] @ theta[1:] / slope
    yield [Role("slope", slope, THETA), bias, Role("x", x, FEATURES), *more]
    yield [Role("theta", np.array([theta[0], [slope]]), THETA), Role("x", x, FEATURES), *more]
    yield [Role("slope", slope, THETA), bias, Role("points", np.hstack([x, y]), "data|p.*")]


def best_lines(arrays: list[np.ndarray]) -> Iterator[np.ndarray]:
    """θ for each reading of the arrays as data, with the intercept first unless they hold their own ones."""
    for table, y in islice(datasets(arrays), MOST_DATASETS):
        rows = with_ones(table, "none" if (table == 1).all(axis=0).any() else "first")
        if len(rows) > rows.shape[1] > 1 and y.any() and not any(same(column, y) for column in rows.T):
            yield np.linalg.lstsq(rows, y, rcond=None)[0]


def _solved_in(trace: Trace) -> tuple[Site, np.ndarray] | None:
    """Where the run stores the best θ of its own data, if neither a library's model nor a descent gave it."""
    if trace.calls_any(SOLVERS) and not trace.calls_any(ALGEBRA):
        return None
    read = [site for site in trace.sites if site.kind == "read" and site.values[0].size > 2]
    kept = sorted((site for site in trace.sites if site.kind in ("store", "result")), key=lambda site: site.ticks[0])
    for theta in _best_lines_of(read):
        small = [site for site in kept if site.values[0].size <= len(theta)]
        stored = np.concatenate([np.ravel(site.values[0]) for site in small] or [[]])
        home = next((site for site in small if _holds(site, theta[-1])), None)
        if not home or not np.isclose(theta[:, None], stored, rtol=1e-7, atol=1e-10).any(axis=1).all():
            continue
        # A start that is changed in place ends up holding it too.
        crept_to = any(len(site.ticks) > 4 and _holds(site, theta[-1]) for site in small if site.text == home.text)
        worked_out = trace.calls_any(ALGEBRA) or not crept_to and theta[-1] != round(theta[-1], 3)
        # Any θ is the best for the predictions that are made from it afterwards.
        before = [site for site in read if site.ticks[0] < home.ticks[-1]]
        if worked_out and any(same(each, theta) for each in _best_lines_of(before)):
            return home, theta
    return None


def _best_lines_of(sites: list[Site]) -> Iterator[np.ndarray]:
    return best_lines([np.squeeze(site.values[0]) for site in sites])


def _holds(site: Site, number: float) -> bool:
    values = (each for each in (site.values[0], site.last) if each is not None)
    return any(np.isclose(each, number, rtol=1e-7, atol=0).any() for each in values)


def _solves(work: Work, piece: Statements) -> tuple[Site, np.ndarray] | None:
    small = any(
        0 < np.size(part) <= 64
        for each in work.program.made_by(piece.statement)
        for part in each.parts.values()
        if isinstance(part, float | np.ndarray)
    )
    if not small and len(piece.reach) < 2 or any(isinstance(each.value, Estimator) for each in piece.slice.inputs):
        return None
    if may_descend(piece):
        return _solved_in(work.once(own_run, piece).trace)
    for _ in range(3):
        deeper = piece.deeper
        piece = deeper if deeper and not may_descend(deeper) else piece
    return _solved_in(work.run(piece.script({}), BRIEF).trace)


def _solutions(work: Work) -> Iterator[tuple[CodePiece, Site, np.ndarray]]:
    computing = [piece for piece in work.statements if piece.computes][:MOST_STATEMENTS]
    return ((piece, *found) for piece in computing if (found := work.once(_solves, piece)))


def find_theta(work: Work) -> Iterator[Claim]:
    for piece, site, _ in _solutions(work):
        if work.program.at(site.place) not in (piece.statement, *work.program.reach(piece.statement.node)):
            continue  # it only uses what an earlier statement solved
        named = any(each.name == "theta" for each in work.program.made_by(piece.statement))
        yield Claim(site.text if site.kind == "store" else piece.name, site.place, as_asked=named)
    for descent in own_descents(work):
        if any(each.name == "theta" for each in work.program.made_by(descent.piece.statement)):
            place = descent.piece.place
            yield Claim("theta", place, [Mismatch("theta-from-a-descent", place=place)], as_asked=True)


def find_normal_equation(work: Work) -> Iterator[Claim]:
    """Beyond what the probes bind: code for one feature only, or that prepares its data in its own way."""
    for _, site, _ in _solutions(work):
        yield Claim(work.name_at(site.place), site.place)
    x = np.random.default_rng(0).uniform(0, 3, 12)
    y = 1 + x**2
    layouts = [
        [Role("x", own, FEATURES), Role("y", targets, TARGETS)] for own, targets in ((x, y), (x[:, None], y[:, None]))
    ]
    for piece in [piece for piece in work.routines if not piece.bare and not may_descend(piece)][:MOST_STATEMENTS]:
        for _, run in work.attempts(work.castings(piece, layouts, ["0"], most_filled=1)[:4], BRIEF):
            if _solved_in(run.trace):
                yield Claim(piece.name, piece.place)


def find_prediction(work: Work) -> Iterator[Claim]:
    ends = [np.array([[1, 0], [1, 3]]) @ theta for _, _, theta in _solutions(work) if len(theta) == 2 and theta.any()]
    for each in work.recorded:
        if any(same(each.value, want) for want in ends):
            yield Claim(each.name, each.place, as_asked=each.name == "y_predict")


def _fitted(work: Work, kind: str, asked: str) -> Iterator[tuple[Claim, Estimator]]:
    for each in work.recorded:
        for path, value in each.parts.items():
            if isinstance(value, Estimator) and value.kind == kind and "n_features_in_" in value.fitted:
                yield Claim(path, each.place, as_asked=path == asked), value


def find_sklearn(work: Work) -> Iterator[Claim]:
    for claim, model in _fitted(work, "LinearRegression", "lin_reg"):
        if model.params.get("fit_intercept") or model.fitted["n_features_in_"] > 1:
            yield claim


def find_sgd_regressor(work: Work) -> Iterator[Claim]:
    for claim, model in _fitted(work, "SGDRegressor", "sgd_reg"):
        try:
            check_settings(model.params, work.want["params"])
        except Mismatch as mismatch:
            claim.mistakes.append(mismatch)
        yield claim


def _straight(mark: Mark) -> np.ndarray | None:
    if not (mark.joined and np.isfinite(mark.x + mark.y).all() and np.ptp(mark.x) > 1e-9):
        return None
    line = np.polyfit(mark.x, mark.y, 1)
    return line[::-1] if same(np.polyval(line, mark.x), mark.y, atol=1e-6) else None


def _own_lines(work: Work) -> Iterator[np.ndarray]:
    """The lines of the student's own fits, which need not be the best for the points that are drawn."""
    yield from (theta for theta in best_lines(work.once(data_of)) if len(theta) == 2)
    for descent in own_descents(work):
        parts = [part for each in work.program.made_by(descent.piece.statement) for part in each.parts.values()]
        small = [
            np.ravel(numbers(part)) for part in parts if isinstance(part, float | np.ndarray) and np.size(part) < 3
        ]
        entries = np.concatenate(small or [[]])[:12]
        yield from (np.array([one, other]) for one in entries for other in entries if one != other)


def find_prediction_plot(work: Work) -> Iterator[Claim]:
    for figure in (figure for figure in work.figures if len(figure.panels) <= MOST_PANELS):
        for panel in figure.panels:
            clouds = [
                m for m in panel.marks if not m.joined and len(m.x) > 2 and np.ptp(m.x) and np.isfinite(m.x + m.y).all()
            ]
            lines = [(mark, line) for mark in panel.marks if (line := _straight(mark)) is not None]
            for cloud, (mark, line) in ((cloud, each) for cloud in clouds for each in lines):
                rows = with_ones(cloud.x[:, None], "first")
                best = np.linalg.lstsq(rows, cloud.y, rcond=None)[0]
                noise = np.std(rows @ best - cloud.y) + 1e-3 * np.std(cloud.y)
                if np.sqrt(np.mean((rows @ (line - best)) ** 2)) < 0.05 * noise or any(
                    same(line, own, 1e-4) for own in _own_lines(work)
                ):
                    yield Claim(
                        work.name_at(mark.place) if mark.place else "", mark.place, figure=figure, as_asked=True
                    )
