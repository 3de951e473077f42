# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression, SGDRegressor

# primera prueba, copiada de la lección
X = 2 * np.random.rand(50, 1)
y = 4 + 3 * X + np.random.randn(50, 1)
plt.plot(X, y, "g.")
plt.title("prueba")
plt.show()

# %%
# ahora sí, los datos del ejercicio
np.random.seed(42)
m = 100
X = 3 * np.random.rand(m, 1)
y = 2 + 2 * X + np.random.randn(m, 1)
X_b = np.c_[np.ones((m, 1)), X]  # añadimos x0 = 1


# %%
def normal_equation(X_b, y):
    mejor = np.linalg.inv(X_b.T.dot(X_b)).dot(X_b.T).dot(y)
    print("Parámetros óptimos:", mejor.T)
    return mejor


theta = normal_equation(X_b, y)

# %%
X_new = np.array([[0], [3]])
X_new_b = np.c_[np.ones((2, 1)), X_new]
y_predict = X_new_b.dot(theta)
plt.plot(X_new, y_predict, "r-", linewidth=2, label="Predicción")
plt.plot(X, y, "b.")
plt.axis([0, 3, 0, 12])
plt.legend()
plt.show()

# %%
lin_reg = LinearRegression()
lin_reg.fit(X, y)
lin_reg.intercept_, lin_reg.coef_


# %%
def cal_cost(theta, X, y):
    # versión de los apuntes
    return np.sum(np.square(X.dot(theta) - y)) / (2 * len(y))


print(cal_cost(theta, X_b, y))


# %%
# ¡ojo! aquí piden dividir entre m
def cal_cost(theta, X, y):
    m = len(y)
    predicciones = X.dot(theta)
    coste = (1 / m) * np.sum(np.square(predicciones - y))
    return coste


# %%
eta = 0.1
n_iterations = 200
th = np.random.randn(2, 1)
for iteration in range(n_iterations):
    gradients = 2 / m * X_b.T.dot(X_b.dot(th) - y)
    th = th - eta * gradients
th


# %%
def batch_gd(X_b, y, theta, eta, n_iterations):
    m = len(y)  # número de filas
    cost_history = np.zeros(n_iterations)
    theta_history = np.zeros((n_iterations, X_b.shape[1]))
    for it in range(n_iterations):
        gradientes = 2 / m * X_b.T.dot(X_b.dot(theta) - y)
        theta = theta - eta * gradientes
        theta_history[it, :] = theta.T
        cost_history[it] = cal_cost(theta, X_b, y)
        if it % 10 == 0:
            print("Iteración", it, "coste", cost_history[it])
    return theta, theta_history, cost_history


# %%
eta = 0.05
n_iterations = 25
inicio = np.random.randn(2, 1)
theta_gd, theta_history, cost_history = batch_gd(X_b, y, inicio, eta, n_iterations)


# %%
def dibujar(costes):
    fig, ax = plt.subplots(figsize=(8, 5))
    ax.set_ylabel("J(θ)")
    ax.set_xlabel("Iteraciones")
    ax.plot(range(len(costes)), costes, "b.")
    plt.show()


dibujar(cost_history)

# %%
eta = 0.5
theta_large_eta, historia, costes = batch_gd(X_b, y, np.random.randn(2, 1), eta, n_iterations)
plt.plot(costes)
plt.title("¡Diverge!")
plt.show()

# %%
t0, t1 = 5, 50


def learning_schedule(t):
    return t0 / (t + t1)


def stochastic_gd(X_b, y, theta, n_epochs, t0, t1):
    m = X_b.shape[0]
    for epoch in range(n_epochs):
        for i in range(m):
            random_index = np.random.randint(m)
            xi = X_b[random_index : random_index + 1]
            yi = y[random_index : random_index + 1]
            gradients = 2 * xi.T.dot(xi.dot(theta) - yi)
            eta = t0 / (epoch * m + i + t1)
            theta = theta - eta * gradients
            if epoch == 0 and i < 3 and X_b.shape[1] == 2:
                plt.plot(X_new, X_new_b.dot(theta), "b-")
    print("SGD terminado")
    return theta


n_epochs = 50
theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), n_epochs, t0, t1)
plt.plot(X, y, "k.")
plt.show()

# %%
sgd_reg = SGDRegressor(max_iter=1000, tol=1e-3, eta0=0.1)
sgd_reg.fit(X, y.ravel())
sgd_reg = SGDRegressor(max_iter=50, tol=None, penalty=None, eta0=0.05, random_state=42)
sgd_reg.fit(X, y.flatten())
print(sgd_reg.intercept_, sgd_reg.coef_)


# %%
def minibatch_gd(X_b, y, theta, n_epochs, batch_size, t0, t1):
    m = len(X_b)
    t = 0
    for epoch in range(n_epochs):
        shuffled_indices = np.random.permutation(m)
        X_b_shuffled = X_b[shuffled_indices]
        y_shuffled = y[shuffled_indices]
        for i in range(0, m, batch_size):
            t += 1
            xi = X_b_shuffled[i : i + batch_size]
            yi = y_shuffled[i : i + batch_size]
            gradients = 2 / batch_size * xi.T.dot(xi.dot(theta) - yi)
            eta = t0 / (t + t1)
            theta = theta - eta * gradients
    return theta


# %%
t0, t1 = 200, 1000
np.random.seed(42)
inicio = np.random.randn(2, 1)
theta_mbgd = minibatch_gd(X_b, y, inicio, n_epochs, 20, t0, t1)
for nombre, th in [("normal", theta), ("SGD", theta_sgd), ("mini-lotes", theta_mbgd)]:
    print(nombre, th.ravel())
