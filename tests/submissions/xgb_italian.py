# %%
import matplotlib.pyplot as plt
import numpy as np

grades = np.array([5, 6, 9, 10])
lam = 0
eta = 0.25
gamma = 0
media = grades.mean()
residuals = grades - media  # prova con la media, come sul libro
print(residuals)

# %%
previsione = 0.5
residuals = grades - previsione
print("Residui:", residuals)


# %%
def similarity(residuals):
    return sum(residuals) ** 2 / len(residuals)


print("Similarità della radice:", similarity(residuals))


# %%
# rifatta con lambda
def similarity(residui, l):
    somma = np.sum(residui)
    return somma**2 / (len(residui) + l)


def gain(sx, dx, l):
    padre = list(sx) + list(dx)
    guadagno = similarity(sx, l) + similarity(dx, l) - similarity(padre, l)
    return guadagno


# %%
gains = {}
for i in range(len(grades) - 1):
    soglia = (grades[i] + grades[i + 1]) / 2
    left = residuals[grades < soglia]
    right = residuals[grades >= soglia]
    gains[soglia] = gain(left, right, lam)
    print(f"Grade < {soglia}: guadagno {gains[soglia]:.2f}")

# e se lambda fosse 1?
for soglia in gains:
    print(soglia, gain(residuals[grades < soglia], residuals[grades > soglia], 1))


# %%
def best_split(x, residuals, lam):
    coppie = sorted(zip(x, residuals))
    x = [c[0] for c in coppie]
    residuals = [c[1] for c in coppie]
    migliore = (None, -np.inf)
    for i in range(1, len(x)):
        if x[i] == x[i - 1]:
            continue
        g = gain(residuals[:i], residuals[i:], lam)
        if g > migliore[1]:
            migliore = ((x[i - 1] + x[i]) / 2, g)
    print("Soglia migliore:", migliore[0])
    return migliore


# %%
def build_tree(x, residuals, lam, max_depth, livello=0):
    x = np.array(x)
    residuals = np.array(residuals)
    if len(set(x)) == 1 or livello >= max_depth:
        return {"residuals": list(residuals)}
    soglia, g = best_split(x, residuals, lam)
    sx = x < soglia
    left = build_tree(x[sx], residuals[sx], lam, max_depth, livello + 1)
    right = build_tree(x[~sx], residuals[~sx], lam, max_depth, livello + 1)
    return {"threshold": soglia, "gain": g, "left": left, "right": right}


tree = build_tree(grades, residuals, lam, 2)
tree


# %%
def è_foglia(nodo):
    return "left" not in nodo.keys()


def prune(albero, gamma):
    if not è_foglia(albero):
        for lato in ["left", "right"]:
            albero[lato] = prune(albero[lato], gamma)
        differenza = albero["gain"] - gamma
        if differenza < 0 and è_foglia(albero["left"]) and è_foglia(albero["right"]):
            print("Poto il ramo con soglia", albero["threshold"])
            albero = {"residuals": albero["left"]["residuals"] + albero["right"]["residuals"]}
    return albero


for gamma in [0, 1, 130]:
    print(gamma, prune(build_tree(grades, residuals, lam, 2), gamma))


# %%
def leaf_value(residui, l):
    uscita = np.sum(residui) / (len(residui) + l)
    return uscita


def predict_tree(albero, valore, l):
    if è_foglia(albero):
        return leaf_value(albero["residuals"], l)
    elif valore <= albero["threshold"]:
        return predict_tree(albero["left"], valore, l)
    else:
        return predict_tree(albero["right"], valore, l)


# %%
tree = build_tree(grades, residuals, lam, 1)
leaf_values = [leaf_value(tree["left"]["residuals"], lam), leaf_value(tree["right"]["residuals"], lam)]
new_predictions = np.zeros(4)
for i, voto in enumerate(grades):
    new_predictions[i] = previsione + eta * predict_tree(tree, voto, lam)
new_residuals = grades - new_predictions


# %%
def boost(x, y, n_trees, eta, lam, gamma, max_depth):
    previsioni = np.ones(len(y)) * 0.5
    alberi = []
    errori = []
    for n in range(n_trees):
        residui = y - previsioni
        albero = prune(build_tree(x, residui, lam, max_depth), gamma)
        alberi.append(albero)
        for i in range(len(x)):
            previsioni[i] += eta * predict_tree(albero, x[i], lam)
        errori.append(np.mean(residui**2))
    plt.plot(errori, "o-")
    plt.title("Errore a ogni albero")
    plt.show()
    return alberi


# %%
def predict(alberi, valore, eta, l):
    totale = 0
    for albero in alberi:
        totale += predict_tree(albero, valore, l)
    return 0.5 + eta * totale


for eta in [0.25, 0.8]:
    trees = boost(grades, grades, 8, eta, lam, 0, 2)
    print(eta, [round(predict(trees, voto, eta, lam), 2) for voto in grades])
