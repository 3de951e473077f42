"""The tasks of `xgboost-trees`, and the mistakes that they know. A shared code is worded where it first stands."""

from thetacheck_exercises.xgboost_trees import reading

from grader.authoring import convention, function, mistake, style, variables

from . import probes

DENOMINATOR = "(len(residuals) + lam)"

RESIDUALS = [
    mistake(
        "residuals-reversed",
        {"grades - 0.5": "0.5 - grades"},
        "The residuals are predicted minus observed, so every sign is flipped.",
        "A residual is what must be added to the prediction to reach the observation.",
    ),
    mistake(
        "base-is-mean",
        {"0.5": "grades.mean()"},
        "The base prediction is the mean of y, not 0.5.",
        "Other books start from the mean, as plain gradient boosting does. This lesson starts from 0.5.",
        credit=0.8,
    ),
    mistake(
        "base-missing",
        {" - 0.5": ""},
        "The base prediction is 0 here, not 0.5.",
        "The model predicts something before it has any tree.",
    ),
]

SIMILARITY = [
    mistake(
        "sum-of-squares",
        {"np.sum(residuals) ** 2": "np.sum(np.square(residuals))"},
        "The residuals are squared before they are added, so those of opposite sign cannot cancel.",
        "Similarity rewards agreement. What should it be for the residuals 3 and −3?",
    ),
    mistake(
        "similarity-not-squared",
        {" ** 2": ""},
        "The sum of the residuals is not squared: this is the leaf value, not the similarity.",
        "A node of large negative residuals agrees as well as one of large positive ones.",
    ),
    mistake(
        "lambda-outside",
        {DENOMINATOR: "len(residuals) + lam"},
        "λ is added to the whole fraction, instead of to its denominator.",
        "Division binds tighter than addition. A larger λ should shrink the result.",
        credit=0.6,
    ),
    mistake(
        "lambda-ignored",
        {" + lam": ""},
        "λ has no effect: the result is always that of λ = 0.",
        "The example has λ = 0, which hides this. Follow `lam` into every formula and call that needs it.",
        credit=0.6,
    ),
]

GAIN = [
    style("lists", {"np.concatenate([left, right])": "list(left) + list(right)"}),
    mistake(
        "gain-without-parent",
        {"children - parent": "children"},
        "The parent's similarity is not subtracted.",
        "A gain is an improvement, so it compares the children with what there was before the split.",
        at="return",
    ),
    mistake(
        "gain-adds-parent",
        {"children - parent": "children + parent"},
        "The parent's similarity is added, not subtracted.",
        "A split that changes nothing should gain nothing.",
    ),
    mistake(
        "gain-reversed",
        {"children - parent": "parent - children"},
        "The gain has the wrong sign: the children are subtracted from the parent.",
        "A good split has a large positive gain.",
    ),
    mistake(
        "gain-halved",
        {"    return ": "    children, parent = children / 2, parent / 2\n    return "},
        "The gain is half of what this lesson defines.",
        "Other books, and the XGBoost paper, put ½ in front. This lesson does not, and nor does the library.",
        credit=0.8,
    ),
    mistake(
        "parent-added-by-element",
        {"np.concatenate([left, right])": "[np.sum(left) + np.sum(right)]"},
        "The parent is counted as one row, not as the rows of both children.",
        "The parent holds every residual of the left child and of the right one.",
    ),
    mistake(
        "parent-without-lambda",
        {"right]), lam)": "right]), 0)"},
        "The parent's similarity is worked out without λ.",
        "All three similarities use the same λ.",
        credit=0.6,
    ),
]

GAINS = [
    mistake(
        "gains-with-lambda",
        {"t], 0)": "t], 1)"},
        "These are the gains for λ = 1.",
        "The worked example has no regularisation.",
        credit=0.6,
    ),
    mistake(
        "gains-rounded",
        {"/ 2}": "/ 2}\ngains = {t: round(score, 2) for t, score in gains.items()}"},
        "The gains are rounded to two decimals.",
        "Round when you print, and store the whole number.",
        credit=0.9,
    ),
    mistake(
        "similarities-as-gains",
        {"t: gain(": "t: similarity(residuals, 0) + gain("},
        "These are the children's similarities added up, not gains.",
        "The lesson's pruning example mixes the two up as well. A gain compares the children with their parent.",
    ),
]

