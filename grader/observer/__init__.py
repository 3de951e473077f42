"""The observer, which runs beside the student's code. It is given inputs and gives back plain data.

It imports nothing else of the grader, and never holds a mark. It meets a teacher's tests, or the solution's answer to a
task, only once the verdicts that those could sway are final.
"""

import traceback
from functools import partial
from json import dumps, loads
from typing import Any

from .observer import Observer
from .scripts import Scripts
from .teacher_tests import run_test
from .trials import Trials

_handlers: dict[str, Any] = {}


def serve(payload: str, namespace: dict[str, Any]) -> str:
    """Answer one request. A fault of the observer's own comes back as `fault`."""
    request = loads(payload)
    operation = request.pop("do")
    try:
        if operation != "start":
            return dumps({"reply": _handlers[operation](**request)})
        observer = Observer(namespace, **request)
        trials = Trials(observer)
        _handlers.update(
            run=observer.run,
            recorded=observer.history.report,
            scripts=Scripts(observer, trials.effort).run,
            describe=trials.describe,
            probe=trials.probe,
            patch=trials.patch,
            rerun=trials.rerun,
            test=partial(run_test, trials),
        )
        return dumps({"reply": None})
    except BaseException:
        return dumps({"fault": traceback.format_exc()})
