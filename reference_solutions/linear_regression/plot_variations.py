"""The styles and known mistakes of the plots."""

from grader.authoring import mistake, style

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
