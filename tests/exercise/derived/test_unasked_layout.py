"""Tables, lists and plots whose order or layout the question does not give."""

import pytest

DATA = """
# %%
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from sklearn.decomposition import PCA
df = pd.DataFrame({"city": list("ROLORR"), "kind": list("abaaab"), "price": [12.5, 30, 8.2, 27.5, 14, 9.9]})
towns = pd.DataFrame({"city": list("LOR"), "people": [10, 0.7, 2.8]})
rain = pd.Series([3, 9, 4], pd.date_range("2023-01-01", periods=3))
log = pd.DataFrame({"time": [1_500_000_000, 1_600_000_000]})
X = np.random.default_rng(0).normal(size=(9, 3)) * [3, 2, 1]
"""
# The question, the solution, a right answer and a wrong one.
QUESTIONS = [
    (
        "Store the mean price of each city in `means`.",
        'means = df.groupby("city").price.mean()',
        'means = df.groupby("city", as_index=False).price.mean()',
        'means = df.groupby("city", as_index=False).price.max()',
    ),
    (
        "Store the mean price of each kind in `kinds`, a Series.",
        'kinds = df.groupby("kind").price.mean()',
        'kinds = df.price.groupby(df.kind).agg("mean")',
        'kinds = df.groupby("kind", as_index=False).price.mean()',
    ),
    (
        "Join `df` and `towns`, as `joined`.",
        "joined = df.merge(towns)",
        "joined = towns.merge(df)",
        "joined = df.merge(towns).assign(price=sorted(df.price))",
    ),
    (
        "How many sales has each city? Store that in `counts`.",
        "counts = df.city.value_counts()",
        'counts = df.groupby("city").size()',
        'counts = df.groupby("city").size() + 1',
    ),
    (
        "How often does each digit occur in 1, 2, 2 and 2? Store that in `digits`.",
        "digits = pd.Series([1, 2, 2, 2]).value_counts()",
        "digits = pd.Series({1: 1, 2: 3})",
        "digits = pd.Series({1: 3, 2: 1})",
    ),
    (
        "Store the distinct cities in `cities`.",
        "cities = df.city.unique()",
        "cities = sorted(set(df.city))",
        "cities = sorted(df.city)",
    ),
    (
        "Store the distinct prices in `prices`, in ascending order.",
        "prices = sorted(set(df.price))",
        "prices = np.unique(df.price)",
        "prices = df.price.unique()",
    ),
    (
        "Store the orders that cost less than 15 in `cheap`.",
        "cheap = df[df.price < 15]",
        'cheap = df.assign(tax=df.price / 5).query("price < 15").sort_values("price")',
        "cheap = df[df.price < 13]",
    ),
    (
        "Count the sales by city and kind, in a table `both`.",
        "both = pd.crosstab(df.city, df.kind)",
        "both = pd.crosstab(df.kind, df.city)",
        "both = pd.crosstab(df.kind, df.city, normalize=True)",
    ),
    (
        "Count the prices below 10, 15 and 31, in `below`.",
        "below = [(df.price < t).sum() for t in (10, 15, 31)]",
        "below = {t: (df.price < t).sum() for t in (10, 15, 31)}",
        "below = {t: (df.price > t).sum() for t in (10, 15, 31)}",
    ),
    (
        "Store the day with the heaviest rain in `day`.",
        "day = rain.idxmax()",
        "day = rain.idxmax().date()",
        "day = rain.idxmin().date()",
    ),
    (
        "Project `X` on two principal components, as `Z`.",
        "Z = PCA(2).fit_transform(X)",
        "Z = PCA(2).fit_transform(X) * [1, -1]",
        "Z = PCA(2, whiten=True).fit_transform(X)",
    ),
    (
        "Store the three largest prices in `best`, and their mean in `level`.",
        "best = sorted(df.price)[::-1][:3]\nlevel = np.mean(best)",
        "best = np.sort(df.price)[-3:]\nlevel = round(best.mean(), 2)",
        "best = np.sort(df.price)[:3]\nlevel = round(best.mean(), 2)",
    ),
    (
        "Store the two most common cities in `common`.",
        "common = [*df.city.head(5).value_counts().add(pd.Series({'L': 1}), fill_value=0).nlargest(2).index]",
        'common = ["R", "O"]',
        'common = ["R", "X"]',
    ),
    (
        "Store the mean price in `rough`, to three decimals.",
        "rough = round(df.price.mean(), 3)",
        "rough = df.price.mean().round(3)",
        "rough = df.price.mean().round(2)",
    ),
    (
        "Store in `needed` how many sales it takes to pass 50.",
        "needed = np.argmax(df.price.to_numpy().cumsum() > 50) + 1",
        "needed = (df.price.cumsum() <= 50).sum() + 1",
        "needed = len(df)",
    ),
    (
        "Store the rain in `by_day`, oldest first.",
        "by_day = rain.sort_index()",
        "by_day = rain.copy()",
        "by_day = rain[::-1]",
    ),
    (
        "Add the `year` of each `time` in seconds to a copy of `log`, as `dated`.",
        'dated = log.assign(year=pd.to_datetime(log.time, unit="s").dt.year)',
        'dated = log.assign(time=pd.to_datetime(log.time, unit="s"), year=lambda it: it.time.dt.year)',
        "dated = log.assign(time=pd.to_datetime(log.time), year=lambda it: it.time.dt.year)",
    ),
    (
        "Plot the ROC curve.",
        'plt.plot([0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1])\nplt.plot([0,1], [0,1], "--")',
        "plt.plot([0, 0, 0, 0.5, 0.5, 1], [0, 0.25, 0.5, 0.5, 1, 1])",
        "plt.plot([0, 0, 0, 0.5, 0.5, 1], [0, 0.25, 0.75, 0.75, 1, 1])",
    ),
]

SOLUTION = DATA + "".join(
    f"# %% [markdown]\n## Part {at} (1 point)\n{words}\n# %%\n### BEGIN SOLUTION\n{code}\n### END SOLUTION\n"
    for at, (words, code, _, _) in enumerate(QUESTIONS, 1)
)
ANSWER = DATA + "".join(f"# %%\n{right}\n" for _, _, right, _ in QUESTIONS)


@pytest.mark.parametrize(
    ("edits", "status"), [({}, "passed"), ({right: wrong for _, _, right, wrong in QUESTIONS}, "failed")]
)
def test_only_the_values_and_what_was_asked_count(grade, edits, status):
    assert [each.status for each in grade(edits)[1]] == [status] * len(QUESTIONS)
