"""The tasks of `fx-forecast`, and the mistakes that they know."""

from functools import partial

from thetacheck_exercises.fx_forecast import features, forecast, pictures, scaling, split

from grader import authoring
from grader.authoring import convention, figure, function, style, variables

from . import probes
from .own_table import own_data

__all__ = ["TASKS", "own_data"]

# Every mistake is worked out under each mix of conventions, so pairs of them would make the key huge.
mistake = partial(authoring.mistake, group="one at a time")

LEAK = 0.25  # the credit that a leak keeps
DIFFERENCE = "rates.diff()"
LAGGED = "make_lags(variations, 3)"
SCALER = "StandardScaler().fit(X_train)"
FIT = "fit(X_train_scaled, y_train)"
PAIRS = "X[train], X[test], y[train], y[test]"

VARIATIONS = [
    convention("relative", {DIFFERENCE: "rates.pct_change()"}),
    convention("per-cent", {DIFFERENCE: "100 * rates.pct_change()"}),
    style("first-row-dropped", {DIFFERENCE: "(rates - rates.shift(1)).dropna()"}),
    mistake(
        "variation-reversed",
        {DIFFERENCE: "rates.shift(1) - rates"},
        "The variations have the wrong sign: a rise comes out negative.",
        "Take the day before's value from the day's, not the other way round.",
    ),
    mistake(
        "variation-looks-ahead",
        {DIFFERENCE: "(rates.shift(-1) - rates).dropna()"},
        "Each day's row holds the change up to the next day, which is not known yet.",
        "A day's variation compares it with the day before.",
    ),
    mistake(
        "variation-over-today",
        {DIFFERENCE: "rates.diff() / rates"},
        "The change is divided by the day's own value, not by the day before's.",
        "A relative change is measured against where it started.",
        credit=0.7,
    ),
    mistake(
        "variation-logarithmic",
        {DIFFERENCE: "np.log(rates).diff()"},
        "These are logarithmic returns.",
        "Other books do it that way. Here a variation is the difference or the relative change.",
        credit=0.8,
    ),
    mistake(
        "variation-is-level",
        {DIFFERENCE: "rates.copy()"},
        "`variations` holds the rates themselves, not their changes.",
        "Most pandas methods return a new table, and leave the old one as it was.",
        credit=0.0,
    ),
    mistake(
        "variation-of-target-only",
        {DIFFERENCE: "rates[[TARGET]].diff()"},
        "The target's variation is right, but `variations` does not hold that of every other series.",
        "All the series are used to predict the target.",
    ),
    mistake(
        "gaps-filled",
        {DIFFERENCE: "rates.diff().fillna(0)"},
        "In `{what}`, values that do not exist are filled in with 0.",
        "A 0 says that nothing changed, which nobody knows. Leave NaN there, or drop the row.",
        credit=0.7,
    ),
]

LAGS = [
    style("other-order", {"concat(lags, axis=1)": "concat(lags[::-1], axis=1).dropna()"}),
    mistake(
        "shift-wrong-way",
        {"shift(k)": "shift(-k)"},
        "A leak: the values are shifted the wrong way, so a row holds those of later days.",
        "Print the first rows beside the original. A lag moves each value down, to a later row.",
        credit=LEAK,
    ),
    mistake(
        "lags-from-zero",
        {"range(1, n_lags + 1)": "range(n_lags)"},
        "A leak: the lags start at 0, which is the same day's value, and the last one is missing.",
        "Where does `range(n)` start, and where does it stop?",
        credit=LEAK,
    ),
    mistake(
        "last-lag-missing",
        {"n_lags + 1": "n_lags"},
        "The last lag is missing.",
        "`range` stops before its second argument.",
    ),
    mistake(
        "lag-always-one",
        {"shift(k)": "shift(1)"},
        "Every lag is a shift by one row.",
        "Lag k looks k rows back.",
    ),
    mistake(
        "lag-count-fixed",
        {"n_lags + 1": "4"},
        "The function always makes three lags, whatever `n_lags` is.",
        "What holds for this exercise's call need not hold for others.",
        credit=0.7,
    ),
    mistake(
        "lags-wrap-around",
        {"table.shift(k)": "table.apply(np.roll, shift=k)"},
        "A leak: the last days' values come round into the first rows.",
        "`np.roll` loses nothing. The first rows of a lag have no value, and must be NaN.",
    ),
    mistake("gaps-filled", {"shift(k)": "shift(k, fill_value=0)"}, credit=0.7),
]

