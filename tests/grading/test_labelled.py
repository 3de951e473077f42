"""A fixed sample of the labelled cases. `python -m tests.labelled` holds them all to their labels."""

from zlib import crc32

import pytest

from tests.answers import save
from tests.labelled import ROUNDS, cases_in, misses, text_of

ONE_IN = 16
SAMPLE = [case for case in cases_in(ROUNDS) if crc32(case["name"].encode()) % ONE_IN == 0]


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case["name"])
def test_marks_cause_and_line_agree_with_the_label(case, grader_for, tmp_path):
    result = grader_for(case["exercise"]).grade(save(tmp_path, text_of(case)))
    assert misses(case, result) == case.get("missed", [])
