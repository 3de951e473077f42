# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

grades = [5, 6, 9, 10]
df = pd.DataFrame({"grade": grades, "base": 0.5}, index=list("abcd"))
df["residual"] = df["grade"].sub(df["base"])
residuals = df["residual"]
df


# %%
def similarity(residuals, lam):
    s = pd.Series(residuals)
    return s.sum() ** 2 / (s.count() + lam)


def gain(left, right, lam):
    both = pd.concat([pd.Series(left), pd.Series(right)], ignore_index=True)
    return similarity(left, lam) + similarity(right, lam) - similarity(both, lam)


# %%
cuts = df.grade.drop_duplicates().sort_values().rolling(2).mean().dropna()
gains = pd.Series({c: gain(residuals[df.grade < c], residuals[df.grade >= c], lam=0) for c in cuts}, name="gain")
sns.barplot(x=gains.index, y=gains.values)
plt.show()


# %%
def table(x, residuals):
    return pd.DataFrame({"x": list(x), "r": list(residuals)})


def best_split(x, residuals, lam):
    rows = table(x, residuals)
    candidates = pd.Series(rows.x.unique()).sort_values().rolling(2).mean().dropna()
    r, xs = rows.r.to_numpy(), rows.x.to_numpy()
    scores = pd.Series({c: gain(r[xs < c], r[xs >= c], lam) for c in candidates})
    return scores.idxmax(), scores.max()


# %%
def build_tree(x, residuals, lam, max_depth):
    rows = table(x, residuals)
    if max_depth < 1 or rows.x.nunique() == 1:
        return {"residuals": rows.r.sort_values().tolist(), "n": len(rows)}
    cut, score = best_split(rows.x.values, rows.r.values, lam)
    node = {"threshold": cut, "gain": score, "n": len(rows)}
    for side, part in rows.groupby(np.where(rows.x < cut, "left", "right")):
        node[side] = build_tree(part.x.values, part.r.values, lam, max_depth - 1)
    return node


pd.json_normalize(build_tree(df.grade, residuals, 0, 2)).T


# %%
def prune(tree, gamma):
    if tree.get("threshold") is None:
        return dict(tree)
    left, right = prune(tree["left"], gamma), prune(tree["right"], gamma)
    if "residuals" in left and "residuals" in right and tree["gain"] < gamma:
        merged = pd.concat([pd.Series(left["residuals"]), pd.Series(right["residuals"])])
        return {"residuals": merged.tolist()}
    return {**tree, "left": left, "right": right}


# %%
def leaf_value(residuals, lam):
    values = pd.Series(residuals)
    return values.sum() / (values.size + lam)


def predict_tree(tree, value, lam):
    if "residuals" in tree:
        return leaf_value(tree["residuals"], lam)
    branch = "left" if value < tree["threshold"] else "right"
    return predict_tree(tree[branch], value, lam)


# %%
df["side"] = np.where(df.grade < gains.idxmax(), "left", "right")
leaf_values = df.groupby("side")["residual"].agg(lambda s: leaf_value(s, 0))
new_predictions = df.base + 0.25 * df.side.map(leaf_values)
new_residuals = df.grade - new_predictions


# %%
def boost(x, y, n_trees, eta, lam, gamma, max_depth):
    data = pd.DataFrame({"x": x, "y": y, "pred": 0.5})
    trees = []
    for _ in range(n_trees):
        data["res"] = data.y - data.pred
        grown = build_tree(data.x, data.res, lam, max_depth)
        kept = prune(grown, gamma)
        data["pred"] += eta * data.x.apply(lambda v: predict_tree(kept, v, lam))
        trees.append(kept)
    return trees


# %%
def predict(trees, value, eta, lam):
    outputs = pd.Series([predict_tree(tree, value, lam) for tree in trees], dtype=float)
    return outputs.mul(eta).sum() + 0.5


model = boost(np.array(grades), np.array(grades), 6, 0.25, 0, 0, 2)
sns.lineplot(data=pd.DataFrame({g: [predict(model[:k], g, 0.25, 0) for k in range(7)] for g in grades}))
plt.show()