BEST_SPLIT = [
    style("last-of-ties", {"np.argmax(scores)": "len(scores) - 1 - np.argmax(scores[::-1])"}),
    mistake(
        "threshold-not-midpoint",
        {"(values[:-1] + values[1:]) / 2": "values[1:]"},
        "The threshold is a value of x itself, not the midpoint between two.",
        "A new x may fall in the gap between two rows. Which side should it go to?",
        credit=0.6,
    ),
    mistake(
        "least-gain",
        {"np.argmax": "np.argmin"},
        "The split with the smallest gain is chosen.",
        "A gain is an improvement, not a cost.",
    ),
    mistake(
        "largest-threshold",
        {"np.argmax(scores)": "np.argmax(thresholds)"},
        "The last threshold is always chosen, whatever its gain.",
        "`max` compares pairs by their first item, and a best-so-far that is never updated loses to every candidate.",
        credit=0.4,
    ),
    mistake(
        "x-not-sorted",
        {"np.unique(x)": "np.array(list(dict.fromkeys(x)))"},
        "The thresholds lie between neighbours in the given order of x, not in sorted order.",
        "The example's grades happen to be sorted. Other data are not.",
    ),
    mistake(
        "residuals-left-unsorted",
        {"    values =": "    x = np.sort(x)\n    values ="},
        "x is sorted but the residuals are not, so rows get other rows' residuals.",
        "Reorder both in the same way, or select with a mask and reorder neither.",
    ),
    mistake(
        "splits-on-residuals",
        {"    values =": "    x = residuals\n    values ="},
        "The rows are split by their residuals, not by x.",
        "In the example x and y are the same numbers, which hides this. A new row has an x, but no residual yet.",
        credit=0.4,
    ),
    mistake(
        "last-threshold-skipped",
        {"    scores =": "    thresholds = thresholds[: max(1, len(thresholds) - 1)]\n    scores ="},
        "The last threshold is never tried.",
        "k distinct values have k − 1 gaps. Count your candidates.",
        credit=0.6,
    ),
    mistake(
        "negative-gains-ignored",
        {"    return thr": "    if scores[best] <= 0:\n        return None, 0\n    return thr"},
        "When every gain is negative, no split is returned.",
        "With λ > 0 all the gains can be below 0, even at λ = 0.5 in the example. What does your best gain start at?",
        credit=0.7,
    ),
    mistake(
        "split-returned-swapped",
        {"thresholds[best], scores[best]": "scores[best], thresholds[best]"},
        "The gain is returned first, and the threshold second.",
        "The task asks for (threshold, gain).",
        credit=0.7,
    ),
]

BUILD_TREE = [
    convention("stops-like-the-library", {"score <= min_gain": "score <= 1e-6"}),
    style(
        "further-keys",
        {'{"threshold": threshold,': '{"residuals": residuals, "cover": len(x), "threshold": threshold,'},
    ),
    mistake(
        "one-level-too-deep",
        {"max_depth == 0": "max_depth < 0"},
        "The tree grows one level deeper than `max_depth`.",
        "With a depth of 1 there is one split, and its children are leaves.",
        credit=0.7,
    ),
    mistake(
        "one-level-too-shallow",
        {"max_depth == 0": "max_depth <= 1"},
        "The tree stops one level short of `max_depth`.",
        "Depth counts splits, not nodes: with a depth of 1 there is one split.",
        credit=0.7,
    ),
    mistake(
        "depth-ignored",
        {"max_depth == 0 or ": ""},
        "The tree grows on past `max_depth`, until nothing is left to split.",
        "Each child has one level less to use than its parent, and something must check what is left.",
    ),
    mistake(
        "children-swapped",
        {'"left": left, "right": right': '"left": right, "right": left'},
        "The left and right sides are swapped.",
        "Rows with x below the threshold go left.",
        credit=0.6,
    ),
    mistake(
        "small-gains-refused",
        {"    if score <= ": "    if score < 0.1 or score <= "},
        "A node is not split when its best gain is small, though above 0.",
        "Growing takes any gain above 1e-6. Weak splits are the business of pruning.",
        credit=0.7,
    ),
    mistake(
        "pairs-never-split",
        {"len(np.unique(x)) == 1": "len(np.unique(x)) == 1 or len(x) <= 2"},
        "A node with two rows is never split.",
        "The least node size is 1, so two different values of x can still be parted.",
        credit=0.7,
    ),
]

ABOVE_LEAVES = '"threshold" not in left and "threshold" not in right'
MERGED = '[*left["residuals"], *right["residuals"]]'
GATHER = 'def gather(t):\n    return t["residuals"] if "residuals" in t else gather(t["left"]) + gather(t["right"])\n\n'

