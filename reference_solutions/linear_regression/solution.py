"""Linear regression by gradient descent: the reference for every algorithm of the lesson, and its worked solution."""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression, SGDRegressor

# %% data
np.random.seed(42)
X = 3 * np.random.rand(100, 1)
y = 2 + 2 * X + np.random.randn(100, 1)
X_b = np.hstack([np.ones((100, 1)), X])


# %% normal_equation
def normal_equation(X_b: np.ndarray, y: np.ndarray) -> np.ndarray:
    """θ = (XᵀX)⁻¹Xᵀy"""
    return np.linalg.inv(X_b.T @ X_b) @ X_b.T @ y


# %% theta
theta = normal_equation(X_b, y)

# %% prediction
X_new_b = np.array([[1, 0], [1, 3]])
y_predict = X_new_b @ theta

# %% prediction_plot
plt.figure()
plt.plot(X, y, ".")
plt.plot([0, 3], y_predict)

# %% sklearn
lin_reg = LinearRegression()
lin_reg.fit(X, y)


# %% cost
def cal_cost(theta: np.ndarray, X_b: np.ndarray, y: np.ndarray) -> float:
    """MSE = mean of (Xθ − y)²"""
    errors = X_b @ theta - y
    return np.mean(errors**2)


# %% batch_gd
def batch_gd(X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, eta: float, n_iterations: int) -> tuple:
    """θ ← θ − η · 2/m · Xᵀ(Xθ − y), with θ and its cost recorded after each step."""
    m = len(X_b)
    theta_history = []
    cost_history = []
    for _ in range(n_iterations):
        gradients = 2 / m * X_b.T @ (X_b @ theta - y)
        theta = theta - eta * gradients
        theta_history.append(theta)
        cost_history.append(cal_cost(theta, X_b, y))
    return theta, theta_history, cost_history


# %% batch_run
theta_start = np.random.randn(X_b.shape[1], 1)
theta_gd, theta_history, cost_history = batch_gd(X_b, y, theta_start, 0.05, 25)

# %% convergence_plot
plt.figure()
plt.plot(range(1, len(cost_history) + 1), cost_history)

# %% fit_steps
_, panels = plt.subplots(2, 4, figsize=(14, 6), sharex=True, sharey=True)
for panel, step in zip(panels.flat, [1, 2, 3, 5, 10, 15, 20, 25], strict=True):
    intercept, slope = np.ravel(theta_history[step - 1])
    panel.plot(X, y, ".")
    panel.plot([0, 3], [intercept, intercept + 3 * slope])
    panel.set_title(f"step {step}: {intercept:.2f} + {slope:.2f}·x")

# %% large_eta
theta_large_eta, _, _ = batch_gd(X_b, y, theta_start, 0.5, 25)
eta_limit = 2 / np.linalg.eigvalsh(2 / len(X_b) * X_b.T @ X_b).max()
large_eta = f"""
θ changes sign and grows at every step, and the cost with it: the descent diverges. A step multiplies the error along
each eigenvector of H by 1 − η·λ, which shrinks it only while η < 2/λ. The largest λ gives η < {eta_limit:.5f}.
"""

# %% explain_batch
explain_batch = """
Each step uses all m rows and moves against the gradient, the direction in which the cost rises fastest. Too small an η
crawls; too large a one overshoots further each time. A step's work grows in proportion to m.
"""


# %% sgd
def sgd_path(X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, n_epochs: int, t0: float, t1: float) -> list:
    """θ after each step θ ← θ − t0/(t + t1) · 2xᵀ(xθ − y), on one random row x."""
    m = len(X_b)
    path = []
    for epoch in range(n_epochs):
        for step, row in enumerate(np.random.randint(m, size=m)):
            xi, yi = X_b[row : row + 1], y[row : row + 1]
            gradients = 2 * xi.T @ (xi @ theta - yi)
            t = epoch * m + step
            eta = t0 / (t + t1)
            theta = theta - eta * gradients
            path.append(theta)
    return path


def stochastic_gd(X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, n_epochs: int, t0: float, t1: float) -> np.ndarray:
    return sgd_path(X_b, y, theta, n_epochs, t0, t1)[-1]


# %% sgd_run
theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), 50, 5, 50)

# %% sgd_regressor
sgd_reg = SGDRegressor(max_iter=50, tol=None, penalty=None, eta0=0.05, random_state=42)
sgd_reg.fit(X, y.ravel())

# %% explain_sgd
explain_sgd = """
A step uses one random row, so it is m times cheaper, and right only on average. Random rows keep the order of the data
from biasing the path. The noise never dies down by itself, so η must shrink for θ to settle.
"""


# %% minibatch_gd
def minibatch_path(
    X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, n_epochs: int, batch_size: int, t0: float, t1: float
) -> list:
    """θ after each step θ ← θ − t0/(t + t1) · 2/b · Bᵀ(Bθ − y), on a batch B of b shuffled rows."""
    m = len(X_b)
    path, t = [], 0
    for _ in range(n_epochs):
        order = np.random.permutation(m)
        for first in range(0, m, batch_size):
            t += 1
            rows = order[first : first + batch_size]
            gradients = 2 / len(rows) * X_b[rows].T @ (X_b[rows] @ theta - y[rows])
            eta = t0 / (t + t1)
            theta = theta - eta * gradients
            path.append(theta)
    return path


def minibatch_gd(
    X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, n_epochs: int, batch_size: int, t0: float, t1: float
) -> np.ndarray:
    return minibatch_path(X_b, y, theta, n_epochs, batch_size, t0, t1)[-1]


# %% minibatch_run
np.random.seed(42)
theta_mbgd = minibatch_gd(X_b, y, np.random.randn(2, 1), 50, 20, 200, 1000)

# %% explain_minibatch
explain_minibatch = """
A step averages a few random rows: cheap like SGD, and steadier, like batch descent. Larger batches mean less noise and
fewer steps in an epoch. With 1 row it is SGD, and with m rows batch descent.
"""

# %% comparison
comparison = """
| Method | Many rows | Out of core | Many features | Hyperparameters | Needs scaling | scikit-learn |
|---|---|---|---|---|---|---|
| Normal equation | fast | no | slow | 0 | no | LinearRegression |
| Batch GD | slow | no | fast | 2 | yes | none |
| SGD | fast | yes | fast | 2 or more | yes | SGDRegressor |
| Mini-batch GD | fast | yes | fast | 2 or more | yes | SGDRegressor, loosely |
"""
