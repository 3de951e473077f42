"""The conventions and known mistakes of the way from the rates to the training and test rows."""

from grader.authoring import convention, rewrite, style

from .mistakes import mistake

DIFFERENCE = "rates.diff()"
LAGGED = "make_lags(variations, 3)"
PAIRS = "X[train], X[test], y[train], y[test]"

OVER_THE_DAY_BEFORE = [
    rewrite("formula", "div(A)", "CALLEE(A.shift())", tier=1),
    rewrite("formula", "A / B", "A / B.shift()", tier=1),
]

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
    ),
    mistake(
        "lags-from-zero",
        {"range(1, n_lags + 1)": "range(n_lags)"},
        "A leak: the lags start at 0, which is the same day's value, and the last one is missing.",
        "Where does `range(n)` start, and where does it stop?",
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
        "A leak: `y` and some values of `X` are of the same day.",
        "A row of `X` may hold only what is known the evening before. Has `X` more than the lags, or is `y` lagged?",
    ),
    mistake("shift-wrong-way", {"variations[TARGET]": "variations[TARGET].shift(2)"}),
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
    mistake("rows-differ", {".loc[X.index]": ""}),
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
        at="train_test_split permutation sample shuffle",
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
    ),
    mistake(
        "other-cut",
        {"X.index < CUT_DAY, X.index >= CUT_DAY": "(first := np.arange(len(X)) < 0.8 * len(X)), ~first"},
        "The rows are divided in date order, but not at the `CUT_DAY` that was given.",
        "Leave `CUT_DAY` as it came, and compare each row's whole date with it.",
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
