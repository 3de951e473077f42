"""The styles and known mistakes of the data, the exact fit, its predictions and the cost."""

from grader.authoring import mistake, style

DATA = [
    mistake(
        "noise-uniform",
        {"np.random.randn(": "np.random.rand("},
        "The noise is uniform between 0 and 1, not normal.",
        "`rand` and `randn` differ by one letter. Noise should be as often below 0 as above.",
    ),
    mistake(
        "x-normal",
        {"3 * np.random.rand(": "3 * np.random.randn("},
        "`X` is drawn from a normal distribution, not a uniform one.",
        "`rand` and `randn` differ by one letter. Every x should lie between 0 and 3.",
    ),
    mistake(
        "noise-multiplied",
        {"X + np": "X * np"},
        "The noise multiplies the slope's term, instead of being added to the line.",
        "One formula in the lesson's slides has this slip. A point is the line's value plus its noise.",
    ),
    mistake(
        "noise-missing",
        {" + np.random.randn(100, 1)": ""},
        "`y` has no noise: the points lie exactly on the line.",
        "The second random draw belongs in `y`.",
    ),
    mistake(
        "other-draws",
        {"seed(42)": "seed(0)"},
        "`X` is not the first draw after `np.random.seed(42)`: the seed, generator or order of draws differs.",
        "The same seed and the same draws, in the same order, give everybody the same data.",
        credit=0.7,
    ),
    mistake(
        "other-line",
        {"2 + 2 * X": "4 + 3 * X"},
        "`y` lies around a line with intercept {intercept} and slope {slope}, which is not the statement's.",
        "Other books use other numbers. The noise is right.",
        credit=0.6,
    ),
    mistake(
        "ones-missing",
        {"np.hstack([np.ones((100, 1)), X])": "X"},
        "`X_b` has no column of ones.",
        "Without one, no parameter is free to be the intercept, and the line must pass through the origin.",
    ),
    mistake(
        "ones-last",
        {"[np.ones((100, 1)), X]": "[X, np.ones((100, 1))]"},
        "The column of ones comes after `X`, so θ would be (slope, intercept).",
        "Other books do it that way. Here the intercept comes first.",
        credit=0.8,
    ),
]

NORMAL_EQUATION = [
    style("pinv", {"np.linalg.inv(X_b.T @ X_b) @ X_b.T": "np.linalg.pinv(X_b)"}),
    style("solve", {"inv(X_b.T @ X_b) @ X_b.T @ y": "solve(X_b.T @ X_b, X_b.T @ y).ravel().tolist()"}),
    mistake(
        "inverse-missing",
        {"np.linalg.inv(": "("},
        "X_bᵀ·X_b is not inverted.",
        "The formula solves a linear system for θ. What undoes a product with a matrix?",
    ),
    mistake(
        "inverse-by-element",
        {"np.linalg.inv(X_b.T @ X_b)": "(1 / (X_b.T @ X_b))"},
        "Each entry of X_bᵀ·X_b is inverted by itself, which is not the inverse of the matrix.",
        "On arrays, `1 / A` and `A ** -1` work entry by entry. See `np.linalg`.",
    ),
]

PREDICTION = [
    mistake(
        "predicts-at-2",
        {"[1, 3]": "[1, 2]"},
        "The second prediction is made at x = 2, not at x = 3.",
        "Other books' data end at 2. Ours reach 3.",
        credit=0.6,
    ),
    mistake(
        "intercept-and-slope-swapped",
        {"[[1, 0], [1, 3]]": "[[0, 1], [3, 1]]"},
        "The intercept and the slope have changed roles in the prediction.",
        "A new row has the same layout as the rows of `X_b`.",
    ),
    mistake(
        "prediction-without-intercept",
        {"[[1, 0], [1, 3]]": "[[0, 0], [0, 3]]"},
        "The predictions leave out the intercept.",
        "What should the line give at x = 0?",
    ),
]

SKLEARN = [
    style("fitted-on-X_b", {"fit(X, y)": "fit(X_b, y)"}),
    mistake(
        "fit-swapped",
        {"fit(X, y)": "fit(y, X)"},
        "The model is fitted to predict `X` from `y`.",
        "`fit` takes the features first, then the target.",
    ),
    mistake(
        "fit-without-intercept",
        {"LinearRegression()": "LinearRegression(fit_intercept=False)"},
        "The model has no intercept: its line is forced through the origin.",
        "Either the model adds the intercept, or the features hold a column of ones.",
    ),
]

COST = [
    mistake(
        "cost-halved",
        {"return np": "return 0.5 * np"},
        "The cost is half the MSE.",
        "Other books divide by 2m, so that the gradient's 2 cancels. This lesson uses the plain mean.",
        credit=0.8,
    ),
    mistake(
        "cost-times-m",
        {"np.mean(errors**2)": "(1 / 2 * len(y)) * np.sum(errors**2)"},
        "The sum of squares is multiplied by m/2, where it should be divided by m.",
        "Python reads `1/2*m` from left to right, as (1/2)·m. This lesson's cost has no ½ either.",
        at="return",
    ),
    mistake(
        "cost-is-rmse",
        {"(errors**2)": "(errors**2) ** 0.5"},
        "This is the RMSE, the square root of the cost that was asked for.",
        "The MSE is in the target's units squared. It takes no root.",
        credit=0.7,
    ),
    mistake(
        "cost-not-averaged",
        {"np.mean": "np.sum"},
        "The squared errors are summed, not averaged.",
        "The cost should not grow just because there are more rows.",
        credit=0.6,
    ),
    mistake("fixed-row-count", {"np.mean(errors**2)": "np.sum(errors**2) / 100"}, credit=0.7),
    mistake(
        "errors-not-squared",
        {"errors**2": "errors"},
        "The errors are not squared, so those of opposite sign cancel.",
        "A cost must never fall because an error grows.",
    ),
    mistake(
        "cost-is-mae",
        {"errors**2": "np.abs(errors)"},
        "This is the mean absolute error, not the mean squared error.",
        "Squaring makes large errors count most, and gives the smooth bowl that the descents need.",
    ),
    mistake(
        "squared-after-mean",
        {"(errors**2)": "(errors) ** 2"},
        "The errors are averaged first and squared afterwards, so those of opposite sign cancel.",
        "Look at what is inside the brackets of the mean.",
    ),
    mistake(
        "errors-broadcast",
        {"theta - y": "theta - y.ravel()"},
        "A column and a flat array are subtracted, which compares every prediction with every target.",
        "Print the shape of the errors: it is (m, m), and should hold m numbers.",
    ),
]
