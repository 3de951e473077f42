"""Splits and trees: other right answers, and known mistakes."""

from grader.authoring import mistake, style

HEAVY = "all(h[side].sum() >= min_child_weight for side in sides)"
FIRST_LINE = "    parent ="

BEST_SPLIT = [
    style("last-of-ties", {"gain > max": "gain >= max"}),
    style("sums-by-difference", {"h[side].sum() >=": "h.sum() - h[~side].sum() >="}),
    mistake("threshold-not-midpoint", {"(values[:-1] + values[1:]) / 2": "values[1:]"}, credit=0.6),
    mistake("rows-unpaired", {"        values =": "        x = np.sort(x)\n        values ="}),
    mistake(
        "splits-equal-values",
        {
            "values = np.unique(x)": 'values, ranks = np.sort(x), np.argsort(np.argsort(x, kind="stable"))',
            "threshold in (values[:-1] + values[1:]) / 2": "k, threshold in enumerate((values[:-1] + values[1:]) / 2)",
            "x < threshold, x >= threshold": "ranks <= k, ranks > k",
        },
        credit=0.7,
    ),
    mistake(
        "first-feature-only",
        {"enumerate(X.T)": "enumerate(X.T[:1])"},
        "Only the first feature is tried.",
        "Every column has its own candidates. Does the function return before it has seen them all?",
    ),
    mistake(
        "last-feature-only",
        {"        values =": "        best = None, None, 0.0\n        values ="},
        "The split always comes from the last feature.",
        "The best split so far must survive from one feature to the next.",
    ),
    mistake(
        "last-threshold-skipped",
        {"np.unique(x)": "np.unique(x)[:-1]"},
        "Each feature's last threshold is never tried.",
        "k distinct values have k − 1 gaps. Count your candidates.",
        credit=0.6,
    ),
    mistake(
        "gain-without-parent",
        {"children - parent": "children"},
        "The parent's similarity is not subtracted.",
        "A gain is an improvement, so it compares the children with what there was before the split.",
    ),
    mistake("score-halved", {"gain = children - parent": "gain = (children - parent) / 2"}, credit=0.8),
    mistake(
        "rows-for-hessians",
        {"h.sum(), l": "len(h), l", "h[side].sum(), l": "side.sum(), l"},
        "The number of rows stands where H should.",
        "The two are equal only for the squared error. Add up the hessians.",
    ),
    mistake(
        "least-size-ignored",
        {HEAVY: "True"},
        "`min_child_weight` has no effect: a child of any size is allowed.",
        "Follow it to where the candidates are tried, and pass over those with a child that is too light.",
        credit=0.6,
    ),
    mistake(
        "least-size-counts-rows",
        {"h[side].sum() >=": "side.sum() >="},
        "`min_child_weight` is compared with a child's number of rows, not with its H.",
        "A node's size is the sum of its hessians, so rows that the model is sure about weigh little.",
        credit=0.7,
    ),
    mistake(
        "least-size-strict",
        {">= min_child_weight": "> min_child_weight"},
        "A child whose H equals `min_child_weight` is refused.",
        "It is the least size allowed, so equality is enough.",
        credit=0.8,
    ),
    mistake(
        "least-size-one-side",
        {"if all(": "if any("},
        "A split is allowed as soon as one child is heavy enough.",
        "Both children must reach `min_child_weight`.",
        credit=0.6,
    ),
    mistake(
        "least-size-left-only",
        {HEAVY: "h[sides[0]].sum() >= min_child_weight"},
        "Only the left child is held to `min_child_weight`.",
        "The right child can be too light as well.",
        credit=0.7,
    ),
    mistake(
        "splits-without-gain",
        {
            "None, 0.0)": "None, -np.inf)",
            "max(best[2], 1e-6)": "best[2]",
            "return best": "return best if best[1] is not None else (None, None, 0.0)",
        },
        "A split is returned even when its gain is zero or negative.",
        "The by-hand lesson splits whatever the gain. The library, which this task follows, needs more than 1e-6.",
        credit=0.7,
    ),
    mistake(
        "splits-for-tiny-gain",
        {"1e-6": "0"},
        "A split is returned for any positive gain, even one below 1e-6.",
        "Rounding can turn a gain of 0 into a tiny positive one. That is why the library asks for more.",
        credit=0.8,
    ),
    mistake("alpha-ignored", {FIRST_LINE: "    alpha = 0\n" + FIRST_LINE}, credit=0.6),
    mistake("penalties-swapped", {FIRST_LINE: "    lam, alpha = alpha, lam\n" + FIRST_LINE}, credit=0.6),
]

