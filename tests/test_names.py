import re
from collections import Counter
from pathlib import Path

import grader


def test_no_two_classes_share_a_name():
    sources = [path.read_text("utf-8") for path in Path(grader.__file__).parent.rglob("*.py")]
    counts = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.M))
    assert counts and [name for name, count in counts.items() if count > 1] == []
