import pandas as pd

from grader.repair.readings import signature


def test_long_tables_with_words_are_told_apart_by_any_row():
    table = pd.DataFrame({"rider": ["member"] * 200, "seconds": range(200)})
    others = [table.copy(), table.copy()]
    others[0].loc[100, "rider"], others[1].loc[100, "seconds"] = "casual", 7
    assert len({*map(signature, [table, *others])}) == 3
