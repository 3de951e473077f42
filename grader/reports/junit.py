"""A result as JUnit XML, which CI systems show as one test for each task."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.core.model import Outline, Result, TaskResult
from grader.core.text import visible
from grader.reports.report import Report, lost_points, main_finding, state_of
from grader.reports.terminal import finding_text, task_text


def junit_xml(result: Result, outline: Outline) -> str:
    report = Report(result, outline)
    root = Element("testsuites")
    suite = _add(root, "testsuite", name=result.exercise)
    properties = _add(suite, "properties")
    for name in ("student", "score", "max_score", "complete"):
        _add(properties, "property", name=name, value=str(getattr(result, name)))

    for task in result.tasks:
        case = _add(suite, "testcase", classname=result.exercise, name=task.id)
        if outcome := _outcome(task):
            finding = None if outcome == "skipped" else result.unreadable or main_finding(task)
            message = finding.message if finding else report.status(task)
            element = _add(case, outcome, task_text(task, result, outline), message=message)
            if finding:
                element.set("type", visible(finding.code))
    if result.unreadable and not result.tasks:
        case = _add(suite, "testcase", classname=result.exercise, name=result.file or result.student)
        _add(case, "failure", finding_text(result.unreadable, result, outline), message=result.unreadable.message)
    if result.findings:
        _add(suite, "system-out", "\n\n".join(finding_text(each, result, outline) for each in result.findings))

    for count, path in {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(count, str(len(suite.findall(f"testcase/{path}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _outcome(task: TaskResult) -> str | None:
    if task.status == "manual":
        return "skipped"
    if state_of(task) == "ungraded":
        return "error"
    return "failure" if lost_points(task) else None


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: visible(value) for name, value in attributes.items()})
    element.text = visible(text)
    return element
