"""Boosting with any loss: the reference for every algorithm of the exercise, and its worked solution."""

# %%
import numpy as np

example = np.random.RandomState(1)
features = example.uniform(0, 10, (60, 3)).round(1)
targets = (features[:, 0] - 0.5 * features[:, 1] + example.normal(0, 1.5, 60)).round(2)
labels = (targets > 2.5).astype(int)


# %% best_stump
def best_stump(x: np.ndarray, residuals: np.ndarray) -> tuple:
    """The threshold that leaves the least squared error, and the mean residual on each side of it."""
    values = np.unique(x)
    thresholds = (values[:-1] + values[1:]) / 2
    sides = [(residuals[x < t], residuals[x >= t]) for t in thresholds]
    errors = [sum(np.sum((side - side.mean()) ** 2) for side in pair) for pair in sides]
    best = np.argmin(errors)
    left, right = sides[best]
    return thresholds[best], left.mean(), right.mean()


# %% gradient_boosting
def gradient_boosting(x: np.ndarray, y: np.ndarray, n_trees: int, eta: float) -> np.ndarray:
    """From the mean of y, each stump is fitted to what the earlier ones left."""
    predictions = np.full(len(y), np.mean(y))
    for _ in range(n_trees):
        threshold, left, right = best_stump(x, y - predictions)
        predictions = predictions + eta * np.where(x < threshold, left, right)
    return predictions


# %% squared_error
def squared_error(y: np.ndarray, margin: np.ndarray) -> tuple:
    """L = ½(F − y)²"""
    g = margin - y
    h = np.ones(len(y))
    return g, h


# %% sigmoid
def sigmoid(margin: np.ndarray) -> np.ndarray:
    """From log-odds to probability."""
    return 1 / (1 + np.exp(-margin))


# %% logistic
def logistic(y: np.ndarray, margin: np.ndarray) -> tuple:
    """L = −[y·ln p + (1 − y)·ln(1 − p)]"""
    p = sigmoid(margin)
    g = p - y
    h = p * (1 - p)
    return g, h


# %% fair
def fair(y: np.ndarray, margin: np.ndarray) -> tuple:
    """L = |d| − ln(1 + |d|), with d = F − y"""
    d = margin - y
    g = d / (1 + np.abs(d))
    h = 1 / (1 + np.abs(d)) ** 2
    return g, h


# %% soft_threshold
def soft_threshold(G: float, alpha: float) -> float:
    """T(G): G moved towards 0 by α, and never past it."""
    return np.sign(G) * np.maximum(np.abs(G) - alpha, 0)


# %% leaf_value
def leaf_value(G: float, H: float, lam: float, alpha: float) -> float:
    """−T(G) / (H + λ)"""
    return -soft_threshold(G, alpha) / (H + lam)


# %% similarity
def similarity(G: float, H: float, lam: float, alpha: float) -> float:
    """T(G)² / (H + λ)"""
    return soft_threshold(G, alpha) ** 2 / (H + lam)


# %% best_split
def best_split(X: np.ndarray, g: np.ndarray, h: np.ndarray, lam: float, alpha: float, min_child_weight: float) -> tuple:
    """The feature, threshold and gain of the best split that leaves both children heavy enough."""
    best: tuple = (None, None, 0.0)
    parent = similarity(g.sum(), h.sum(), lam, alpha)
    for feature, x in enumerate(X.T):
        values = np.unique(x)
        for threshold in (values[:-1] + values[1:]) / 2:
            sides = x < threshold, x >= threshold
            if all(h[side].sum() >= min_child_weight for side in sides):
                children = sum(similarity(g[side].sum(), h[side].sum(), lam, alpha) for side in sides)
                gain = children - parent
                if gain > max(best[2], 1e-6):
                    best = feature, threshold, gain
    return best


# %% build_tree
def build_tree(
    X: np.ndarray,
    g: np.ndarray,
    h: np.ndarray,
    lam: float,
    alpha: float,
    min_child_weight: float,
    gamma: float,
    max_depth: int,
) -> dict:
    """Grown on the way down, and pruned on the way back up."""
    leaf = {"value": leaf_value(g.sum(), h.sum(), lam, alpha)}
    if max_depth == 0:
        return leaf
    feature, threshold, gain = best_split(X, g, h, lam, alpha, min_child_weight)
    if feature is None:
        return leaf
    below = X[:, feature] < threshold
    left, right = (
        build_tree(X[side], g[side], h[side], lam, alpha, min_child_weight, gamma, max_depth - 1)
        for side in (below, ~below)
    )
    if gain < gamma and "value" in left and "value" in right:
        return leaf
    return {"feature": feature, "threshold": threshold, "gain": gain, "left": left, "right": right}


# %% predict_margin
def predict_margin(trees: list, X: np.ndarray, base: float, eta: float) -> np.ndarray:
    """base + η · Σ leaf values"""

    def output(tree: dict, row: np.ndarray) -> float:
        while tree.get("left"):
            tree = tree["left"] if row[tree["feature"]] < tree["threshold"] else tree["right"]
        return tree["value"]

    totals = np.array([sum(output(tree, row) for tree in trees) for row in X])
    return base + eta * totals


# %% validation_losses
def validation_losses(trees: list, X: np.ndarray, y: np.ndarray, eta: float) -> list:
    """The mean logistic loss with one tree, with two, and so on."""
    losses = []
    for k in range(1, len(trees) + 1):
        p = sigmoid(predict_margin(trees[:k], X, 0, eta))
        likelihood = y * np.log(p) + (1 - y) * np.log(1 - p)
        losses.append(-np.mean(likelihood))
    return losses


# %% early_stopping
def early_stopping(losses: list, patience: int) -> tuple:
    """How many trees were best, and how many were built."""
    n_best = 1
    for n_built, loss in enumerate(losses, 1):
        if loss < losses[n_best - 1]:
            n_best = n_built
        if n_built - n_best >= patience:
            break
    return n_best, n_built


# %% train
def train(X: np.ndarray, y: np.ndarray, params: dict, n_trees: int) -> list:
    """The trees of the xgboost library, with tree_method="exact" and base_score=0.5."""
    objectives = {"reg:squarederror": (squared_error, 0.5), "binary:logistic": (logistic, 0.0), "fair": (fair, 0.5)}
    objective, base = objectives[params["objective"]]
    settings = [params[name] for name in ("lambda", "alpha", "min_child_weight", "gamma", "max_depth")]
    trees = []
    margin = np.full(len(y), base)
    for _ in range(n_trees):
        g, h = objective(y, margin)
        tree = build_tree(X, g, h, *settings)
        margin = margin + predict_margin([tree], X, 0, params["eta"])
        trees.append(tree)
    return trees
