"""A function that is passed a date."""

SOLUTION = """
# %%
import pandas as pd
days = pd.to_datetime([f"2024-03-{day:02}" for day in (3, 9, 4, 20, 11, 7, 15, 2)])
orders = pd.DataFrame({"shop": list("abababab"), "day": days})
# %% [markdown]
Write `recency(table, today)`: for each shop, the days since its latest order.
# %%
def recency(table, today):
    return (today - table.groupby("shop")["day"].max()).dt.days

recency(orders, pd.Timestamp("2024-04-01"))
"""
ANSWER = """
# %%
def recency(table, today):
    ages = (today - table["day"]).dt.days
    return ages.groupby(table["shop"]).min()
"""


def test_it_is_probed(grade, blamed_line):
    assert [task.status for task in grade({})[1]] == ["passed"]
    assert blamed_line({".min()": ".max()"}).startswith("return ages")
