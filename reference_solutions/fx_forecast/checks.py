"""The tasks of `fx-forecast`. A mistake that several tasks share is worded where it first stands."""

from thetacheck_exercises.fx_forecast import features, forecast, free_form, pictures, scaling, split

from grader.authoring import Forms, figure, function, in_any_form, variables

from . import model_variations as models
from . import probes
from . import table_variations as tables
from .own_table import own_data

__all__ = ["TASKS", "own_data"]


AS_ASKED = [
    variables(
        "variations",
        "variations",
        10,
        tables.VARIATIONS,
        expect=probes.variations,
        match=features.variations,
        rewrites=tables.OVER_THE_DAY_BEFORE,
    ),
    function(
        "lags",
        "make_lags",
        15,
        probes.lags,
        tables.LAGS,
        view=features.lag_columns,
        fresh=probes.fresh_lags,
        equivalent={r"range\(0,": "Lag 0 is the original column, which may be kept."},
    ),
    variables(
        "features",
        "X y",
        20,
        tables.FEATURES,
        expect=probes.features,
        match=features.features,
        picture=pictures.lags_held,
    ),
    variables(
        "split",
        " ".join(split.NAMES),
        15,
        tables.SPLIT,
        expect=probes.split,
        match=split.split,
        picture=pictures.rows_taken,
        equivalent={"> CUT_DAY": "The cut day may go to neither side."},
    ),
    variables(
        "scaling",
        " ".join(scaling.NAMES),
        12,
        models.SCALING,
        expect=probes.scaling,
        match=scaling.scaling,
        picture=pictures.spreads,
    ),
    variables(
        "model",
        "model pred_train pred_test",
        12,
        models.MODEL,
        expect=probes.model,
        match=forecast.model,
        picture=pictures.first_predictions,
    ),
    variables("errors", " ".join(forecast.ERRORS), 10, models.ERRORS, expect=probes.errors, match=forecast.errors),
    figure("plots", 6, forecast.plots, models.PLOTS, expect=probes.plots),
]
TASKS = in_any_form(AS_ASKED, {"lags": Forms(free_form.layouts, free_form.find_lags)})
