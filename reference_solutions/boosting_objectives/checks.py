"""The tasks of `boosting-objectives`. A mistake that several tasks share is worded where it first stands."""

from typing import Any

from thetacheck_exercises.boosting_objectives import pictures, reading

from grader.authoring import function
from grader.task import Hook, Task, Variation

from . import objective_variations as objectives
from . import probes
from . import training_variations as training
from . import tree_variations as trees


def _task(name: str, points: float, inputs: Hook, variations: list[Variation], **more: Any) -> Task:
    return function(name, name, points, inputs, variations, **more)


OBJECTIVE = {"view": reading.derivatives, "picture": pictures.derivatives}

TASKS = [
    _task("best_stump", 6, probes.best_stump, objectives.BEST_STUMP, view=reading.stump, picture=pictures.stump),
    _task("gradient_boosting", 8, probes.gradient_boosting, objectives.GRADIENT_BOOSTING, picture=pictures.fit),
    _task("squared_error", 4, probes.regression, objectives.SQUARED_ERROR, **OBJECTIVE),
    _task("sigmoid", 3, probes.sigmoid, objectives.SIGMOID, picture=pictures.probabilities),
    _task("logistic", 6, probes.logistic, objectives.LOGISTIC, **OBJECTIVE),
    _task("fair", 7, probes.regression, objectives.FAIR, **OBJECTIVE),
    _task("soft_threshold", 5, probes.soft_threshold, objectives.SOFT_THRESHOLD),
    _task("leaf_value", 5, probes.node, objectives.LEAF_VALUE),
    _task("similarity", 5, probes.node, objectives.SIMILARITY),
    _task("best_split", 12, probes.best_split, trees.BEST_SPLIT, view=reading.split, picture=pictures.split),
    _task("build_tree", 12, probes.build_tree, trees.BUILD_TREE, view=reading.tree, picture=pictures.tree),
    _task("predict_margin", 6, probes.predict_margin, trees.PREDICT_MARGIN),
    _task("validation_losses", 5, probes.validation_losses, training.VALIDATION_LOSSES, picture=pictures.losses),
    _task(
        "early_stopping",
        6,
        probes.early_stopping,
        training.EARLY_STOPPING,
        view=reading.counts,
        picture=pictures.stopping,
    ),
    _task("train", 10, probes.train, training.TRAIN, view=reading.trees, picture=pictures.trees),
]
