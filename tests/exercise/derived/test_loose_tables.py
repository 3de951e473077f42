"""What a question on tables, models or plots does not say is the student's choice."""

import pytest

SOLUTION = """
# %%
import matplotlib.pyplot as plt, pandas as pd
from sklearn.neighbors import KNeighborsClassifier
raw = pd.DataFrame({"item": list("abcabcdd"), "sold": [3, 1, 4, 2, None, 5, 7, 7]})
raw["day"] = pd.to_datetime(["2023-01-05", "2023-02-07", "2023-04-01", "2023-04-09"] * 2)
ks, scores = [1, 3, 5], [0.912345678, 0.923456789, 0.918765432]
# %% [markdown]
## Clean (1 point)
Run the cell below first. Write `clean(df)`, which drops the rows with gaps and puts the items in upper case.
# %%
def clean(df):
    df = df.dropna().copy()
    df["item"] = df["item"].str.upper()
    return df
# %%
assert len(clean(raw)) == 7
# %% [markdown]
## Months (1 point)
Store what was sold in each month in `monthly`.
# %%
monthly = raw.groupby(raw.day.dt.month).sold.sum()
# %% [markdown]
## Model (1 point)
Write `knn(k)`, a classifier by k neighbours.
# %%
def knn(k):
    return KNeighborsClassifier(k)
# %%
assert knn(3) and knn(7)
# %% [markdown]
## Scores (1 point)
Plot the scores against k.
# %%
plt.plot(ks, scores)
"""
ANSWER = SOLUTION
PLOT = "plt.plot(ks, scores)"


@pytest.mark.parametrize(
    "edits",
    [
        {"return df": 'return df.assign(half=df.sold / 2).sort_values("sold")', "dt.month": "dt.month_name()"},
        {PLOT: "plt.bar([*map(str, ks)], scores)"},
        {PLOT: "plt.plot(ks, [round(each, 4) for each in scores])"},
        {PLOT: "plt.plot(ks, [100 * each for each in scores])\nplt.ylabel('score, %')"},
    ],
)
def test_it_costs_nothing(grade, edits):
    assert {each.status for each in grade(edits)[1]} == {"passed"}


def test_the_values_still_count(grade):
    edits = {
        "return df": "return df.assign(sold=sorted(df.sold))",
        "dt.month).sold.sum()": "dt.month_name()).sold.max()",
        "Classifier(k)": "Classifier()",
        PLOT: "plt.bar(['1', '5', '3'], scores)",
    }
    assert [each.status for each in grade(edits)[1]] == ["failed"] * 4
