"""`grader.check` inside a notebook.

The cells that have been run are run once more by the grader, in other processes. So nothing here touches the
student's variables, figures or random state.
"""

import atexit
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from grader.core.errors import GraderError


def check(task: str | None = None, *, exercise: str | Path | None = None, lang: str | None = None) -> None:
    """Show the feedback on one task, or on all, as the cells run so far answer them.

    The exercise is the kit in or above the working folder. Without a kit, it is the bundled one that the cells fit.
    `exercise` and `lang` hold for the later checks too.
    """
    if not (log := start_log()):
        print("grader.check() works in a notebook. For a file, run: grader check FILE", file=sys.stderr)
        return
    from IPython.display import display

    request: dict[str, Any] = {
        "task": None if task is None else str(getattr(task, "__name__", task)),
        **log.chosen,
        **({"exercise": str(exercise)} if exercise else {}),
        **({"lang": str(lang)} if lang else {}),
        "folder": str(Path.cwd()),
        "runs": [run for run in log.runs if run.get("cell") not in log.deleted],
    }
    shown = _checker.ask(request)
    if "text/html" in shown:  # else it is an error, and a mistyped choice must not stay
        log.chosen = {key: request[key] for key in log.chosen}
    display(shown, raw=True)


def start_log() -> "_Log | None":
    """Called when the package is imported, so that as few runs as possible are known only by their text."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return _log(shell) if shell else None


class _Log:
    """IPython's history, and from now on what that lacks: which cell each run was of, and whether it was stopped."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.chosen: dict[str, str | None] = {"exercise": None, "lang": None}
        self.deleted: set[str] = set()  # the ids of cells, as JupyterLab tells them
        self.history = shell.history_manager.input_hist_raw
        self.runs = [{"number": number, "text": text} for number, text in enumerate(self.history) if text]
        if self.runs:
            self.runs[-1]["cell"] = self._cell()
        self.running: list[dict[str, Any]] = []  # a cell magic may run a cell inside a cell
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)

    def _cell(self) -> str | None:
        metadata = getattr(self.shell, "parent_header", {}).get("metadata") or {}
        cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
        self.deleted = self.deleted.union(metadata.get("deletedCells") or ()) - {cell}
        return cell

    def _begin(self, info: Any) -> None:
        self.running.append({"number": len(self.history), "text": info.raw_cell, "cell": self._cell()})
        if info.store_history:
            self.runs.append(self.running[-1])

    def _end(self, result: Any) -> None:
        # A check that is stopped says nothing against the code before it.
        if self.running and result:
            error = result.error_in_exec
            self.running.pop()["stopped"] = isinstance(error, KeyboardInterrupt) and error is not _checker.interrupt


_log = cache(_Log)


class _Checker:
    """The process that grades. It stays between checks, with its libraries loaded, and ends with its input."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.interrupt: BaseException | None = None
        atexit.register(self.close)

    def ask(self, request: dict[str, Any]) -> dict[str, str]:
        if not self.process or self.process.poll() is not None:
            self.close()
            self.process = subprocess.Popen(
                [sys.executable, "-m", "grader.checking.live"],
                cwd=Path(__file__).parents[2],  # not the student's, whose files would hide libraries
                env={**os.environ, "MPLBACKEND": "Agg"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # stopping a cell signals the kernel's whole group
            )
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            return dict(json.loads(self.process.stdout.readline()))
        except (OSError, ValueError):
            self.close()
            raise GraderError("The check stopped by a fault of the grader. Run it again.") from None
        except KeyboardInterrupt as interrupt:
            self.interrupt = interrupt
            self.close()
            raise

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.terminate()


_checker = _Checker()
