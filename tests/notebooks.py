"""Notebooks written as text: a line `# %%` starts a cell, and may name its kind and give its nbgrader metadata."""

import json
import re


def cells_of(text):
    cells = []
    for kind, flags, source in re.findall(r"^# %%(?: \[(\w+)\])?(.*)\n((?:(?!# %%).*\n)*)", text, re.M):
        metadata = {"nbgrader": json.loads(flags)} if flags else {}
        code = {} if kind else {"outputs": [], "execution_count": None}
        cells.append({"cell_type": kind or "code", "metadata": metadata, "source": source.strip("\n"), **code})
    return cells


def write_notebook(path, text, edits=()):
    for old, new in dict(edits).items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells_of(text)}), "utf-8")
    return path


def line_at(path, finding):
    return json.loads(path.read_bytes())["cells"][finding.cell - 1]["source"].split("\n")[finding.line - 1].strip()


NBGRADER = """
# %% [markdown]
## Part A
Write `evens(n)`, the first n even numbers from 2. Raise ValueError below 1.
# %% {"solution": true, "grade_id": "evens"}
def evens(n):
    ### BEGIN SOLUTION
    if n < 1:
        raise ValueError(n)
    return [2 * i for i in range(1, n + 1)]
    ### END SOLUTION
# %% {"grade": true, "grade_id": "evens-right", "points": 3}
assert evens(2) == [2, 4]
### BEGIN HIDDEN TESTS
assert evens(57)[-1] == 114
### END HIDDEN TESTS
# %% {"grade": true, "grade_id": "evens-refuses", "points": 1}
try:
    evens(0)
except ValueError:
    pass
else:
    raise AssertionError
# %% [markdown]
## Part B
Write `total(n)`, their sum.
# %% {"solution": true, "grade_id": "total"}
def total(n):
    ### BEGIN SOLUTION
    return sum(evens(n))
    ### END SOLUTION
# %% {"grade": true, "grade_id": "total-right", "points": 2}
assert total(3) == 12
# %% [markdown]
Say why the sum is even.
# %% [markdown] {"solution": true, "grade": true, "grade_id": "part-c", "points": 1.5}
Every term is.
"""

OTTER = '''
# %% [raw]
# BEGIN QUESTION
name: q1
points: 4
# %% [markdown]
**Question 1:** Write `cube(x)`, and store the cube of 3 in `big`.
# %% [raw]
# BEGIN SOLUTION
# %%
def cube(x):
    y = x * x # SOLUTION NO PROMPT
    return y * x # SOLUTION
# %% [raw]
# END SOLUTION
# %% [raw]
# BEGIN TESTS
# %%
cube(1)
# %%
""" # BEGIN TEST CONFIG
points: 2
""" # END TEST CONFIG
cube(0) == 0
# %%
# HIDDEN
cube(1.75) > 5.25
# %% [raw]
# END TESTS
# %% [raw]
# END QUESTION
# %% [markdown]
```otter
# BEGIN QUESTION
name: q2
manual: true
```
Why does a cube keep its sign?
```otter
# BEGIN SOLUTION
```
# %% [markdown]
The power is odd.
# %% [raw]
# END SOLUTION
# %% [raw]
# END QUESTION
'''
