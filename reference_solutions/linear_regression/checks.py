"""The tasks of `linear-regression`, and the mistakes that they know."""

from thetacheck_exercises.linear_regression import estimators, pictures, plots, runs, samples

from grader.authoring import figure, function, mistake, prose, style, variables

from . import probes
from .descent_variations import BATCH, MINIBATCH, STOCHASTIC

VECTORS = ("y", "theta")
ANY_START = {r"random\.rand\(|random\.seed": "accepted convention: any start and any seed"}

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
        credit=0.4,
    ),
    mistake(
        "inverse-by-element",
        {"np.linalg.inv(X_b.T @ X_b)": "(1 / (X_b.T @ X_b))"},
        "Each entry of X_bᵀ·X_b is inverted by itself, which is not the inverse of the matrix.",
        "On arrays, `1 / A` and `A ** -1` work entry by entry. See `np.linalg`.",
        credit=0.4,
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

PREDICTION_PLOT = [
    style(
        "scatter-and-axline",
        {
            "plt.plot(X, y, ": "plt.scatter(X, y, marker=",
            "plot([0, 3], y_predict)": "axline((0, theta[0, 0]), slope=theta[1, 0])",
        },
    ),
    mistake(
        "plot-axes-swapped",
        {"plot(X, y": "plot(y, X"},
        "The two axes of the plot are swapped.",
        "The horizontal values are the first argument.",
    ),
    mistake(
        "plot-other-line",
        {"[0, 3]": "[0, 1]"},
        "The line drawn over the data is not the fitted one.",
        "Give each prediction the x at which it was made.",
    ),
    mistake(
        "plot-without-line",
        {"plt.plot([0, 3], y_predict)": ""},
        "The plot shows the data, but no fitted line.",
        "Draw both on the same axes, in one cell and before `plt.show()`.",
        credit=0.3,
    ),
    mistake(
        "plot-without-data",
        {'plt.plot(X, y, ".")': ""},
        "The plot shows the fitted line, but not the points of `y` against `X`.",
        "Draw both on the same axes, in one cell and before `plt.show()`.",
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
        credit=0.3,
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
        credit=0.4,
    ),
    mistake(
        "errors-broadcast",
        {"theta - y": "theta - y.ravel()"},
        "A column and a flat array are subtracted, which compares every prediction with every target.",
        "Print the shape of the errors: it is (m, m), and should hold m numbers.",
    ),
]

BATCH_RUN = [
    mistake("wrong-setting", {"0.05": "0.1"}),
    mistake(
        "steps-from-the-optimum",
        {
            "theta_gd, theta_history, cost_history = batch_gd(X_b, y, theta_start, 0.05, 25)": (
                "theta_gd, theta_history, cost_history = theta_start, [], []\n"
                "for _ in range(25):\n"
                "    theta_gd = theta - 0.05 * 2 / len(y) * X_b.T @ (X_b @ theta_gd - y)\n"
                "    theta_history.append(theta_gd)\n"
                "    cost_history.append(cal_cost(theta_gd, X_b, y))"
            )
        },
        "Every step is taken from `theta`, the normal equation's answer, so the descent only seems to converge.",
        "The lesson's own notebook has this slip. Each step goes on from the θ that the last one left.",
    ),
]

CONVERGENCE_PLOT = [
    style("log-axis", {"plt.plot": "plt.semilogy"}),
    mistake("plot-axes-swapped", {"range(1, len(cost_history) + 1), cost_history": "cost_history, range(25)"}),
    mistake(
        "plot-not-by-step",
        {"range(1, len(cost_history) + 1)": "np.array(theta_history)[:, 0]"},
        "The costs are plotted against something other than the step.",
        "The horizontal axis counts the steps: 1, 2, 3 and so on.",
    ),
    mistake(
        "plot-other-values",
        {"), cost_history)": "), np.array(theta_history)[:, 0])"},
        "The curve drawn by step is not the whole of `cost_history`.",
        "Plot the list of costs itself, one point for each step.",
        credit=0.3,
    ),
]

FIT_STEPS = [
    mistake(
        "plot-other-steps",
        {"[step - 1]": "[step - 2]"},
        "The panels do not show the lines of steps 1, 2, 3, 5, 10, 15, 20 and 25.",
        "The lesson's own figure names other steps than it draws. Which index holds step 1?",
    ),
    mistake(
        "titles-swapped",
        {"{intercept:.2f} + {slope:.2f}·x": "slope {intercept:.2f}, intercept {slope:.2f}"},
        "The titles give the slope as the intercept, or the intercept as the slope.",
        "The lesson's own figure has this slip. θ is (intercept, slope).",
    ),
]

LARGE_ETA = [
    mistake(
        "not-diverged",
        {"0.5, 25": "0.05, 25"},
        "`theta_large_eta` is small, which 25 true steps at η = 0.5 do not leave it.",
        "Check the learning rate of this run, and that it starts away from the best θ.",
    ),
]

SGD_REGRESSOR = [
    mistake(
        "regressor-keeps-penalty",
        {"penalty=None, ": ""},
        "The regressor still has its default L2 penalty, so it minimises something other than the MSE.",
        "Regularisation stays on unless you turn it off.",
        credit=0.6,
    ),
    mistake(
        "regressor-tol-infinite",
        {"tol=None": "tol=-np.infty"},
        "An infinite `tol`, as the lesson writes it, no longer works in numpy and scikit-learn.",
        "The statement gives today's way to say “never stop early”.",
        raises=r"infty|NINF|'tol' parameter.*inf",
    ),
    mistake(
        "regressor-on-X_b",
        {"fit(X,": "fit(X_b,"},
        "The regressor is fitted on `X_b`, so it has two intercepts that share the work.",
        "It adds an intercept of its own.",
        credit=0.7,
    ),
    mistake("wrong-setting", {"eta0=0.05": "eta0=0.1"}),
]

SGD_RUN = probes.random_run("sgd", "stochastic_gd", "theta_sgd", 0.3, n_epochs=50, t0=5, t1=50)
MINIBATCH_RUN = probes.random_run(
    "minibatch_gd", "minibatch_gd", "theta_mbgd", 1, n_epochs=50, batch_size=20, t0=200, t1=1000
)

TASKS = [
    variables("data", "X y X_b", 4, DATA, view=samples.sample),
    function("normal_equation", "normal_equation", 7, probes.normal_equation, NORMAL_EQUATION, vectors=["y"]),
    variables("theta", "theta", 3, picture=pictures.line_pictures),
    variables("prediction", "y_predict", 3, PREDICTION, picture=pictures.line_pictures),
    figure("prediction_plot", 3, plots.prediction_plot, PREDICTION_PLOT, expect=probes.prediction_plot),
    variables("sklearn", "lin_reg", 4, SKLEARN, view=estimators.fitted_line),
    function(
        "cost",
        "cal_cost",
        6,
        probes.cost,
        COST,
        vectors=VECTORS,
        equivalent={"y - X_b": "equivalent: the sign is squared away"},
    ),
    function(
        "batch_gd",
        "batch_gd",
        10,
        probes.batch_gd,
        BATCH,
        view=runs.descent,
        picture=pictures.descent_pictures,
        vectors=VECTORS,
    ),
    variables(
        "batch_run",
        " ".join(runs.BATCH_RUN),
        4,
        BATCH_RUN,
        expect=probes.batch_run,
        match=runs.batch_run,
        picture=pictures.run_pictures,
        equivalent=ANY_START,
    ),
    figure("convergence_plot", 3, plots.convergence_plot, CONVERGENCE_PLOT),
    prose("fit_steps", 3, beside=figure("fit_steps", 3, plots.fit_steps, FIT_STEPS), writing=False),
    prose("large_eta", 4, beside=variables("large_eta", "theta_large_eta", 4, LARGE_ETA, match=runs.diverged)),
    prose("explain_batch", 3),
    function(
        "sgd",
        "stochastic_gd",
        11,
        probes.sgd,
        STOCHASTIC,
        vectors=VECTORS,
        equivalent={r"xi\.T \* ": "equivalent: one row has one error"},
    ),
    variables(
        "sgd_run",
        "theta_sgd",
        3,
        [mistake("wrong-setting", {"50, 5,": "25, 5,"})],
        expect=SGD_RUN,
        match=runs.random_run,
        equivalent=ANY_START,
    ),
    variables(
        "sgd_regressor", "sgd_reg", 4, SGD_REGRESSOR, expect=probes.sgd_regressor, match=estimators.sgd_regressor
    ),
    prose("explain_sgd", 3),
    function("minibatch_gd", "minibatch_gd", 12, probes.minibatch_gd, MINIBATCH, vectors=VECTORS),
    variables(
        "minibatch_run",
        "theta_mbgd",
        3,
        [mistake("wrong-setting", {"50, 20": "50, 10"})],
        expect=MINIBATCH_RUN,
        match=runs.random_run,
        equivalent=ANY_START,
    ),
    prose("explain_minibatch", 3),
    prose("comparison", 4),
]
