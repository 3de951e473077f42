"""Answers in other styles than the solution's, right and with planted mistakes."""

import json

import pytest

from grader.core.model import FULL_MARKS
from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.exercise.reference import Cell
from grader.grading.pipeline import Grader
from grader.verify.proofs import submission_of

EXERCISE = load_exercise("fx-forecast")

# Dates as a column, relative changes, the originals kept, rows dropped after the split, a pipeline, pandas' plots.
FRAMES = """
df = rates.reset_index()
variations = df[["Date"]].join(df.drop(columns="Date").pct_change().add_prefix("var_"))
---
def make_lags(table, n_lags):
    out = table.copy()
    for name in table.columns:
        for k in range(1, n_lags + 1):
            out[f"{name} (t-{k})"] = table[name].shift(k)
    return out
---
wide = make_lags(variations.set_index("Date"), 3).reset_index()
X = wide[["Date", *sorted(c for c in wide if "(t-" in c)]]
y = wide[["var_" + TARGET]]
---
early, late = X.Date <= CUT_DAY, X.Date > CUT_DAY
X_train, X_test = X[early].dropna(), X[late]
y_train, y_test = y.loc[X_train.index], y.loc[X_test.index]
---
from sklearn.preprocessing import MinMaxScaler
A, B = X_train.drop(columns="Date"), X_test.drop(columns="Date")
scaler = MinMaxScaler()
X_train_scaled = pd.DataFrame(scaler.fit_transform(A), columns=A.columns)
X_test_scaled = pd.DataFrame(scaler.transform(B), columns=B.columns)
---
from sklearn.pipeline import Pipeline
model = Pipeline([("scale", MinMaxScaler()), ("fit", LinearRegression())]).fit(A, y_train)
pred_train, pred_test = model.predict(A), model.predict(B)
---
mae_train, mae_test = mean_absolute_error(y_train, pred_train), mean_absolute_error(y_test, pred_test)
rmse_train = mean_squared_error(y_train, pred_train) ** 0.5
rmse_test = mean_squared_error(y_test, pred_test) ** 0.5
---
for days, real, guess in (X_train.Date, y_train, pred_train), (X_test.Date, y_test, pred_test):
    pd.DataFrame({"real": np.ravel(real), "guess": np.ravel(guess)}, index=days).plot()
    plt.show()
"""

# Arrays throughout, lags of the levels, the cut day left out, scaling by hand, one figure.
ARRAYS = """
levels = rates.to_numpy()
variations = np.diff(levels, axis=0)
---
def make_lags(table, n_lags):
    values = np.asarray(table)
    return np.hstack([values[n_lags - k : len(values) - k] for k in range(n_lags, 0, -1)])
---
X = make_lags(rates, 3)
y = variations[2:, list(rates).index(TARGET)]
---
days = rates.index[3:]
X_train, y_train = X[days < CUT_DAY], y[days < CUT_DAY]
X_test, y_test = X[days > CUT_DAY], y[days > CUT_DAY]
---
mu, sigma = X_train.mean(axis=0), X_train.std(axis=0, ddof=1)
X_train_scaled = (X_train - mu) / sigma
X_test_scaled = (X_test - mu) / sigma
---
model = LinearRegression()
model.fit(X_train_scaled, y_train)
pred_train = model.predict(X_train_scaled).tolist()
pred_test = model.predict(X_test_scaled).tolist()
---
mae_train, mae_test = np.abs(y_train - pred_train).mean(), np.abs(y_test - pred_test).mean()
rmse_train = np.sqrt(((y_train - pred_train) ** 2).mean())
rmse_test = np.sqrt(((y_test - pred_test) ** 2).mean())
---
figure, (top, bottom) = plt.subplots(2)
top.plot(y_train); top.plot(pred_train); top.axhline(0)
bottom.plot(np.c_[y_test, pred_test])
"""

SOLUTION = "\n---\n".join(cell.text for cell in EXERCISE.reference.cells if cell.task)
STYLES = {"frames": FRAMES, "arrays": ARRAYS, "solution": SOLUTION}
BY_DATE = "X_train, X_test, y_train, y_test = X[train], X[test], y[train], y[test]"
SHUFFLE = "from sklearn.model_selection import train_test_split\nX_train, X_test, y_train, y_test = train_test_split"

