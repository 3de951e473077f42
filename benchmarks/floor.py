"""The floor: the cells' own work and the calls on the probes, in warm processes, with nothing judged or rendered."""

import multiprocessing
import warnings
from contextlib import suppress
from copy import deepcopy

import matplotlib
import matplotlib.pyplot as plt
from cohort import Submission
from threadpoolctl import threadpool_limits
from timing import CORES, LONGEST_SECONDS, timed

from grader.exercise.model import Exercise
from grader.exercise.reference import Cell

Calls = list[tuple[str, tuple]]


def run_cells(cells: list[Cell]) -> dict:
    matplotlib.use("Agg")
    names: dict = {}
    for cell in cells:
        with suppress(Exception):  # some mistakes raise, and a notebook goes on
            exec(cell.text, names)
    plt.close("all")
    return names


def _work(cells: list[Cell], calls: Calls) -> None:
    names = run_cells(cells)
    for function, args in calls:
        with suppress(Exception):
            names[function](*deepcopy(args))


def _warm_up(cells: list[Cell], calls: Calls, ready) -> None:
    warnings.simplefilter("ignore")
    _work(cells, calls)
    threadpool_limits(1)
    ready.wait()


def floor_seconds(exercise: Exercise, submissions: list[Submission]) -> float:
    probes = exercise.key("a course secret").probes  # the public ones, and as many again
    tasks = [task for task in exercise.tasks if task.kind == "function" and not task.manual]
    calls = [(task.names[0], probe.args) for task in tasks for probe in probes[task.id]]
    context = multiprocessing.get_context("spawn")
    ready = context.Barrier(CORES + 1)
    with context.Pool(CORES, _warm_up, (submissions[0].cells, calls, ready)) as pool:
        ready.wait(120)
        work = [(each.cells, calls) for each in submissions]
        return timed(lambda: pool.starmap_async(_work, work, chunksize=1).get(LONGEST_SECONDS))[0]
