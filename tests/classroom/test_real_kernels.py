"""The batch with the real grader, on each executor."""

import os
import re
import signal
import time

import psutil
import pytest
from distributed import LocalCluster
from msgspec.structs import replace

from grader.classroom import worker
from grader.classroom.batch import grade_class
from grader.classroom.review.app import create_app
from grader.classroom.review.questions import load_questions
from grader.classroom.review.session import ReviewSession
from grader.core.settings import Settings
from grader.runner.kernels import isolation
from tests.answers import LINEAR, edited, save, solution
from tests.classroom.commands import REAL, published, start, survivors
from tests.classroom.fakes import ROOT, write_files

EXERCISE = "xgboost-trees"
SOLUTION = (ROOT / "reference_solutions/xgboost_trees/solution.py").read_text("utf-8")
CLASS = {
    "right/work.py": "from helper import *\n",
    "right/helper.py": SOLUTION,
    "wrong.py": SOLUTION + "\n\ndef leaf_value(residuals, lam):\n    return sum(residuals) / len(residuals)\n",
    "scan.pdf": "%PDF",
}
SETTINGS = Settings(secret="the same for each", sandbox=isolation().available)


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("in"), CLASS)


@pytest.fixture(scope="module")
def one_job(inbox, tmp_path_factory):
    return grade_class(EXERCISE, [inbox], tmp_path_factory.mktemp("out"), settings=SETTINGS, jobs=1)


def test_one_job(one_job):
    right, scan, wrong = one_job.results
    assert 0 == scan.score < wrong.score < right.score == right.max_score


@pytest.mark.parametrize("warm", [True, False])
def test_workers_and_plain_kernels_give_the_same(inbox, one_job, out, warm):
    grade_class(EXERCISE, [inbox], out, settings=replace(SETTINGS, warm=warm), jobs=2)
    assert published(out) == published(one_job.folder)


def test_dask_gives_the_same(inbox, one_job, out):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        grade_class(EXERCISE, [inbox], out, settings=SETTINGS, scheduler=cluster.scheduler_address)
        assert not any(psutil.Process(nanny.pid).children() for nanny in cluster.workers.values())
    assert published(out) == published(one_job.folder)


def test_a_worker_with_another_version_grades_nothing():
    job = worker.Job(worker.Setup(EXERCISE, "older", SETTINGS, {}), "s01", {"work.py": b""}, ["work.py"])
    assert "another version" in worker.grade_job(job)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize(("stop", "jobs"), [("SIGINT", 1), ("SIGINT", 2), ("SIGKILL", 1), ("SIGKILL", 2)])
def test_a_stopped_batch_leaves_no_process(tmp_path, out, stop, jobs):
    slow = "import time\ntime.sleep(25)\n"
    inbox = write_files(tmp_path / "in", {"s01.py": "x = 1", "s02.py": slow, "s03.py": slow})
    flags = [] if SETTINGS.sandbox else ["--no-sandbox"]
    process = start(REAL, "grade", EXERCISE, inbox, "--out", out, "--jobs", jobs, *flags)
    while process.poll() is None and not (out / "reports/s01.html").exists():
        time.sleep(0.02)
    time.sleep(0.5)
    assert survivors(process, signal.Signals[stop]) == []
    assert process.returncode == (130 if stop == "SIGINT" else -signal.SIGKILL)
    assert [path.name for path in out.glob("results/*")] == ["s01.json"]


def test_a_marker_sees_an_unforeseen_plot_the_model_answer_and_findings_on_their_lines(tmp_path, out):
    text = solution(LINEAR)
    grid = text[text.index("# %% fit_steps") : text.index("# %% large_eta")]
    overlaid = "# %%\nplt.title('All in one')\nplt.plot([0, 3], [[1, 0], [1, 3]] @ np.hstack(theta_history))\n"
    inbox = save(tmp_path, edited(text, {grid: overlaid}, after="def cal_cost(theta, X_b, y):\n    return 1 / 0"))
    grade_class(LINEAR, [inbox], out, settings=replace(SETTINGS, search=False), jobs=1)
    with ReviewSession(out) as session:
        session.questions = load_questions(session.store)
        client, home = create_app(session, "token", 1).test_client(), "http://127.0.0.1:1/token"
        assert not session.is_blank("s01", "fit_steps")
        assert (
            re.search("<figcaption>(.*?)<", client.get(f"{home}/question/fit_steps/advice?student=s01").text)[1]
            == "All in one"
        )
        question = client.get(f"{home}/question/large_eta").text
        assert "What happens" in question and re.search(r"gives η &lt; 0\.\d+", question)
        assert re.search(r'return 1 / 0</span></div>\s*<div class="note">', client.get(f"{home}/work?name=s01").text)
