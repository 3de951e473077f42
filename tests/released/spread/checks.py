"""The tasks, their probes, and known mistakes as edits of the solution. Students never see this file."""

from grader.authoring import function, mistake, prose, variables

from . import reading


def samples(rng):
    """Arguments to try, the smallest first."""
    for size in 3, 8, 50:
        yield (rng.normal(5, 2, size).round(2),)


VARIANCE = [
    mistake(
        "divides-by-n-minus-1",
        {"len(values)": "(len(values) - 1)"},
        "The sum is divided by n − 1.",
        "Other books do so, to estimate the variance of a population. This task describes the sample itself.",
        credit=0.8,
    ),
]

SPREAD = [
    mistake("root-missing", {"np.sqrt": ""}, "This is the variance.", "A spread has the units of the data."),
]

TASKS = [
    function(
        "variance",
        "variance",
        5,
        samples,
        VARIANCE,
        view=reading.one_number,
        equivalent={r"mean\(values\) - values": "the sign is squared away"},
    ),
    variables("spread", "spread", 3, SPREAD),
    prose("why_square", 2),
]
