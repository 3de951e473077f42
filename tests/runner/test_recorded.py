import json
from contextlib import closing

from grader.core.settings import Limits
from grader.runner.recorded import RecordedRunner
from grader.submission.reader import read_submission
from tests.answers import TREES, edited, line_of, lost, save, solution, task


def test_a_recording_gives_the_marks_and_the_line_with_no_kernel(grader_for, tmp_path):
    grader, recording = grader_for(TREES), {}
    path = save(tmp_path, edited(solution(TREES), {"children - parent": "children + parent"}))
    submission = read_submission(path, Limits())
    with closing(grader.runner_for(submission)) as kernel:
        live = grader.judge_run(RecordedRunner(submission, Limits(), recording, kernel))
    replayed = grader.judge_run(RecordedRunner(submission, Limits(), json.loads(json.dumps(recording))))
    assert replayed == live
    assert lost(replayed) == {"gain": "failed"}
    assert line_of(task(replayed, "gain").findings[0]) == "return children + parent"
