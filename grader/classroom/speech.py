"""Lines for the teacher's terminal, which quote students' names and files."""

import re

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(line: str) -> None:
    print(CONTROLS.sub("\ufffd", line), flush=True)
