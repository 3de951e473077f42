"""Probes for a function that draws from the global generators. Each seeds them first, so that its value is steady."""

from dataclasses import replace
from itertools import chain, repeat

from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import Candidate
from grader.exercise.derived.solution_run import SolutionRun
from grader.exercise.derived.soundness import sound
from grader.exercise.task import Task
from grader.observer.invoke import with_seed

MANY = 30  # a count that is so large in some call is taken for a simulation's repeats
REPEATS = 60  # enough for a steady estimate; an answer that draws otherwise is run on hundreds of seeds
MOST_STEPS = 1500


def seeded(run: SolutionRun, task: Task, callee: Callee, candidates: list[Candidate]) -> list[Candidate]:
    """Those that are then steady and quick, if there is one that a right answer must expect."""
    habits, shortened = callee.habits(), []
    repeats = {
        name for name in habits.counts for each in habits.seen.get(name, []) if type(each) is int and each >= MANY
    }
    for seed, each in enumerate(candidates):
        named = zip(chain(callee.parameters, repeat("")), each.args, strict=False)
        args = [REPEATS - seed % 7 if name in repeats else arg for name, arg in named]
        shortened.append(replace(each, args=with_seed(args, seed)))
    quick = [each for each in sound(run, task, callee, shortened)[0] if each.steps <= MOST_STEPS]
    return quick if any(not each.doubtful for each in quick) else []
