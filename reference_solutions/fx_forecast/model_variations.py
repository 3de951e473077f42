"""The styles and known mistakes of scaling, fitting, measuring and plotting."""

from grader.authoring import style

from .mistakes import mistake

SCALER = "StandardScaler().fit(X_train)"
FIT = "fit(X_train_scaled, y_train)"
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
    ),
    mistake(
        "scaler-fitted-on-test",
        {"fit(X_train)": "fit(X_test)"},
        "A leak: the scaler is fitted on the test rows.",
        "Nothing may be learnt from the test rows, not even their mean.",
    ),
    mistake(
        "scaler-refitted-on-test",
        {"transform(X_test)": "fit_transform(X_test)"},
        "A leak: the test rows are scaled with their own numbers, not with those of the training rows.",
        "`fit_transform` learns the numbers anew. The model expects the scale that it was trained on.",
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
    ),
    mistake(
        "model-fitted-on-test",
        {FIT: "fit(X_test_scaled, y_test)"},
        "A leak: the model is fitted on the test rows.",
        "A test says something only about rows that the model has never seen.",
    ),
    mistake(
        "model-refitted-on-test",
        {"model.predict(X_test_scaled)": "model.fit(X_test_scaled, y_test).predict(X_test_scaled)"},
        "A leak: the test predictions come from a second fit, on the test rows themselves.",
        "Fit once, on the training rows, and predict both sets with that fit.",
    ),
    mistake(
        "predicts-unscaled",
        {"predict(X_test_scaled)": "predict(np.asarray(X_test))"},
        "The model was fitted on scaled rows, but predicts from the unscaled `X_test`.",
        "The model expects the scale that it was trained on.",
    ),
    mistake(
        "incomplete-rows-kept",
        {FIT: "fit(scaler.transform(X_train.shift()), y_train)"},
        "The rows that the model is fitted on still have gaps.",
        "The first few rows of the features are incomplete. Drop them from `X` and `y`, or right after the split.",
        raises=r"ValueError: Input .* contains NaN",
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
        "One plot is right, but none shows the whole of `{actual}` and `{predicted}`.",
        "There is one plot for the training rows, and one for the test rows.",
    ),
]
