"""The known mistakes of the runs with the lesson's settings."""

from grader.authoring import mistake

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
