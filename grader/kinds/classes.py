"""A task that a class answers. It is judged as a function is, each probe being a session with one object."""

import ast

from grader.core.model import Finding
from grader.exercise.session import CONSTRUCTOR
from grader.exercise.task import Task
from grader.judging.evidence import Evidence, not_answered
from grader.judging.verdict import Verdict, put_at
from grader.kinds.base import Kind
from grader.kinds.function import FunctionKind


class ClassKind(FunctionKind):
    bind = Kind.bind  # a session with an object has no roles to give to other code

    def judge(self, evidence: Evidence, task: Task) -> Verdict:
        verdict = super().judge(evidence, task)
        first = verdict.findings[0] if verdict.findings else None
        function = evidence.functions.get(task.names[0])
        for finding in verdict.findings:
            method, _, name = finding.params.get("key", "").strip("'").partition(" › ")
            if finding.code == "missing-key" and name:
                finding.code, finding.params = "attribute-missing", {"method": method, "name": name}
                finding.got = finding.expected = None
        if not first or not function or verdict.status != "error":
            return verdict
        if first.params.get("kind") == "NotImplementedError" and first.traceback:
            return not_answered([f"{task.names[0]}.{first.traceback[-1].function}"])
        definition = evidence.runner.submission.statement_at(function.place)
        steps = [step for probe in evidence.key.probes[task.id] for step in probe.args[0]["steps"] if "args" in step]
        if not first.traceback and isinstance(definition, ast.ClassDef):  # the call never reached the student's code
            message = (
                next(each.failure.message for each in verdict.lead.outcomes if each.failure) if verdict.lead else ""
            )
            named = [step for step in steps if step["name"] in first.params.get("message", message)] or steps
            count, method = len(named[0]["args"]), named[0]["name"]
            lacking = first.params.get("kind") == "AttributeError" and method != CONSTRUCTOR
            code = "method-missing" if lacking else "method-signature"
            params = {"what": f"{task.names[0]}.{method}", "count": str(count + len(named[0]["keywords"]))}
            finding = Finding(code=code, cause=True, params=params, credit=0.0, call=first.call)
            own = [each.lineno for each in definition.body if getattr(each, "name", "") == method]
            place = function.place._replace(line=own[-1]) if own else function.place
            return Verdict("error", [put_at(finding, place, evidence.texts)])
        return verdict
