# %%
import random

import matplotlib.pyplot as plt
import numpy as np

np.random.seed(42)
X = 3 * np.random.rand(100, 1)
noise = np.random.randn(100, 1)
y = np.zeros((100, 1))
X_b = np.zeros((100, 2))
for i in range(100):
    y[i][0] = 2 + 2 * X[i][0] + noise[i][0]
    X_b[i][0] = 1
    X_b[i][1] = X[i][0]


# %%
# I get confused by the shapes so I turn everything into normal lists
def to_list(vector):
    numbers = []
    for number in np.array(vector).flatten():
        numbers.append(float(number))
    return numbers


def normal_equation(X_b, y):
    transposed = np.transpose(X_b)
    square = np.dot(transposed, X_b)
    inverse = np.linalg.inv(square)
    right_side = np.dot(transposed, y)
    answer = np.dot(inverse, right_side)
    return to_list(answer)


theta = normal_equation(X_b, y)
print("theta is", theta)

# %%
intercept = theta[0]
slope = theta[1]
y_predict = []
for x in [0, 3]:
    y_predict.append(intercept + slope * x)

# %%
for i in range(100):
    plt.plot(X[i][0], y[i][0], "bo")
plt.plot([0, 3], y_predict, "r")
plt.show()

# %%
from sklearn.linear_model import LinearRegression

lin_reg = LinearRegression()
lin_reg.fit(X, y)
print(lin_reg.intercept_, lin_reg.coef_)


# %%
def predict_row(row, theta):
    prediction = 0
    for j in range(len(theta)):
        prediction = prediction + row[j] * theta[j]
    return prediction


def cal_cost(theta, X_b, y):
    theta = to_list(theta)
    y = to_list(y)
    total = 0
    for i in range(len(y)):
        difference = predict_row(X_b[i], theta) - y[i]
        total = total + difference**2
    return total / len(y)


# %%
def batch_gd(X_b, y, theta, eta, n_iterations):
    theta = to_list(theta)
    y = to_list(y)
    m = len(X_b)
    n = len(X_b[0])
    all_thetas = []
    all_costs = []
    step = 0
    while step < n_iterations:
        new_theta = []
        for j in range(n):
            derivative = 0
            for i in range(m):
                derivative += (predict_row(X_b[i], theta) - y[i]) * X_b[i][j]
            new_theta.append(theta[j] - eta * 2 * derivative / m)
        theta = new_theta
        all_thetas.append(theta)
        all_costs.append(cal_cost(theta, X_b, y))
        step = step + 1
    return theta, all_thetas, all_costs


# %%
result = batch_gd(X_b, y, [0, 0], 0.05, 25)
theta_gd = result[0]
theta_history = result[1]
cost_history = result[2]

# %%
steps = []
for i in range(len(cost_history)):
    steps.append(i + 1)
plt.plot(steps, cost_history, "o-")
plt.xlabel("step")
plt.ylabel("cost")
plt.show()


# %%
def stochastic_gd(X_b, y, theta, n_epochs, t0, t1):
    theta = to_list(theta)
    y = to_list(y)
    m = len(y)
    t = 0
    for epoch in range(n_epochs):
        for k in range(m):
            t = t + 1
            pick = random.randint(0, m - 1)
            error = predict_row(X_b[pick], theta) - y[pick]
            rate = t0 / (t + t1)
            for j in range(len(theta)):
                theta[j] = theta[j] - rate * 2 * error * X_b[pick][j]
    return theta


# %%
theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), 50, 5, 50)
print(theta_sgd)

# %%
from sklearn.linear_model import SGDRegressor

sgd_reg = SGDRegressor(max_iter=50, tol=None, penalty=None, eta0=0.05, random_state=42)
sgd_reg.fit(X, to_list(y))


# %%
def minibatch_gd(X_b, y, theta, n_epochs, batch_size, t0, t1):
    theta = to_list(theta)
    y = to_list(y)
    order = list(range(len(y)))
    count = 0
    for epoch in range(n_epochs):
        random.shuffle(order)
        for first in range(0, len(y), batch_size):
            batch = order[first : first + batch_size]
            sums = [0] * len(theta)
            for i in batch:
                miss = predict_row(X_b[i], theta) - y[i]
                for j in range(len(theta)):
                    sums[j] += miss * X_b[i][j]
            for j in range(len(theta)):
                theta[j] -= t0 / (count + t1) * 2 * sums[j] / len(batch)
            count += 1
    return theta


# %%
np.random.seed(42)
start = np.random.randn(2, 1)
theta_mbgd = minibatch_gd(X_b, y, start, 50, 20, 200, 1000)
print(theta_mbgd)
