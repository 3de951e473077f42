"""Run by the peers' Python, in the folder that holds tests/: grades notebooks and prints their marks as JSON."""

import json
import sys
from pathlib import Path

from otter.execute import grade_notebook

tests = [str(path) for path in Path("tests").glob("*.py")]
marks = {Path(path).stem: grade_notebook(path, tests_glob=tests, test_dir="tests").total for path in sys.argv[1:]}
print(json.dumps(marks))
