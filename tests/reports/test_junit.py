from xml.etree.ElementTree import fromstring

from grader.core.model import Finding
from grader.reports.junit import junit_xml
from tests.reports.samples import OUTLINE, REPAIR, hostile_result, mixed_result, result_of, task


def suite_of(result):
    return fromstring(junit_xml(result, OUTLINE).encode()).find("testsuite")


def test_each_task_is_a_test_case():
    suite = suite_of(mixed_result())
    assert {case.get("name"): [child.tag for child in case] for case in suite.iter("testcase")} == {
        "data": [],
        "descent": ["failure"],
        "run": [],
        "cost": ["failure"],
        "split": ["failure"],
        "plot": ["failure"],
        "table": ["error"],
        "why": ["skipped"],
    }
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["8", "4", "1", "1"]


def test_a_failure_has_the_finding_but_not_the_repair():
    failure = suite_of(mixed_result()).find("testcase/failure")
    assert failure.attrib == {"message": "Each step of `descend` is half as long as it should be.", "type": "factor"}
    assert "> 4 |" in failure.text and REPAIR.strip() not in failure.text


def test_any_character_leaves_the_file_valid():
    characters = "".join(map(chr, [*range(256), 0xD800, 0xDFFF, 0xFFFE, 0xFFFF, 0x1F600]))
    text = suite_of(hostile_result(characters)).find("testcase/failure").text
    assert r"\x00\x01" in text and "😀" in text


def test_an_unreadable_file_fails_with_or_without_tasks():
    for tasks in ([], [task("data", "missing")]):
        suite = suite_of(result_of(*tasks, unreadable=Finding(code="own", message="This is a PDF.")))
        assert [failure.get("message") for failure in suite.iter("failure")] == ["This is a PDF."]