FEATURES = [
    convention("levels", {LAGGED: "make_lags(rates, 3)"}),
    convention("levels-from-second-day", {LAGGED: "make_lags(rates.iloc[1:], 3)"}),
    mistake(
        "same-day-values",
        {".dropna()": ".join(variations.drop(columns=TARGET)).dropna()"},
        "A leak: `X` holds values of the same day as the variation that it is to predict.",
        "They are not known the evening before. Keep only the lags: no column of the table that they were made from.",
        credit=LEAK,
    ),
    mistake("shift-wrong-way", {"variations[TARGET]": "variations[TARGET].shift(2)"}, credit=LEAK),
    mistake(
        "target-is-level",
        {"variations[TARGET]": "rates[TARGET]"},
        "`y` is the level of a series, not its variation.",
        "A level is always near the day before's, so predicting it looks like a success and is none.",
    ),
    mistake(
        "target-other-series",
        {"[TARGET]": ".drop(columns=TARGET).iloc[:, 0]"},
        "`y` is the variation of another series than `TARGET`.",
        "Pick the column by its name, not by its position.",
    ),
    mistake(
        "other-lags",
        {", 3)": ", 2)"},
        "Counted from the day of `y`, the lags in `X` are not 1, 2 and 3.",
        "Check how many lags you ask for, and that `y` is not shifted as well.",
    ),
    mistake(
        "series-left-out",
        {LAGGED: "make_lags(variations[[TARGET]], 3)"},
        "`X` does not hold the three lags of every series.",
        "Every series takes part, the target included.",
        credit=0.6,
    ),
    mistake(
        "levels-and-variations",
        {LAGGED: f"{LAGGED}.join(make_lags(rates, 3).add_prefix('level_'))"},
        "`X` holds lags of both the levels and the variations.",
        "Choose one: a variation follows from two levels, so the columns would repeat each other.",
        credit=0.7,
    ),
    mistake(
        "kinds-mixed",
        {"variations[TARGET]": "rates[TARGET].pct_change()"},
        "`y` is another kind of variation than the one in `variations`.",
        "Use either differences or relative changes throughout.",
        credit=0.8,
    ),
    mistake(
        "rows-lost",
        {".dropna()": ".iloc[10:]"},
        "Some complete rows are missing from `{what}`.",
        "Count the rows before and after each step. Only the incomplete ones may go, and the cut day.",
        credit=0.7,
    ),
    mistake("gaps-filled", {".dropna()": ".fillna(0)", ".loc[X.index]": ".fillna(0)"}, credit=0.7),
]

SPLIT = [
    convention("cut-day-trains", {"< CUT_DAY": "<= CUT_DAY", ">= CUT_DAY": "> CUT_DAY"}),
    convention("cut-day-left-out", {">= CUT_DAY": "> CUT_DAY"}),
    mistake(
        "shuffled-split",
        {"X.index < CUT_DAY, X.index >= CUT_DAY": "(drawn := np.random.permutation(X.index < CUT_DAY)), ~drawn"},
        "A leak: the rows are not divided by date, so the model trains on days later than some that test it.",
        "`train_test_split` shuffles the rows by default. Compare each row's date with `CUT_DAY`.",
        credit=LEAK,
    ),
    mistake(
        "sets-overlap",
        {"< CUT_DAY": "<= CUT_DAY"},
        "A leak: some day is in both the training set and the test set.",
        "A slice by dates, such as `.loc[:day]`, includes both of its ends.",
        credit=0.7,
    ),
    mistake(
        "sets-swapped",
        {PAIRS: "X[test], X[train], y[test], y[train]"},
        "A leak: the model trains on the later days, and is tested on the earlier ones.",
        "A forecast is made from the past.",
        credit=LEAK,
    ),
    mistake(
        "other-cut",
        {"X.index < CUT_DAY, X.index >= CUT_DAY": "(first := np.arange(len(X)) < 0.8 * len(X)), ~first"},
        "The rows are divided in date order, but not at `CUT_DAY`.",
        "Compare each row's date with `CUT_DAY`, instead of counting rows.",
        credit=0.6,
    ),
    mistake(
        "rows-out-of-order",
        {PAIRS: "X[train][::-1], X[test], y[train][::-1], y[test]"},
        "The training rows all come before the test rows, but are no longer in date order.",
        "The regression needs no shuffling, and the plots need the order.",
        credit=0.8,
    ),
    mistake("rows-lost", {">= CUT_DAY": "> X.index[X.index > CUT_DAY][0]"}, credit=0.7),
]

