"""Validation, early stopping and the training loop: other right answers, and known mistakes."""

from grader.authoring import mistake, style

VALIDATION_LOSSES = [
    style("clipped", {"        likelihood =": "        p = np.clip(p, 1e-7, 1 - 1e-7)\n        likelihood ="}),
    mistake(
        "losses-summed",
        {"np.mean": "np.sum"},
        "The rows' losses are added up, not averaged.",
        "A mean can be compared between sets of different sizes.",
        credit=0.7,
    ),
    mistake(
        "loss-negated",
        {"-np.mean": "np.mean"},
        "The losses are negative: this is the log-likelihood.",
        "The logarithm of a probability is below 0, and a loss should fall as the model improves.",
        credit=0.6,
    ),
    mistake(
        "loss-of-one-class",
        {" + (1 - y) * np.log(1 - p)": ""},
        "Rows with the label 0 add nothing to the loss.",
        "The loss has two terms, one for each label.",
    ),
    mistake(
        "losses-one-tree-behind",
        {"trees[:k]": "trees[: k - 1]"},
        "Each loss is that of one tree fewer: the first has no tree, and the last tree is never used.",
        "A slice leaves out its end. The first loss belongs to the model with one tree.",
        credit=0.7,
    ),
    mistake("not-accumulated", {"trees[:k]": "trees[k - 1 : k]"}),
    mistake(
        "probability-as-base",
        {"X, 0, eta": "X, 0.5, eta"},
        "The classifier starts from the margin 0.5, not 0.",
        "The base prediction 0.5 is a probability. Which margin does the sigmoid turn into 0.5?",
        credit=0.7,
    ),
    mistake("eta-missing", {"0, eta)": "0, 1)"}),
]

WAITED = "n_built - n_best >= patience"

STOPPING = [
    mistake(
        "best-counted-from-zero",
        {"return n_best,": "return n_best - 1,"},
        "`n_best` is one too low: it is the best loss's index, not a number of trees.",
        "The library's `best_iteration` counts from 0 too. Here the first loss stands for 1 tree.",
        credit=0.7,
    ),
    mistake(
        "stops-late",
        {">= patience": "> patience"},
        "Training stops one tree too late.",
        "With a patience of 1, the first tree that does not improve is the last one built.",
        credit=0.7,
    ),
    mistake(
        "never-stops",
        {WAITED: "False"},
        "`patience` has no effect: all the losses are read.",
        "Trees after the stop are never built, so their losses cannot count.",
    ),
    mistake(
        "equal-loss-improves",
        {"loss < losses": "loss <= losses"},
        "A loss that only equals the best so far counts as an improvement.",
        "A further tree must lower the loss to be worth keeping.",
        credit=0.8,
    ),
    mistake(
        "compared-with-previous",
        {"losses[n_best - 1]": "losses[max(n_built - 2, 0)]"},
        "Each loss is compared with the one before it, not with the best so far.",
        "A loss can fall and still be worse than an earlier one.",
    ),
    mistake(
        "patience-never-reset",
        {
            "    n_best = 1\n": "    n_best, improved = 1, 1\n",
            "n_best = n_built": "n_best, improved = n_built, improved + 1",
            WAITED: "n_built - improved >= patience",
        },
        "All the trees that did not improve are counted, not only those in a row.",
        "An improvement starts the count again.",
        credit=0.6,
    ),
]

SETTINGS = "    trees = []"
BUILT = "        trees.append(tree)"


def _without(position: int) -> dict[str, str]:
    return {SETTINGS: f"    settings[{position}] = 0\n{SETTINGS}"}


TRAIN = [
    style("from-scratch", {"objective(y, margin)": 'objective(y, predict_margin(trees, X, base, params["eta"]))'}),
    mistake("probability-as-base", {"(logistic, 0.0)": "(logistic, 0.5)"}, credit=0.7),
    mistake(
        "base-is-mean",
        {"np.full(len(y), base)": "np.full(len(y), np.mean(y) if base else base)"},
        "Regression starts from the mean of y, not from 0.5.",
        "Other books start from the mean, as does the library unless it is given `base_score`. This task uses 0.5.",
        credit=0.8,
    ),
    mistake("base-missing", {"np.full(len(y), base)": "np.zeros(len(y))"}, credit=0.6),
    mistake("integer-start", {"np.full(len(y),": "np.full_like(y,"}, credit=0.8),
    mistake(
        "crash-on-integers",
        {"np.full(len(y),": "np.full_like(y,", "= margin + ": "+= "},
        credit=0.7,
        raises=r"UFunc\w*Error: Cannot cast.*int",
    ),
    mistake(
        "objective-ignored",
        {"= objective(y,": "= squared_error(y,"},
        "g and h always come from the squared error, whatever the objective.",
        "The objective's name chooses the function, as well as the base margin.",
    ),
    mistake(
        "sigmoid-twice",
        {"(y, margin)": "(y, sigmoid(margin) if objective is logistic else margin)"},
        "The logistic objective is given probabilities, so the sigmoid is applied twice.",
        "Keep margins throughout training. `logistic` turns them into probabilities itself.",
        credit=0.6,
    ),
    mistake("same-tree-again", {"(y, margin)": "(y, np.full(len(y), base))"}),
    mistake("eta-missing", {'params["eta"]': "1"}),
    mistake(
        "corrections-subtracted",
        {"margin + predict": "margin - predict"},
        "Each tree's output is subtracted from the margins, which raises the loss.",
        "The leaf value already has the minus sign of a step down the gradient.",
    ),
    mistake("not-accumulated", {"= margin + ": "= base + "}),
    mistake(
        "base-added-per-tree",
        {"X, 0,": "X, base,"},
        "The base margin is added again with every tree.",
        "The margins hold it from the start. Each round adds only the new tree.",
        credit=0.6,
    ),
    mistake(
        "leaves-scaled",
        {
            "def train": "def scaled(tree, eta):\n"
            '    if "left" not in tree:\n'
            '        return {"value": eta * tree["value"]}\n'
            '    return {**tree, **{side: scaled(tree[side], eta) for side in ("left", "right")}}\n\n'
            "def train",
            BUILT: '        trees.append(scaled(tree, params["eta"]))',
        },
        "The trees' leaf values are multiplied by η.",
        "The library stores them so. Here `predict_margin` applies η, which would then act twice.",
        credit=0.8,
    ),
    mistake("penalties-swapped", {'"lambda", "alpha"': '"alpha", "lambda"'}, credit=0.6),
    mistake("alpha-ignored", _without(1), credit=0.6),
    mistake("least-size-ignored", _without(2), credit=0.6),
    mistake("gamma-ignored", _without(3), credit=0.6),
    mistake("one-tree-short", {"range(n_trees)": "range(1, n_trees)"}, credit=0.7),
    mistake("returns-early", {"\n    return trees": "\n        return trees"}),
]
