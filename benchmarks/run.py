"""Times thetacheck, otter-grader, nbgrader and the floor on the same notebooks and cores, on Linux.

The peers live in an environment of their own:

    uv venv /tmp/peers
    uv pip install -p /tmp/peers --compile-bytecode otter-grader nbgrader ipykernel numpy pandas matplotlib scikit-learn
    python benchmarks/run.py [--count 100] [--peers-python /tmp/peers/bin/python]
"""

import argparse
import json
import platform
import sys
from pathlib import Path
from shutil import rmtree
from statistics import median
from tempfile import TemporaryDirectory

from asserts import asserts_for
from cohort import EXERCISE, Submission, make_class, write_class
from floor import floor_seconds, run_cells
from peers import Marks, Nbgrader, Otter
from timing import CORES, GRADER, grade_command, prepare, print_table, run, timed

from grader.classroom.store import Store
from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.grading.pipeline import Grader


def our_class(inbox: Path, out: Path, search: bool) -> tuple[float, Marks]:
    seconds, _ = timed(run, grade_command(inbox, out, search), cwd=inbox.parent)
    store = Store(out)
    return seconds, {student: store.record(student).result.score for student in store.students()}


def verified(name: str, marks: Marks, submissions: list[Submission], full: float) -> list[str]:
    """A time only counts if the right notebooks got full marks, and most wrong ones did not."""
    right = [marks[each.student] > full - 0.001 for each in submissions if not each.mistakes]
    wrong = [0 < marks[each.student] < full - 0.001 for each in submissions if each.mistakes]
    if not all(right) or sum(wrong) <= len(wrong) / 2:
        sys.exit(f"{name} did not grade as it should. Its marks, out of {full:g}: {marks}")
    return [f"{sum(right)}/{len(right)}", f"{sum(wrong)}/{len(wrong)}"]


def class_table(exercise: Exercise, submissions: list[Submission], peers: list, inbox: Path, jobs: list[int]) -> None:
    full = sum(task.points for task in exercise.tasks if not task.manual)
    runs = {}

    def note(name: str, seconds: float, marks: Marks) -> float:
        runs[name] = seconds, verified(name, marks, submissions, full)
        print(f"{name}: {seconds:.2f} s", file=sys.stderr)
        return seconds

    for search in ("off", "on"):
        for cache in ("cold", "warm"):
            if cache == "cold":
                rmtree(inbox.parent / "cache" / "thetacheck" / "keys", ignore_errors=True)
            out = inbox.parent / f"out-{search}-{cache}"
            note(f"thetacheck, search {search}, {cache} key cache", *our_class(inbox, out, search == "on"))
    counts = sorted({min(count, len(submissions)) for count in jobs})
    fastest = min(
        note(f"{peer.name} {peer.version()}, {n} processes", *peer.grade([submissions[i::n] for i in range(n)]))
        for peer in peers
        for n in counts
    )
    floor = floor_seconds(exercise, submissions)
    runs["floor"] = floor, ["", ""]
    print_table(
        ["Class", "Wall s", "Faster peer ÷ this", "This ÷ floor", "Right: full marks", "Wrong: fewer"],
        [[name, f"{s:.2f}", f"{fastest / s:.1f}", f"{s / floor:.1f}", *marks] for name, (s, marks) in runs.items()],
    )


def check_table(exercise: Exercise, pair: list[Submission], peers: list, inbox: Path, repeats: int) -> None:
    def medians(name: str, check) -> list[float]:
        """`check` gives its seconds, and whether the notebook passed."""
        tries = [[check(each) for _ in range(repeats)] for each in pair]
        if [{passed for _, passed in each} for each in tries] != [{True}, {False}]:
            sys.exit(f"{name} did not pass the right notebook and fail the wrong one: {tries}")
        return [median(seconds for seconds, _ in each) for each in tries]

    def path(submission: Submission) -> Path:
        return inbox / f"{submission.student}.ipynb"

    def warm(submission: Submission) -> tuple[float, bool]:
        seconds, result = timed(grader.grade, path(submission))
        return seconds, all(task.score == task.max_score for task in result.tasks if task.status != "manual")

    def cold(submission: Submission) -> tuple[float, bool]:
        report = inbox.parent / "check.json"
        seconds, _ = timed(run, [*GRADER, "check", path(submission), "--json", report], (0, 1), cwd=inbox.parent)
        tasks = json.loads(report.read_bytes())["tasks"]
        return seconds, all(task["score"] == task["max_score"] for task in tasks if task["status"] != "manual")

    with Grader(exercise, Settings()) as grader:
        warm(pair[0])
        rows = {"thetacheck, warm re-check": medians("The warm re-check", warm)}
    rows["`grader check`, cold"] = medians("grader check", cold)
    theirs = {f"`{peer.check_name}`": medians(peer.check_name, peer.check) for peer in peers}
    best = [min(column) for column in zip(*theirs.values(), strict=True)]
    print_table(
        [f"One check (median of {repeats})", "Right, s", "Wrong, s", "Right ÷ faster peer", "Wrong ÷ faster peer"],
        [
            [name, f"{right:.2f}", f"{wrong:.2f}", f"{right / best[0]:.2f}", f"{wrong / best[1]:.2f}"]
            for name, (right, wrong) in {**rows, **theirs}.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="notebooks in the class")
    parser.add_argument("--peers-python", type=Path, default=Path("/tmp/peers/bin/python"))
    # A peer's process also waits for its kernels to start and stop, so more processes than cores can be faster.
    parser.add_argument("--peer-jobs", type=int, nargs="+", default=[CORES, 2 * CORES], help="process counts to try")
    parser.add_argument("--repeats", type=int, default=3, help="of each single check")
    parser.add_argument("--checks-only", action="store_true", help="time the single checks, and not the class")
    options = parser.parse_args()
    if options.count < 2 or min(options.repeats, *options.peer_jobs) < 1:
        parser.error("--count is at least 2, and --repeats and --peer-jobs at least 1.")
    if not options.peers_python.exists():
        parser.error(f"{options.peers_python} does not exist. --help shows how to install the peers.")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        prepare(scratch)
        exercise = load_exercise(EXERCISE)
        submissions = make_class(exercise, options.count)
        inbox = write_class(submissions, scratch / "class")
        asserts = asserts_for(run_cells(exercise.reference.cells))
        tests = {task.id: (task.points, asserts[task.id]) for task in exercise.tasks if not task.manual}
        peers = [kind(options.peers_python.absolute(), tests, scratch / kind.name) for kind in (Otter, Nbgrader)]
        for peer in peers:  # untimed, so that nobody pays for a cold disk or for matplotlib's list of fonts
            peer.call(peer.folder, "-c", "import matplotlib.pyplot, sklearn.linear_model, ipykernel")
        run([*GRADER, "check", inbox / f"{submissions[0].student}.ipynb"], cwd=scratch)
        print(f"{options.count} notebooks, {CORES} cores, Python {platform.python_version()}, our sandbox on.\n")
        if not options.checks_only:
            class_table(exercise, submissions, peers, inbox, options.peer_jobs)
        # Plain asserts miss some mistakes, and a check that misses one is not the same job.
        caught = next((each for each in submissions if each.mistakes and not peers[-1].check(each)[1]), None)
        if caught is None:
            sys.exit("The peers' asserts catch no mistake in this class. Raise --count.")
        print("Our single checks have the search on and a warm key cache.\n")
        check_table(exercise, [submissions[0], caught], peers, inbox, options.repeats)


if __name__ == "__main__":
    main()