RIGHT = [
    ("solution", {"index, actual,": "index, 100 * actual,", "index, predicted,": "index, 100 * predicted,"}),
    ("frames", {}),
    ("arrays", {}),
    ("arrays", {"np.diff(levels, axis=0)": "np.diff(levels, axis=0) / levels[:-1] * 100"}),
    ("solution", {"3).dropna()": "3)", "scaler = ": "X_train, y_train = X_train[4:], y_train[4:]\nscaler = "}),
    (
        "solution",
        {
            "3).dropna()": "3)",
            "model = ": "X_train_scaled, y_train = X_train_scaled[4:], y_train[4:]\nmodel = ",
        },
    ),
    ("solution", {"X_train_scaled = ": "X_train = X_train_scaled = ", "X_test_scaled = ": "X_test = X_test_scaled = "}),
    ("solution", {"plt.plot(actual.index, actual": "plt.plot(y.index, y"}),
    (
        "solution",
        {"plt.plot(actual.index, predicted": "import seaborn\n    seaborn.lineplot(x=actual.index, y=predicted"},
    ),
]

BOTH_LINES = """plt.plot(actual.index, actual, label="actual")
    plt.plot(actual.index, predicted, label="predicted")"""

WRONG = [
    ("solution", {"3).dropna()": "3).join(variations.rolling(2).mean()).dropna()"}, {"features": "same-day-values"}),
    (
        "solution",
        {"3).dropna()": "3).join(variations.JPY.shift() ** 2 / variations.JPY.std()).dropna()"},
        {"features": "leak-from-later-days"},
    ),
    ("arrays", {"(X_test - mu)": "(X_test - X_test.mean(axis=0))"}, {"scaling": "leak-from-test-rows"}),
    (
        "solution",
        {"predict(X_test_scaled)": "predict(X_test_scaled) + y_test.mean()"},
        {"model": "leak-from-test-rows"},
    ),
    ("solution", {BOTH_LINES: "actual.to_frame().assign(p=predicted).plot(subplots=True)"}, {"plots": "plot-apart"}),
    ("solution", {BOTH_LINES: "actual.to_frame().assign(p=predicted).plot(secondary_y='p')"}, {"plots": "plot-apart"}),
    ("solution", {BOTH_LINES: "actual.to_frame().assign(p=predicted[::-1]).plot()"}, {"plots": "plot-other-values"}),
    ("frames", {'if "(t-" in c': 'if c.startswith("var_")'}, {"features": "same-day-values"}),
    (
        "frames",
        {"shift(k)": "shift(-k)", "X[early].dropna(), X[late]": "X[early][1:], X[late].dropna()"},
        {"lags": "shift-wrong-way"},
    ),
    ("frames", {"X.Date > CUT_DAY": "X.Date >= CUT_DAY"}, {"split": "sets-overlap"}),
    ("frames", {"scaler.transform(B)": "scaler.fit_transform(B)"}, {"scaling": "scaler-refitted-on-test"}),
    ("frames", {"pred_test) ** 0.5": "pred_test)", "pred_train) ** 0.5": "pred_train)"}, {"errors": "mse-as-rmse"}),
    ("arrays", {"pred_test) ** 2).mean())": "pred_test) ** 2).mean()) ** 2"}, {"errors": "mse-as-rmse"}),
    ("arrays", {"np.diff(levels, axis=0)": "levels[:-1] - levels[1:]"}, {"variations": "variation-reversed"}),
    ("frames", {"range(1, n_lags + 1)": "range(n_lags)"}, {"lags": "lags-from-zero"}),
    ("arrays", {"make_lags(rates, 3)": "np.c_[make_lags(rates, 3), levels[3:]]"}, {"features": "same-day-values"}),
    ("arrays", {"X_train.mean(axis=0), X_train": "X.mean(axis=0), X"}, {"scaling": "scaler-fitted-on-all-rows"}),
    ("arrays", {"mean(axis=0), X_train.std(axis=0, ddof=1)": "mean(), X_train.std()"}, {"scaling": "off-scale"}),
    ("solution", {BY_DATE: f"{SHUFFLE}(X, y)"}, {"split": "shuffled-split"}),
    ("solution", {BY_DATE: f"{SHUFFLE}(X, y, shuffle=False)"}, {"split": "other-cut"}),
    ("solution", {"rates.diff()": "rates.diff(-1).dropna()"}, {"variations": "variation-looks-ahead"}),
    ("solution", {"y = variations[TARGET]": "y = variations[TARGET].shift(-1).fillna(0)"}, {"features": None}),
    ("solution", {"3).dropna()": "3)"}, {"model": "incomplete-rows-kept"}),
    ("solution", {"rates.diff()": "rates.diff(2)"}, {"variations": None}),
    (
        "solution",
        {"train, test = ": "X = (X - X.mean()) / X.std()\ntrain, test = ", "scaler.transform(X_t": "(X_t"},
        {"scaling": "scaler-fitted-on-all-rows"},
    ),
    (
        "solution",
        {"3).dropna()": "3).join(variations).dropna()", BY_DATE: f"{SHUFFLE}(X, y)", "fit(X_train)": "fit(X)"},
        {"features": "same-day-values", "split": "shuffled-split", "scaling": "scaler-fitted-on-all-rows"},
    ),
    (
        "arrays",
        {"variations[2:, list(rates).index(TARGET)]": "levels[3:, 0]", "np.sqrt(": "("},
        {"features": "target-is-level", "errors": "mse-as-rmse"},
    ),
    (
        "solution",
        {"rates.diff()": "np.log(rates).diff()", "(variations, 3)": "(variations, 3).join(variations.JPY)"},
        {"variations": "variation-logarithmic", "features": "same-day-values"},
    ),
]


