# %%
from functools import partial
from itertools import count

import matplotlib.pyplot as plt
import numpy as np
from sklearn import linear_model as lm


def with_bias(a):
    return np.column_stack([np.ones(len(a)), a])


def flat(*arrays):
    return [np.array(a, dtype=float).ravel() for a in arrays]


np.random.seed(42)
X, eps = 3 * np.random.rand(100, 1), np.random.randn(100, 1)
y = 2 * (1 + X) + eps
X_b = with_bias(X)


# %%
def normal_equation(A, b, /):
    solution, *_ = np.linalg.lstsq(A, np.ravel(b), rcond=None)
    return solution


theta = normal_equation(X_b, y.ravel())
ends = np.array([0.0, 3.0])
y_predict = np.polyval(theta[::-1], ends)

# %%
fig, (ax_fit, ax_cost) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
ax_fit.scatter(X[:, 0], y[:, 0], s=8)
ax_fit.axline((0, y_predict[0]), (3, y_predict[1]), color="C1")
lin_reg = lm.LinearRegression().fit(X_b, y.ravel())


# %%
def cal_cost(theta, X_b, y):
    w, b = flat(theta, y)
    r = X_b @ w - b
    return float(r @ r) / r.size


def mse_gradient(A, b):
    def grad(w, rows=slice(None)):
        B = A[rows]
        return 2 * np.einsum("ij,i->j", B, B @ w - b[rows]) / len(B)

    return grad


def schedule(t0, t1):
    clock = count()
    return lambda: t0 / (next(clock) + t1)


# %%
def batch_gd(X_b, y, theta, eta, n_iterations):
    w, b = flat(theta, y)
    H, c = 2 / len(b) * X_b.T @ X_b, 2 / len(b) * X_b.T @ b
    path = np.empty((n_iterations + 1, w.size))
    path[0] = w
    for k in range(n_iterations):
        path[k + 1] = path[k] - eta * (H @ path[k] - c)
    return path[-1], path, np.mean((path @ X_b.T - b) ** 2, axis=1)


# %%
rng = np.random.default_rng(7)
theta_gd, theta_history, cost_history = batch_gd(X_b, y, rng.standard_normal(2), eta=5e-2, n_iterations=25)
ax_cost.semilogy(cost_history)
ax_cost.set(xlabel="step", ylabel="MSE")


# %%
def stochastic_gd(X_b, y, theta, n_epochs, t0, t1, *, seed=None):
    w, b = flat(theta, y)
    rate = schedule(t0, t1)
    draws = np.random.default_rng(seed).integers(len(b), size=n_epochs * len(b))
    for row, target in zip(X_b[draws], b[draws]):
        w -= 2 * rate() * (row @ w - target) * row
    return w


theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), n_epochs=50, t0=5, t1=50)

# %%
make_sgd = partial(lm.SGDRegressor, tol=None, penalty=None, random_state=42)
sgd_reg = make_sgd(max_iter=50, eta0=0.05).fit(X, y[:, 0])


# %%
def minibatch_gd(X_b, y, theta, n_epochs, batch_size, t0, t1, *, seed=0):
    w, b = flat(theta, y)
    gen, grad, rate = np.random.default_rng(seed), mse_gradient(X_b, b), schedule(t0, t1)
    cuts = np.arange(batch_size, len(b), batch_size)
    for _ in range(n_epochs):
        for rows in np.split(gen.permutation(len(b)), cuts):
            w -= rate() * grad(w, rows)
    return w


np.random.seed(42)
theta_mbgd = minibatch_gd(X_b, y, np.random.randn(2, 1), 50, 20, t0=200, t1=1_000)
