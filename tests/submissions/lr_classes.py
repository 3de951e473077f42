# %%
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib import pyplot
from sklearn.linear_model import LinearRegression, SGDRegressor


@dataclass
class Problem:
    design: np.ndarray
    targets: np.ndarray

    def __post_init__(self):
        self.targets = np.reshape(self.targets, (-1, 1))

    def __len__(self):
        return self.design.shape[0]

    def __getitem__(self, rows):
        return Problem(self.design[rows], self.targets[rows])

    def errors(self, theta):
        return self.design @ np.reshape(theta, (-1, 1)) - self.targets

    def gradient(self, theta):
        return (2 / len(self) * self.design.T @ self.errors(theta)).reshape(np.shape(theta))


def make_data(*, size=100, intercept=2, slope=2, seed=42):
    np.random.seed(seed)
    features = np.random.rand(size, 1)
    features *= 3
    return features, intercept + slope * features + np.random.randn(size, 1)


X, y = make_data()
X_b = np.insert(X, 0, 1, axis=1)


# %%
def normal_equation(X_b: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(X_b) @ y


class Line:
    def __init__(self, parameters):
        self.intercept, self.slope = np.ravel(parameters)

    def __call__(self, x):
        return self.intercept + self.slope * x

    def draw(self, axes):
        grid = np.linspace(0, 3, num=50)
        axes.plot(grid, self(grid), color="crimson")


theta = normal_equation(X_b=X_b, y=y)
best = Line(theta)
y_predict = list(map(best, (0, 3)))

# %%
figure, axes = pyplot.subplots()
axes.scatter(x=X, y=y, marker="+")
best.draw(axes)

# %%
(lin_reg := LinearRegression()).fit(X=X, y=y)


# %%
def cal_cost(theta, X_b, y):
    problem = Problem(X_b, y)
    return np.linalg.norm(problem.errors(theta)) ** 2 / len(problem)


class Run(NamedTuple):
    theta: np.ndarray
    theta_history: list
    cost_history: list


def descend(problem, theta, *, eta, steps):
    for _ in range(steps):
        theta -= eta * problem.gradient(theta)
        yield theta.copy()


def batch_gd(X_b, y, theta, eta=0.1, n_iterations=1000):
    visited = list(descend(Problem(X_b, y), theta, eta=eta, steps=n_iterations))
    return Run(theta, visited, [cal_cost(each, X_b, y) for each in visited])


# %%
run = batch_gd(X_b, y, theta=np.random.randn(2, 1), n_iterations=25, eta=0.05)
theta_gd, theta_history, cost_history = run

# %%
figure, axes = pyplot.subplots()
axes.plot(*zip(*enumerate(run.cost_history, start=1)))
axes.set_yscale("log")


# %%
@dataclass
class Schedule:
    t0: float
    t1: float
    t: int = 0

    def __next__(self):
        self.t += 1
        return self.t0 / (self.t + self.t1)


def shuffled_rows(problem, epochs):
    if epochs > 0:
        yield from (problem[[i]] for i in np.random.permutation(len(problem)))
        yield from shuffled_rows(problem, epochs - 1)


def stochastic_gd(X_b, y, theta, n_epochs=10, t0=5, t1=50):
    rates = Schedule(t0=t0, t1=t1)
    for row in shuffled_rows(Problem(X_b, y), n_epochs):
        theta -= next(rates) * row.gradient(theta)
    return theta


theta_sgd = stochastic_gd(X_b, y, theta=np.random.randn(2, 1), n_epochs=50)

# %%
sgd_reg = SGDRegressor(random_state=42)
sgd_reg.set_params(max_iter=50, tol=None, penalty=None, eta0=0.05)
sgd_reg.fit(X, y.reshape(-1))


# %%
def fresh_batches(problem, size):
    for _ in range(len(problem) // size):
        yield problem[np.random.choice(len(problem), size=size, replace=False)]


def minibatch_gd(X_b, y, theta, n_epochs, batch_size, t0, t1):
    problem, pace = Problem(X_b, y), Schedule(t0, t1)
    for _ in range(n_epochs):
        for batch in fresh_batches(problem, min(batch_size, len(problem))):
            theta -= next(pace) * batch.gradient(theta)
    return theta


np.random.seed(42)
options = dict(n_epochs=50, batch_size=20, t0=200, t1=1000)
theta_mbgd = minibatch_gd(X_b, y, np.random.randn(2, 1), **options)