def answer(style, edits):
    text = STYLES[style]
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return submission_of([EXERCISE.reference.cells[0], *(Cell("", 1, cell.strip()) for cell in text.split("---"))])


@pytest.fixture(scope="module")
def grader():
    with Grader(EXERCISE, Settings(search=False)) as grader:
        yield grader


def task(result, id):
    return next(each for each in result.tasks if each.id == id)


@pytest.mark.parametrize(("style", "edits"), RIGHT)
def test_every_right_style_passes(grader, style, edits):
    result = grader.grade_submission(answer(style, edits))
    assert {each.id: each.findings for each in result.tasks if each.status != "passed"} == {}


@pytest.mark.parametrize(("style", "edits", "mistakes"), WRONG)
def test_each_mistake_is_named_and_costs_once(grader, style, edits, mistakes):
    result = grader.grade_submission(answer(style, edits))
    lost = [each for each in result.tasks if each.status not in FULL_MARKS]
    assert {each.id: each.findings[0].code if each.findings[0].cause else None for each in lost} == mistakes


def test_what_follows_a_cell_that_raises_goes_on_in_the_students_own_convention(grader):
    edits = {"rates.diff()": "100 * rates.pct_change()", "model.predict(X_test_scaled)": "model.forecast_all(1 / 0)"}
    result = grader.grade_submission(answer("solution", edits))
    assert [each.id for each in result.tasks if each.status not in FULL_MARKS] == ["model"]


def test_a_name_that_a_failed_cell_left_unset_is_not_told_of(grader):
    edits = {"variations[TARGET].loc[X.index]": "variations[TARGET].dropna()", "y[train], y[test]": "y[:cut], y[cut:]"}
    result = grader.grade_submission(answer("solution", {**edits, "train, test = ": "cut = 600\ntrain, test = "}))
    assert "undefined-name" not in [each.code for each in result.findings]


@pytest.mark.parametrize("junk", ["np.ones(700)", "pd.Series([1.0, 2.0, 3.0])"])
def test_one_value_under_every_name_earns_nothing(grader, junk):
    names = [name for each in EXERCISE.tasks if each.kind == "variables" for name in each.names]
    cells = [EXERCISE.reference.cells[0], Cell("", 1, " = ".join([*names, junk]))]
    result = grader.grade_submission(submission_of(cells))
    assert {each.score for each in result.tasks} == {0}


def test_the_report_compares_the_model_with_predicting_zero(grader):
    (honest,) = task(grader.grade_submission(answer("solution", {})), "errors").findings
    assert honest.code == "behind-zero"
    assert all(number in honest.message for number in ("0.004983", "0.006761", "0.004499", "0.006168"))
    leaky = grader.grade_submission(answer("solution", {"3).dropna()": "3).join(variations).dropna()"}))
    assert task(leaky, "errors").findings[-1].code == "far-ahead-of-zero"
    assert [picture.title for picture in task(leaky, "features").pictures] == ["picture.lags"]


def test_the_reference_gives_the_lessons_numbers():
    key = EXERCISE.key()
    errors, split = key.tasks["errors"], key.tasks["split"]
    numbers = {"mae_train": 0.0044778, "rmse_train": 0.0061517, "mae_test": 0.0049827, "rmse_test": 0.0067613}
    assert key.expected(errors, ()) == pytest.approx(
        {**numbers, "mae_zero": 0.0044990, "rmse_zero": 0.0061678}, abs=5e-8
    )
    assert key.expected(errors, ("features/levels",))["mae_test"] == pytest.approx(0.0060219, abs=5e-8)
    for variant, rows in ((), (625, 598)), (("features/levels",), (626, 598)):
        want = key.expected(split, variant)
        assert (want["y_train"][0, 0], want["y_test"][0, 0], len(want["X_train"])) == (*rows, 27)


def test_a_key_without_the_reference_is_small_and_passes_other_styles(grader):
    key = EXERCISE.key()
    for each in EXERCISE.tasks:
        for variant in key.variants(each, 0):
            for case in range(len(key.probes[each.id]) or 1):
                key.expected(each, variant, case)
    assert len(json.dumps(key.table)) < 300_000
    key.reference = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grader, "key", key)
        assert [grader.grade_submission(answer(style, {})).score for style in ("frames", "arrays")] == [100, 100]
