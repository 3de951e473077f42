"""What an answer keeps when it is not in the form that the statement asks for."""

from msgspec.structs import replace

from grader.core.model import Finding, Result, TaskResult, score_of

OTHER_FORM = "other-name"  # the finding on such an answer
CREDIT_IN_ANOTHER_FORM = 0.8


def in_free_form(result: Result) -> Result:
    """A copy in which the form of an answer costs nothing. The findings still say what was taken for each."""
    return replace(result, tasks=[with_its_form_forgiven(task) for task in result.tasks])


def with_its_form_forgiven(task: TaskResult) -> TaskResult:
    if task.score is None or not any(finding.code == OTHER_FORM for finding in task.findings):
        return task
    findings = [_as_a_note(finding) if finding.code == OTHER_FORM else finding for finding in task.findings]
    task = replace(task, findings=findings, score=score_of(task.max_score, findings))
    if all(finding.credit is None for finding in findings):
        task.status = "follow_through" if task.root else "passed"
        task.findings = [replace(finding, cause=False) for finding in findings]
    return task


def _as_a_note(finding: Finding) -> Finding:
    return replace(finding, code="free-form", cause=False, credit=None, hint="")