SCALING = [
    style(
        "min-max",
        {f"scaler = {SCALER}": "from sklearn.preprocessing import MinMaxScaler\nscaler = MinMaxScaler().fit(X_train)"},
    ),
    style(
        "by-hand",
        {
            "scaler.transform(X_train)": "(X_train - X_train.mean()) / X_train.std()",
            "scaler.transform(X_test)": "(X_test - X_train.mean()) / X_train.std()",
        },
    ),
    mistake(
        "scaler-fitted-on-all-rows",
        {"fit(X_train)": "fit(X)"},
        "A leak: the scaler is fitted on all the rows, so the test days shape the training data.",
        "This regression's predictions do not change, but most models' would. Fit the scaler after the split.",
        credit=LEAK,
    ),
    mistake(
        "scaler-fitted-on-test",
        {"fit(X_train)": "fit(X_test)"},
        "A leak: the scaler is fitted on the test rows.",
        "Nothing may be learnt from the test rows, not even their mean.",
        credit=LEAK,
    ),
    mistake(
        "scaler-refitted-on-test",
        {"transform(X_test)": "fit_transform(X_test)"},
        "A leak: the test rows are scaled with their own numbers, not with those of the training rows.",
        "`fit_transform` learns the numbers anew. The model expects the scale that it was trained on.",
        credit=LEAK,
    ),
    mistake(
        "test-not-scaled",
        {"scaler.transform(X_test)": "X_test.to_numpy()"},
        "The training rows are scaled, but the test rows are not.",
        "The model expects the scale that it was trained on.",
    ),
    mistake(
        "not-scaled",
        {"StandardScaler()": "StandardScaler(with_mean=False, with_std=False)"},
        "`X_train_scaled` holds the values of `X_train`, unscaled.",
        "A scaler returns a new table, and leaves the old one as it was.",
        credit=0.0,
    ),
    mistake(
        "off-scale",
        {"StandardScaler()": "StandardScaler(with_std=False)"},
        "The training columns have neither mean 0 and standard deviation 1, nor the range from 0 to 1.",
        "Each column has its own two numbers. Without `axis=0`, numpy takes them over the whole table.",
    ),
]

MODEL = [
    style(
        "pipeline",
        {
            "model = LinearRegression()": (
                "from sklearn.pipeline import make_pipeline\n"
                "model = make_pipeline(StandardScaler(), LinearRegression())"
            ),
            FIT: "fit(X_train, y_train)",
            "predict(X_train_scaled)": "predict(X_train)",
            "predict(X_test_scaled)": "predict(X_test)",
        },
    ),
    mistake(
        "model-fitted-on-all-rows",
        {FIT: "fit(np.vstack([X_train_scaled, X_test_scaled]), np.r_[np.ravel(y_train), np.ravel(y_test)])"},
        "A leak: the model is fitted on all the rows, the test rows included.",
        "A test says something only about rows that the model has never seen.",
        credit=LEAK,
    ),
    mistake(
        "model-fitted-on-test",
        {FIT: "fit(X_test_scaled, y_test)"},
        "A leak: the model is fitted on the test rows.",
        "A test says something only about rows that the model has never seen.",
        credit=LEAK,
    ),
    mistake(
        "model-refitted-on-test",
        {"model.predict(X_test_scaled)": "model.fit(X_test_scaled, y_test).predict(X_test_scaled)"},
        "A leak: the test predictions come from a second fit, on the test rows themselves.",
        "Fit once, on the training rows, and predict both sets with that fit.",
        credit=LEAK,
    ),
    mistake(
        "predicts-unscaled",
        {"predict(X_test_scaled)": "predict(np.asarray(X_test))"},
        "The model was fitted on scaled rows, but predicts from the unscaled `X_test`.",
        "The model expects the scale that it was trained on.",
    ),
    mistake(
        "fit-without-intercept",
        {"LinearRegression()": "LinearRegression(fit_intercept=False)"},
        "The model has no intercept.",
        "Keep the regression's default parameters.",
        credit=0.7,
    ),
]