PRUNE = [
    style("tie-pruned", {"gamma < 0": "gamma <= 0"}),
    style(
        "in-place",
        {'return {**tree, "left": left, "right": right}': "tree.update(left=left, right=right)\n    return tree"},
    ),
    mistake(
        "prunes-from-the-top",
        {"def prune": GATHER + "def prune", "if above_leaves and ": "if ", MERGED: "gather(tree)"},
        "A weak split is removed even when a strong split hangs below it.",
        "A poor split may open the way to a good one. Only a split whose children are both leaves can go.",
        at="gamma",
    ),
    mistake(
        "prunes-one-level",
        {ABOVE_LEAVES: '"threshold" not in tree["left"] and "threshold" not in tree["right"]'},
        "Only the lowest splits are judged: a split whose children have just become leaves is not.",
        "Prune the children first, and then look at what they have become.",
        credit=0.6,
    ),
    mistake(
        "prunes-the-good",
        {"gamma < 0": "gamma > 0"},
        "The splits that gain more than γ are removed, and the weak ones are kept.",
        "γ is a price. Which splits fail to pay it?",
    ),
    mistake(
        "never-prunes",
        {'    if "threshold" not in tree:': "    if True:"},
        "The tree comes back as it was: nothing is ever pruned.",
        "Try a very large γ, which should leave one leaf. Is your test ever true, and is its result kept?",
        credit=0,
    ),
    mistake(
        "gamma-ignored",
        {'["gain"] - gamma': '["gain"]'},
        "γ has no effect: only splits with a negative gain are removed.",
        "A split must gain at least γ to stay.",
        credit=0.4,
    ),
    mistake(
        "merged-leaf-loses-rows",
        {MERGED: 'left["residuals"]'},
        "The leaf that replaces a split keeps only the left child's residuals.",
        "Pruning removes a question, not any rows.",
    ),
]

LEAF_VALUE = [
    mistake("lambda-ignored", {" + lam": ""}, credit=0.6),
    mistake("lambda-outside", {DENOMINATOR: "len(residuals) + lam"}, credit=0.6),
    mistake(
        "leaf-squared",
        {"np.sum(residuals)": "np.sum(residuals) ** 2"},
        "The sum is squared: this is the similarity, not the leaf value.",
        "A correction has a sign, and the units of y.",
    ),
    mistake(
        "leaf-negated",
        {"np.sum": "-np.sum"},
        "The leaf value has the wrong sign.",
        "Other books write −G/(H + λ), with gradients. A residual is already the negative gradient.",
        credit=0.7,
    ),
]

PREDICT_TREE = [
    style("tie-goes-left", {"value <": "value <="}),
    mistake("children-swapped", {"value <": "value >"}, credit=0.6),
    mistake(
        "tree-output-with-base",
        {"return leaf": "return 0.5 + leaf"},
        "The base prediction is added to the output of a single tree.",
        "It is added once, to the sum of all the trees.",
        credit=0.6,
    ),
]

UPDATE = [
    convention("residuals-less-step", {"grades - new_predictions": "residuals - 0.25 * corrections"}),
    mistake(
        "prediction-as-residual",
        {"= grades - new_predictions": "= new_predictions"},
        "`new_residuals` holds the new predictions.",
        "The lesson calls 1.75 a new residual, but it is a prediction. A residual is what is still missing.",
        credit=0.6,
    ),
    mistake("residuals-reversed", {"grades - new_predictions": "new_predictions - grades"}, credit=0.6),
    mistake(
        "eta-missing",
        {"0.25 * corrections\nnew": "corrections\nnew"},
        "The leaf values are added whole, without the learning rate η.",
        "Each tree takes only a part of its correction.",
    ),
    mistake(
        "update-without-base",
        {"0.5 + ": ""},
        "The base prediction is left out.",
        "A tree corrects a prediction that is already there.",
    ),
    mistake(
        "base-subtracted-twice",
        {"grades - new_predictions": "residuals - new_predictions"},
        "The new predictions are subtracted from the old residuals, so the base prediction is taken off twice.",
        "A residual is the observation minus the prediction.",
        credit=0.6,
    ),
]

