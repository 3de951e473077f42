"""An XGBoost regression tree by hand: the reference for every algorithm of the lesson, and its worked solution."""

# %%
import numpy as np

grades = np.array([5.0, 6.0, 9.0, 10.0])

# %% residuals
residuals = grades - 0.5


# %% similarity
def similarity(residuals: np.ndarray, lam: float) -> float:
    """(Σr)² / (n + λ)"""
    return np.sum(residuals) ** 2 / (len(residuals) + lam)


# %% gain
def gain(left: np.ndarray, right: np.ndarray, lam: float) -> float:
    """The children's similarities, less the parent's."""
    children = similarity(left, lam) + similarity(right, lam)
    parent = similarity(np.concatenate([left, right]), lam)
    return children - parent


# %% gains
gains = {t: gain(residuals[grades < t], residuals[grades >= t], 0) for t in (grades[:-1] + grades[1:]) / 2}


# %% best_split
def best_split(x: np.ndarray, residuals: np.ndarray, lam: float) -> tuple:
    """Of the midpoints between neighbouring values of x, the one with the largest gain, and that gain."""
    values = np.unique(x)
    thresholds = (values[:-1] + values[1:]) / 2
    scores = [gain(residuals[x < t], residuals[x >= t], lam) for t in thresholds]
    best = np.argmax(scores)
    return thresholds[best], scores[best]


# %% build_tree
def build_tree(x: np.ndarray, residuals: np.ndarray, lam: float, max_depth: int, min_gain: float = -np.inf) -> dict:
    """The lesson splits whatever the gain. The xgboost library's rule is min_gain=1e-6."""
    leaf = {"residuals": list(residuals)}
    if max_depth == 0 or len(np.unique(x)) == 1:
        return leaf
    threshold, score = best_split(x, residuals, lam)
    if score <= min_gain:
        return leaf
    below = x < threshold
    left = build_tree(x[below], residuals[below], lam, max_depth - 1, min_gain)
    right = build_tree(x[~below], residuals[~below], lam, max_depth - 1, min_gain)
    return {"threshold": threshold, "gain": score, "left": left, "right": right}


# %% prune
def prune(tree: dict, gamma: float) -> dict:
    """From the bottom up, a split goes if gain − γ < 0 and both its children are leaves."""
    if "threshold" not in tree:
        return tree
    left = prune(tree["left"], gamma)
    right = prune(tree["right"], gamma)
    above_leaves = "threshold" not in left and "threshold" not in right
    if above_leaves and tree["gain"] - gamma < 0:
        return {"residuals": [*left["residuals"], *right["residuals"]]}
    return {**tree, "left": left, "right": right}


# %% leaf_value
def leaf_value(residuals: np.ndarray, lam: float) -> float:
    """Σr / (n + λ)"""
    return np.sum(residuals) / (len(residuals) + lam)


# %% predict_tree
def predict_tree(tree: dict, value: float, lam: float) -> float:
    """The value of the leaf that this x falls in."""
    while "threshold" in tree:
        tree = tree["left"] if value < tree["threshold"] else tree["right"]
    return leaf_value(tree["residuals"], lam)


# %% update
leaf_values = np.array([leaf_value(residuals[grades < 7.5], 0), leaf_value(residuals[grades >= 7.5], 0)])
corrections = np.where(grades < 7.5, leaf_values[0], leaf_values[1])
new_predictions = 0.5 + 0.25 * corrections
new_residuals = grades - new_predictions


# %% boost
def boost(
    x: np.ndarray,
    y: np.ndarray,
    n_trees: int,
    eta: float,
    lam: float,
    gamma: float,
    max_depth: int,
    min_gain: float = -np.inf,
) -> list:
    """Each tree is fitted to what the earlier ones left, until the residuals are tiny."""
    trees = []
    predictions = np.full(len(y), 0.5)
    for _ in range(n_trees):
        residuals = y - predictions
        if np.all(np.abs(residuals) < 1e-6):
            break
        grown = build_tree(x, residuals, lam, max_depth, min_gain)
        tree = prune(grown, gamma)
        outputs = np.array([predict_tree(tree, value, lam) for value in x])
        predictions = predictions + eta * outputs
        trees.append(tree)
    return trees


# %% predict
def predict(trees: list, value: float, eta: float, lam: float) -> float:
    """0.5 + η · Σ leaf values"""
    total = sum(predict_tree(tree, value, lam) for tree in trees)
    return 0.5 + eta * total