MAE, MSE = "mean_absolute_error(actual, predicted)", "mean_squared_error(actual, predicted)"
ERRORS = [
    mistake(
        "mse-as-rmse",
        {"np.sqrt(": "("},
        "What is given as the RMSE is the MSE: the square root is missing.",
        "The RMSE is in the units of `y`, and is never below the MAE.",
        credit=0.6,
    ),
    mistake(
        "mae-without-abs",
        {MAE: "np.mean(np.ravel(actual) - np.ravel(predicted))"},
        "The errors keep their signs in the MAE, so they cancel.",
        "The A stands for absolute.",
    ),
    mistake(
        "errors-broadcast",
        {
            MAE: "np.abs(gaps := np.subtract.outer(np.ravel(actual), np.ravel(predicted))).mean()",
            MSE: "np.mean(gaps**2)",
        },
        "A column and a flat array are subtracted, which compares every prediction with every day.",
        "Print the shape of the errors: it is (m, m), and should hold m numbers.",
    ),
    mistake(
        "errors-swapped",
        {"mae_train, rmse_train": "rmse_train, mae_train", "mae_test, rmse_test": "rmse_test, mae_test"},
        "The MAE and the RMSE have changed places.",
        "The RMSE is never below the MAE.",
        credit=0.7,
    ),
    mistake(
        "errors-of-training-rows",
        {"(y_test, pred_test)": "(y_train, pred_train)"},
        "The test errors are measured on the training rows.",
        "A model always looks better on the rows that it was fitted on.",
        credit=0.4,
    ),
]

ACTUAL, PREDICTED = 'plt.plot(actual.index, actual, label="actual")', "plot(actual.index, predicted"
PLOTS = [
    style("row-numbers", {ACTUAL: "plt.plot(np.ravel(actual))", PREDICTED: "plot(predicted"}),
    mistake(
        "plot-other-days",
        {PREDICTED: "plot(predicted"},
        "`{actual}` and `{predicted}` are drawn over different horizontal values, so the days do not line up.",
        "A Series is drawn over its dates, and an array over 0, 1, 2 and so on.",
    ),
    mistake(
        "plot-not-by-day",
        {ACTUAL: "", PREDICTED: "plot(actual, predicted"},
        "`{predicted}` is drawn against something other than the days in their order.",
        "Time runs along the horizontal axis, and each of the two vectors is a line over it.",
        credit=0.4,
    ),
    mistake(
        "plot-not-lines",
        {PREDICTED: "scatter(actual.index, predicted"},
        "`{actual}` and `{predicted}` are not both drawn as lines.",
        "A line shows the order of the days.",
        credit=0.8,
    ),
    mistake(
        "plot-one-line",
        {ACTUAL: ""},
        "The plot shows only one of `{actual}` and `{predicted}` in full.",
        "Draw both on the same axes, in one cell and before `plt.show()`.",
        credit=0.4,
    ),
    mistake(
        "plot-left-out",
        {', ("Test rows", y_test, pred_test)': ""},
        "One plot is right, but none shows `{actual}` and `{predicted}`.",
        "There is one plot for the training rows, and one for the test rows.",
    ),
]

TASKS = [
    variables("variations", "variations", 10, VARIATIONS, expect=probes.variations, match=features.variations),
    function(
        "lags",
        "make_lags",
        15,
        probes.lags,
        LAGS,
        view=features.lag_columns,
        equivalent={r"range\(0,": "Lag 0 is the original column, which may be kept."},
    ),
    variables(
        "features", "X y", 20, FEATURES, expect=probes.features, match=features.features, picture=pictures.lags_held
    ),
    variables(
        "split",
        " ".join(split.NAMES),
        15,
        SPLIT,
        expect=probes.split,
        match=split.split,
        picture=pictures.rows_taken,
        equivalent={"> CUT_DAY": "The cut day may go to neither side."},
    ),
    variables(
        "scaling",
        " ".join(scaling.NAMES),
        12,
        SCALING,
        expect=probes.scaling,
        match=scaling.scaling,
        picture=pictures.spreads,
    ),
    variables(
        "model",
        "model pred_train pred_test",
        12,
        MODEL,
        expect=probes.model,
        match=forecast.model,
        picture=pictures.first_predictions,
    ),
    variables("errors", " ".join(forecast.ERRORS), 10, ERRORS, expect=probes.errors, match=forecast.errors),
    figure("plots", 6, forecast.plots, PLOTS, expect=probes.plots),
]
