"""What the solution's own calls do not show: a tie, a hidden test's case, a property, ragged lists."""

from tests.notebooks import line_at

SOLUTION = """
# %% [markdown]
## Vote
Write `vote(words)`: the commonest word. Ties go to the one that comes first.
# %%
def vote(words):
    ### BEGIN SOLUTION
    return max(words, key=words.count)
    ### END SOLUTION

vote(["oak", "elm", "elm"])
# %% [markdown]
## Fee
Write `fee(age)`: twice the age, or nothing at exactly 777.
# %%
def fee(age):
    ### BEGIN SOLUTION
    return {777: 0}.get(age, 2 * age)
    ### END SOLUTION
# %%
assert fee(4) == 8
### BEGIN HIDDEN TESTS
assert fee(777) == 0
### END HIDDEN TESTS
# %% [markdown]
## Total
Write the class `Total`. `add(x)` keeps the sum so far in `value`.
# %%
class Total:
    ### BEGIN SOLUTION
    value = 0

    def add(self, x):
        self.value += x
    ### END SOLUTION
# %% [markdown]
## Use
Store in `bill` a `Total` of 3 and 4.
# %%
### BEGIN SOLUTION
bill = Total()
bill.add(3), bill.add(4)
### END SOLUTION
# %% [markdown]
## Longest
Write `longest(texts)`: the length of the longest list of words.
# %%
def longest(texts):
    ### BEGIN SOLUTION
    return max(map(len, texts))
    ### END SOLUTION

longest([["oak"], ["elm", "ash"]]), longest([["oak", "yew", "fir"], ["ash"]])
"""
ANSWER = """
# %%
def vote(words):
    return sorted(words, key=lambda word: -words.count(word))[0]

def fee(age):
    free = age == 777
    return 0 if free else age + age

class Total:
    items = ()

    def add(self, x):
        self.items += (x,)

    @property
    def value(self):
        return sum(self.items)
# %%
bill = Total()
bill.add(4), bill.add(3)

def longest(texts):
    return max(len(words) for words in texts)

longest([["a"], ["b", "c"]])
"""


def test_a_property_is_as_good_as_an_attribute(grade):
    assert [task.status for task in grade({})[1]] == ["passed"] * 5


def test_a_stated_rule_for_ties_is_probed(grade):
    assert grade({"sorted(words,": "sorted(sorted(words),"})[1][0].status == "failed"


def test_a_hidden_tests_call_gives_the_line_and_stays_hidden(grade):
    path, (_, fee, *_) = grade({"return 0 if": "return 1 if"})
    assert line_at(path, fee.findings[0]) == "return 1 if free else age + age"
    assert not any("777" in f"{finding.message} {finding.call}" for finding in fee.findings)


def test_a_wrong_answer_on_ragged_lists_is_marked(grade):
    path, tasks = grade({"max(len(": "min(len("})
    assert line_at(path, tasks[-1].findings[0]) == "return min(len(words) for words in texts)"
