"""The tasks of `xgboost-trees`. A mistake that several tasks share is worded where it first stands."""

from thetacheck_exercises.xgboost_trees import reading

from grader.authoring import function, in_any_form, variables

from . import boosting_variations as boosting
from . import forms, probes, rewrites
from . import score_variations as scores
from . import tree_variations as trees

ROWS = ("residuals", "x")
SAME_ROWS = {r"(x|grades) [<>]=? (t|[678]\.5)": "equivalent: no x lies at a midpoint, so the same rows go each way"}
GROWTH = {
    **SAME_ROWS,
    "<= 0|<= 1": "equivalent: the depth left never falls below 0, nor the distinct values below 1",
    "min_gain": "equivalent: no gain is −∞",
}
PRUNING = {"<= 0": "accepted convention: either side for gain = γ"}
DESCENT = {"<=": "accepted convention: either side for x = threshold"}
STOPPING = {r"all\(np\.abs\(residuals\) (<=|==|<) (0|\de-0[67])\)": "accepted convention: stopping near 1e-6, or never"}

AS_ASKED = [
    variables("residuals", "residuals", 4, scores.RESIDUALS),
    function(
        "similarity",
        "similarity",
        8,
        probes.node,
        scores.SIMILARITY,
        fresh=probes.fresh_node,
        rewrites=rewrites.NODE,
        lists=["residuals"],
    ),
    function("gain", "gain", 8, probes.children, scores.GAIN, fresh=probes.fresh_children, lists=["left", "right"]),
    variables(
        "gains",
        "gains",
        6,
        scores.GAINS,
        rewrites=rewrites.MIDPOINTS,
        picture=reading.gain_pictures,
        atol=0.0005,
        equivalent=SAME_ROWS,
    ),
    function(
        "best_split",
        "best_split",
        12,
        probes.best_split,
        trees.BEST_SPLIT,
        fresh=probes.fresh_best_split,
        rewrites=rewrites.SPLIT,
        view=reading.split,
        picture=reading.split_pictures,
        equivalent=SAME_ROWS,
        lists=ROWS,
    ),
    function(
        "build_tree",
        "build_tree",
        14,
        probes.build_tree,
        trees.BUILD_TREE,
        fresh=probes.fresh_build_tree,
        rewrites=rewrites.GROWTH,
        equivalent=GROWTH,
        view=reading.tree,
        picture=reading.tree_pictures,
        lists=ROWS,
    ),
    function(
        "prune",
        "prune",
        12,
        probes.prune,
        trees.PRUNE,
        fresh=probes.fresh_prune,
        rewrites=rewrites.PRUNE,
        equivalent=PRUNING,
        view=reading.tree,
        picture=reading.tree_pictures,
    ),
    function(
        "leaf_value",
        "leaf_value",
        5,
        probes.node,
        scores.LEAF_VALUE,
        fresh=probes.fresh_node,
        rewrites=rewrites.NODE,
        lists=["residuals"],
    ),
    function(
        "predict_tree",
        "predict_tree",
        7,
        probes.predict_tree,
        trees.PREDICT_TREE,
        fresh=probes.fresh_predict_tree,
        equivalent=DESCENT,
    ),
    variables(
        "update",
        "leaf_values new_predictions new_residuals",
        6,
        boosting.UPDATE,
        view=reading.update,
        equivalent=SAME_ROWS,
    ),
    function(
        "boost",
        "boost",
        12,
        probes.boost,
        boosting.BOOST,
        fresh=probes.fresh_boost,
        rewrites=rewrites.BOOST,
        view=reading.trees,
        equivalent=STOPPING,
        picture=reading.tree_pictures,
    ),
    function("predict", "predict", 6, probes.predict, boosting.PREDICT, fresh=probes.fresh_predict),
]
TASKS = in_any_form(AS_ASKED, forms.FORMS)
