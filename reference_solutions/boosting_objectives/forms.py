"""How each task's answer is found in code that ignores the template."""

from thetacheck_exercises.boosting_objectives import free_form
from thetacheck_exercises.xgboost_trees.free_form.finding import LIBRARIES

from grader.authoring import Forms
from reference_solutions.xgboost_trees.experiments import clues_of_the_lesson as clues

FORMS = {
    "best_stump": Forms(free_form.stump, free_form.find_stumps, clues, LIBRARIES),
    "gradient_boosting": Forms(free_form.stumps, free_form.find_stumps, clues, LIBRARIES),
    **dict.fromkeys(("squared_error", "logistic", "fair"), Forms(free_form.objective)),
    "sigmoid": Forms(free_form.margin_alone, solvers=("scipy.special",)),
    "soft_threshold": Forms(free_form.penalty, free_form.find_tree, clues),
    **dict.fromkeys(("leaf_value", "similarity"), Forms(free_form.node, free_form.find_tree, clues)),
    "best_split": Forms(free_form.split, free_form.find_tree, clues, LIBRARIES),
    "build_tree": Forms(free_form.growth, free_form.find_tree, clues, LIBRARIES),
    "predict_margin": Forms(free_form.margins, free_form.find_margin, clues, LIBRARIES),
}