ABOVE_LEAVES = ' and "value" in left and "value" in right'

BUILD_TREE = [
    style("tie-pruned", {"gain < gamma": "gain <= gamma"}),
    style(
        "further-keys",
        {'{"feature"': '{**leaf, "cover": h.sum(), "feature"', ABOVE_LEAVES: ' and "left" not in {**left, **right}'},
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
        {"max_depth - 1": "max_depth"},
        "The tree grows on past `max_depth`, until nothing is left to split.",
        "Each child has one level less to use than its parent, and something must check what is left.",
    ),
    mistake(
        "feature-zero-is-no-split",
        {"feature is None": "not feature"},
        "A node whose best split is on feature 0 becomes a leaf.",
        "In a condition, 0 is as false as None. Test for None itself.",
        credit=0.7,
    ),
    mistake("sides-swapped", {"(below, ~below)": "(~below, below)"}, credit=0.6),
    mistake(
        "gamma-ignored",
        {"gain < gamma": "gain < 0"},
        "γ has no effect: nothing is ever pruned.",
        "Try a very large γ, which should leave one leaf. Does γ reach your test, and is the result kept?",
    ),
    mistake(
        "prunes-from-the-top",
        {ABOVE_LEAVES: ""},
        "A weak split is removed even when a strong split hangs below it.",
        "A poor split may open the way to a good one. Grow the children first, and then judge it.",
        credit=0.6,
        at="gamma",
    ),
    mistake(
        "prunes-above-one-leaf",
        {ABOVE_LEAVES: ' and ("value" in left or "value" in right)'},
        "A weak split is removed as soon as one of its children is a leaf.",
        "Both must be leaves, or the split below the other is lost with it.",
        credit=0.6,
    ),
    mistake(
        "pruned-leaves-averaged",
        {"in right:\n        return leaf": 'in right:\n        return {"value": (left["value"] + right["value"]) / 2}'},
        "The leaf that replaces a split gets the mean of its children's values.",
        "The children may differ in size, and the penalties act once. Use the G and H of all the rows.",
        credit=0.7,
    ),
    mistake("rows-for-hessians", {"h.sum()": "len(h)"}),
    mistake("alpha-ignored", {"    leaf =": "    alpha = 0\n    leaf ="}, credit=0.6),
    mistake("least-size-ignored", {"alpha, min_child_weight)": "alpha, 0)"}, credit=0.6),
]

PREDICT_MARGIN = [
    style("tie-goes-left", {'] < tree["threshold"]': '] <= tree["threshold"]'}),
    mistake("sides-swapped", {'] < tree["threshold"]': '] > tree["threshold"]'}, credit=0.6),
    mistake(
        "feature-ignored",
        {'row[tree["feature"]]': "row[0]"},
        "Every split tests the row's first feature, whichever feature it names.",
        "Each split says which column its threshold belongs to.",
    ),
    mistake("eta-missing", {"eta * totals": "totals"}),
    mistake(
        "eta-scales-the-base",
        {"base + eta * totals": "eta * (base + totals)"},
        "η multiplies the base margin too.",
        "With no trees at all, what should the margin be?",
        credit=0.6,
    ),
    mistake(
        "base-missing",
        {"base + eta": "eta"},
        "The base margin is left out.",
        "The trees correct a value that is already there.",
    ),
    mistake(
        "base-fixed",
        {"base + eta": "0.5 + eta"},
        "The margins start from 0.5, whatever `base` is.",
        "A classifier starts from another margin, which is why it is an argument.",
        credit=0.7,
    ),
    mistake(
        "trees-averaged",
        {"eta * totals": "eta * totals / len(trees)"},
        "The trees' outputs are averaged, as in a random forest.",
        "In boosting each tree corrects the ones before it, so their outputs add up.",
    ),
    mistake(
        "not-accumulated",
        {"in trees)": "in trees[-1:])"},
        "The margins hold only the latest tree: the earlier trees' corrections are lost.",
        "Each tree adds to what all those before it gave.",
    ),
]
