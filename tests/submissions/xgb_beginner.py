# %%
grades = [5, 6, 9, 10]
residuals = []
for grade in grades:
    residuals.append(grade - 0.5)
print(residuals)


# %%
def similarity(residuals, lam):
    total = 0
    for r in residuals:
        total = total + r
    top = total * total
    bottom = len(residuals) + lam
    return top / bottom


# %%
def gain(left, right, lam):
    parent = []
    for r in left:
        parent.append(r)
    for r in right:
        parent.append(r)
    return similarity(left, lam) + similarity(right, lam) - similarity(parent, lam)


# %%
gains = {}
gains[5.5] = gain(residuals[:1], residuals[1:], 0)
gains[7.5] = gain(residuals[:2], residuals[2:], 0)
gains[9.5] = gain(residuals[:3], residuals[3:], 0)
print(gains)


# %%
def best_split(x, residuals, lam):
    values = []
    for v in x:
        if v not in values:
            values.append(v)
    values.sort()
    best_threshold = None
    best_gain = None
    for i in range(len(values) - 1):
        middle = (values[i] + values[i + 1]) / 2
        left = []
        right = []
        for j in range(len(x)):
            if x[j] < middle:
                left.append(residuals[j])
            else:
                right.append(residuals[j])
        g = gain(left, right, lam)
        if best_gain is None or g >= best_gain:
            best_gain = g
            best_threshold = middle
    return best_threshold, best_gain


# %%
def build_tree(x, residuals, lam, max_depth):
    if max_depth == 0:
        return {"residuals": list(residuals)}
    if min(x) == max(x):
        return {"residuals": list(residuals)}
    threshold, g = best_split(x, residuals, lam)
    x_left, r_left, x_right, r_right = [], [], [], []
    for i in range(len(x)):
        if x[i] < threshold:
            x_left.append(x[i])
            r_left.append(residuals[i])
        else:
            x_right.append(x[i])
            r_right.append(residuals[i])
    node = {}
    node["threshold"] = threshold
    node["gain"] = g
    node["left"] = build_tree(x_left, r_left, lam, max_depth - 1)
    node["right"] = build_tree(x_right, r_right, lam, max_depth - 1)
    return node


# %%
def prune(tree, gamma):
    if "residuals" in tree:
        return tree
    tree["left"] = prune(tree["left"], gamma)
    tree["right"] = prune(tree["right"], gamma)
    if "residuals" in tree["left"] and "residuals" in tree["right"]:
        if tree["gain"] - gamma < 0:
            together = tree["left"]["residuals"] + tree["right"]["residuals"]
            return {"residuals": together}
    return tree


# %%
def leaf_value(residuals, lam):
    return sum(residuals) / (len(residuals) + lam)


# %%
def predict_tree(tree, value, lam):
    node = tree
    while "threshold" in node:
        if value < node["threshold"]:
            node = node["left"]
        else:
            node = node["right"]
    return leaf_value(node["residuals"], lam)


# %%
leaf_values = [leaf_value(residuals[0:2], 0), leaf_value(residuals[2:4], 0)]
new_predictions = []
new_residuals = []
for i in range(4):
    if grades[i] < 7.5:
        correction = leaf_values[0]
    else:
        correction = leaf_values[1]
    new_predictions.append(0.5 + 0.25 * correction)
    new_residuals.append(grades[i] - new_predictions[i])


# %%
def boost(x, y, n_trees, eta, lam, gamma, max_depth):
    guesses = [0.5] * len(y)
    trees = []
    for number in range(n_trees):
        errors = []
        for i in range(len(y)):
            errors.append(y[i] - guesses[i])
        tree = build_tree(x, errors, lam, max_depth)
        tree = prune(tree, gamma)
        trees.append(tree)
        for i in range(len(y)):
            guesses[i] = guesses[i] + eta * predict_tree(tree, x[i], lam)
    return trees


# %%
def predict(trees, value, eta, lam):
    answer = 0.5
    for tree in trees:
        answer = answer + eta * predict_tree(tree, value, lam)
    return answer


my_trees = boost(grades, grades, 10, 0.25, 0, 0, 2)
for grade in grades:
    print(grade, predict(my_trees, grade, 0.25, 0))
