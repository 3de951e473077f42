# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import LinearRegression, SGDRegressor

sns.set_theme(style="whitegrid")
np.random.seed(42)
df = pd.DataFrame(3 * np.random.rand(100, 1), columns=["x"])
df["noise"] = np.random.randn(100, 1)
df = df.assign(one=1.0, y=lambda d: 2 + 2 * d.x + d.noise)
X = df[["x"]].to_numpy()
y = df[["y"]].to_numpy()
X_b = df[["one", "x"]].to_numpy()
df.describe()


# %%
def as_series(values):
    return pd.Series(np.ravel(values), dtype=float)


def normal_equation(X_b, y):
    design = pd.DataFrame(X_b)
    gram = design.T.dot(design)
    return pd.Series(np.linalg.solve(gram, design.T.dot(as_series(y))))


# %%
theta = normal_equation(X_b, y).set_axis(["intercept", "slope"])
line = pd.DataFrame({"x": [0, 3]}, index=["low", "high"])
line["fit"] = theta["intercept"] + theta["slope"] * line["x"]
y_predict = line["fit"]

# %%
ax = sns.scatterplot(data=df, x="x", y="y", hue=df.noise > 0)
sns.lineplot(data=line, x="x", y="fit", color="black", ax=ax)
plt.show()

# %%
lin_reg = LinearRegression().fit(df[["x"]], df["y"])
pd.DataFrame({"mine": theta, "sklearn": [lin_reg.intercept_, lin_reg.coef_[0]]})


# %%
def cal_cost(theta, X_b, y):
    errors = pd.DataFrame(X_b).dot(as_series(theta)).sub(as_series(y))
    return errors.pow(2).mean()


# %%
def batch_gd(X_b, y, theta, eta, n_iterations):
    design, target, current = pd.DataFrame(X_b), as_series(y), as_series(theta)
    log = []
    for _ in range(n_iterations):
        log.append({"theta": current, "cost": cal_cost(current, X_b, y)})
        per_row = design.mul(design.dot(current) - target, axis=0)
        current = current - eta * 2 * per_row.mean()
    return current, [entry["theta"] for entry in log], pd.Series([entry["cost"] for entry in log])


# %%
theta_gd, theta_history, cost_history = batch_gd(X_b, y, np.random.randn(2, 1), 0.05, 25)
progress = pd.DataFrame(theta_history).assign(mse=cost_history).rename_axis("step").reset_index()
progress.tail()

# %%
progress.plot(x="step", y="mse", logy=True, marker=".", title="Batch descent")
plt.show()


# %%
def stochastic_gd(X_b, y, theta, n_epochs, t0, t1):
    table = pd.DataFrame(X_b).assign(target=np.ravel(y))
    weights = np.ravel(theta).astype(float)
    for epoch in range(n_epochs):
        shuffled = table.sample(frac=1).reset_index(drop=True)
        for k, *features, target in shuffled.itertuples():
            eta = t0 / (epoch * len(table) + k + t1)
            weights = weights - eta * 2 * (np.dot(features, weights) - target) * np.array(features)
    return pd.Series(weights)


# %%
theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), 50, 5, 50)

# %%
settings = {"max_iter": 50, "tol": None, "penalty": None, "eta0": 0.05, "random_state": 42}
sgd_reg = SGDRegressor(**settings).fit(df[["x"]], df.y)


# %%
def minibatch_gd(X_b, y, theta, n_epochs, batch_size, t0, t1):
    table = pd.DataFrame(np.column_stack([X_b, y]))
    weights = np.ravel(theta).astype(float)
    t = 1
    for _ in range(n_epochs):
        mixed = table.sample(frac=1)
        for _, chunk in mixed.groupby(np.arange(len(mixed)) // batch_size):
            B, y_B = chunk.values[:, :-1], chunk.values[:, -1]
            weights = weights - t0 / (t + t1) * (2 / batch_size) * B.T.dot(B.dot(weights) - y_B)
            t += 1
    return pd.Series(weights, name="mini-batch")


# %%
np.random.seed(42)
theta_mbgd = minibatch_gd(X_b, y, np.random.randn(2, 1), n_epochs=50, batch_size=20, t0=200, t1=1000)
pd.DataFrame({"exact": theta.values, "sgd": theta_sgd, "mini-batch": theta_mbgd}).round(3)