BOOST = [
    mistake(
        "stale-residuals",
        {"y - predictions": "y - 0.5"},
        "Every tree is fitted to the first residuals, so all the trees are alike.",
        "Each tree corrects what those before it left.",
        credit=0.4,
    ),
    mistake(
        "fits-the-targets",
        {"y - predictions": "y - 0.0"},
        "Every tree is fitted to y itself, not to the residuals.",
        "A tree learns what the predictions still lack.",
        credit=0.3,
    ),
    mistake("residuals-reversed", {"y - predictions": "predictions - y"}),
    mistake("base-is-mean", {"len(y), 0.5": "len(y), np.mean(y)"}, credit=0.8),
    mistake("base-missing", {"len(y), 0.5": "len(y), 0.0"}, credit=0.6),
    mistake("eta-missing", {"eta * outputs": "outputs"}),
    mistake(
        "corrections-subtracted",
        {"predictions + eta": "predictions - eta"},
        "Each tree's output is subtracted from the predictions, which moves them away from y.",
        "A positive residual means that the prediction is too low.",
    ),
    mistake(
        "corrections-not-accumulated",
        {"= predictions + ": "= 0.5 + "},
        "The predictions hold only the latest tree: the earlier trees' corrections are lost.",
        "Each round adds to the predictions of the round before.",
    ),
    mistake(
        "trees-not-pruned",
        {"prune(grown, gamma)": "grown"},
        "The trees are not pruned: γ has no effect.",
        "Prune each tree before you use it, and keep what `prune` returns.",
        credit=0.6,
    ),
    mistake(
        "updates-with-unpruned-tree",
        {"predict_tree(tree,": "predict_tree(grown,"},
        "The predictions are updated with the tree as it was before pruning.",
        "The tree that is kept must be the one that moves the predictions.",
        credit=0.6,
    ),
    mistake(
        "integer-predictions",
        {"np.full(len(y), 0.5)": "np.full_like(y, 0.5)"},
        "When y holds integers, the base prediction 0.5 is cut down to 0.",
        "An array made “like” y has y's type. The predictions must be floats.",
        credit=0.8,
    ),
    mistake(
        "predictions-truncated",
        {"np.full(len(y), 0.5)": "np.full_like(y, 0.5)", "predictions = predictions": "predictions[:] = predictions"},
        "When y holds integers, the predictions are cut down to whole numbers.",
        "An array made “like” y has y's type. The predictions must be floats.",
        credit=0.8,
    ),
    mistake(
        "crash-on-integers",
        {"residuals = y - predictions": "residuals = y.copy()\n        residuals -= predictions"},
        "The function fails when y holds integers: floats are written into an integer array.",
        "A copy of y has y's type. Predictions and residuals must be floats.",
        credit=0.7,
        raises=r"UFunc\w*Error: Cannot cast.*int",
    ),
    mistake(
        "one-tree-short",
        {"range(n_trees)": "range(1, n_trees)"},
        "There is one tree fewer than `n_trees`.",
        "The base prediction does not count as a tree.",
        credit=0.7,
    ),
    mistake(
        "returns-early",
        {"\n    return trees": "\n        return trees"},
        "The outer loop's work is done only once, however many passes are asked for.",
        "Look at the indentation of `return`, and at what the loop runs over.",
        credit=0.4,
    ),
]

PREDICT = [
    mistake(
        "eta-scales-the-base",
        {"0.5 + eta * total": "eta * (0.5 + total)"},
        "η multiplies the base prediction too.",
        "With no trees at all, what should the prediction be?",
        credit=0.6,
    ),
    mistake("eta-missing", {"eta * total": "total"}),
    mistake("update-without-base", {"0.5 + eta": "eta"}),
    mistake(
        "base-added-per-tree",
        {"0.5 + eta": "0.5 * len(trees) + eta"},
        "The base prediction is added once for every tree.",
        "It is where the sum starts.",
        credit=0.6,
    ),
    mistake(
        "trees-averaged",
        {"eta * total": "eta * total / len(trees)"},
        "The trees' outputs are averaged, as in a random forest.",
        "In boosting each tree corrects the ones before it, so their outputs add up.",
    ),
    mistake("corrections-not-accumulated", {"in trees)": "in trees[-1:])"}),
]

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

TASKS = [
    variables("residuals", "residuals", 4, RESIDUALS),
    function("similarity", "similarity", 8, probes.node, SIMILARITY, lists=["residuals"]),
    function("gain", "gain", 8, probes.children, GAIN, lists=["left", "right"]),
    variables("gains", "gains", 6, GAINS, picture=reading.gain_pictures, atol=0.0005, equivalent=SAME_ROWS),
    function(
        "best_split",
        "best_split",
        12,
        probes.best_split,
        BEST_SPLIT,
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
        BUILD_TREE,
        equivalent=GROWTH,
        view=reading.tree,
        picture=reading.tree_pictures,
        lists=ROWS,
    ),
    function(
        "prune", "prune", 12, probes.prune, PRUNE, equivalent=PRUNING, view=reading.tree, picture=reading.tree_pictures
    ),
    function("leaf_value", "leaf_value", 5, probes.node, LEAF_VALUE, lists=["residuals"]),
    function("predict_tree", "predict_tree", 7, probes.predict_tree, PREDICT_TREE, equivalent=DESCENT),
    variables(
        "update", "leaf_values new_predictions new_residuals", 6, UPDATE, view=reading.update, equivalent=SAME_ROWS
    ),
    function(
        "boost",
        "boost",
        12,
        probes.boost,
        BOOST,
        view=reading.trees,
        equivalent=STOPPING,
        picture=reading.tree_pictures,
    ),
    function("predict", "predict", 6, probes.predict, PREDICT),
]
