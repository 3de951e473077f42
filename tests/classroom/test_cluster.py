"""A Dask cluster on this machine that fails in the middle of a class."""

import threading

import pytest
from distributed import LocalCluster

from grader.classroom import executors
from grader.core.errors import GraderError
from tests.classroom.fakes import work

CLASS = {f"s{number}.py": work(sleep=0.05) for number in range(8)}


@pytest.fixture
def cluster(monkeypatch):
    """Its worker is a thread, and so has the fake grader."""
    monkeypatch.setattr(executors, "SECONDS_FOR_A_DASK_WORKER", 1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **options) as cluster:
        # Were the batch to wait for ever, this would let it finish, and the test fail.
        rescue = threading.Timer(30, cluster.scale, [1])
        rescue.start()
        yield cluster
        rescue.cancel()


def test_a_cluster_without_workers_ends_the_run_and_keeps_what_was_graded(grade, cluster):
    def lose_the_worker(done, total):
        if done == 2:
            cluster.scale(0)

    with pytest.raises(GraderError, match="has no worker"):
        grade(CLASS, scheduler=cluster.scheduler_address, progress=lose_the_worker)
    resumed = grade()
    assert 0 < len(resumed.graded) <= 6
    assert [result.score for result in resumed.results] == [16] * 8
