"""The batch with the real grader, on each executor."""

import os
import signal
import time

import psutil
import pytest
from distributed import LocalCluster
from msgspec.structs import replace

from grader.classroom import worker
from grader.classroom.batch import grade_class
from grader.core.settings import Settings
from grader.runner.kernels import isolation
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
