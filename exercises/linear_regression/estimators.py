"""Reads the two scikit-learn fits."""

from typing import Any

import numpy as np

from grader.reading import Answer, Estimator, Mismatch, check_settings, compare, fitted, numbers


def _line(model: Estimator) -> dict[str, np.ndarray]:
    return {name: np.ravel(numbers(model.fitted.get(name))) for name in ("intercept_", "coef_")}


def fitted_line(lin_reg: Any) -> dict[str, np.ndarray]:
    """The same whether it was fitted on X or on X_b, whose column of ones only adds to the intercept."""
    model = fitted(lin_reg, "LinearRegression")
    if "n_features_in_" not in model.fitted:  # the coefficients were put in by hand
        raise Mismatch("not-fitted", kind=model.kind)
    line = _line(model)
    if len(line["coef_"]) == 2:
        ones = int(np.argmin(np.abs(line["coef_"]))) if model.params.get("fit_intercept") else 0
        return {"intercept_": line["intercept_"] + line["coef_"][ones], "coef_": line["coef_"][1 - ones]}
    return line


def sgd_regressor(answer: Answer, want: dict[str, Any]) -> None:
    model = fitted(answer["sgd_reg"], "SGDRegressor")
    params = {**model.params, "penalty": None if model.params.get("alpha") == 0 else model.params.get("penalty")}
    if params["penalty"] == "l2":
        raise Mismatch("regressor-keeps-penalty", place=answer.places.get("sgd_reg"))
    check_settings(params, want["params"])
    compare(_line(model), want["line"], path=("sgd_reg",))
