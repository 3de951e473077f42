"""`grader.check` in a real kernel, with requests as JupyterLab sends them."""

import json
import sys

import psutil
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

import grader
from tests.kit.fixtures import kit, released, student
from tests.kit.support import CENTRE, OFFSETS, ONE_SHORT, START, WIDEST

__all__ = ["kit", "released", "student"]


class Notebook:
    def __init__(self, python, folder):
        self.manager = KernelManager()
        argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}", "--HistoryManager.enabled=False"]
        self.manager._kernel_spec = KernelSpec(argv=argv, language="python")
        self.manager.start_kernel(cwd=folder)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)

    def run(self, code, cell=None, stop_at=None):
        """What the cell shows, by type. It is stopped once it prints `stop_at`."""
        content = {"code": code, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell or code})
        self.client.shell_channel.send(request)
        shown = {}
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            content = message["content"] if message["parent_header"].get("msg_id") == request["msg_id"] else {}
            shown |= content.get("data", {}) | {key: content[key] for key in ("ename", "text") if key in content}
            if stop_at and stop_at in content.get("text", ""):
                self.manager.interrupt_kernel()
            if content.get("execution_state") == "idle":
                return shown

    def check(self, *args):
        return self.run(f"grader.check({', '.join(map(repr, args))})", "check")["text/plain"]

    def close(self):
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel()


@pytest.fixture
def open_notebook():
    opened = []
    yield lambda *args: opened.append(Notebook(*args)) or opened[-1]
    for notebook in opened:
        notebook.close()


def test_an_evening_in_a_kit(open_notebook, student, kit):
    (kit / "helpers.py").write_text("def top(values):\n    return max(values)\n")
    notebook = open_notebook(student.bin / "python", kit)
    for cell in "import grader, random\npublic = lambda: {n for n in globals() if n[0] != '_'}", START, ONE_SHORT:
        notebook.run(cell)
    state = "(random.getstate(), np.random.get_state()[1].tolist(), sample.tolist(), public())"
    notebook.run(f"_before = {state}")
    shown = notebook.run("grader.check('centre')")
    assert "Divided by one too few." in shown["text/html"] and "cell [3], line 2" in shown["text/plain"]
    assert notebook.run(f"_before == {state}")["text/plain"] == "True"

    notebook.run(OFFSETS)
    assert "provisional until you fix" in notebook.check("offsets")
    notebook.run(CENTRE, "centre")
    notebook.run("import helpers\nwidest = helpers.top(offsets(sample))", "widest")
    assert "9 / 9" in notebook.check()

    # An answer that was right before its cell was changed is right no longer.
    notebook.run("widest = 1.0", "widest")
    assert "0 / 2" in notebook.check("widest")
    notebook.run("widest = 1 / 0", "widest")
    assert "ZeroDivisionError" in notebook.check("widest")

    waiting = "import time\nprint('waiting', flush=True)\ntime.sleep(40)\n" + WIDEST
    assert notebook.run(waiting, "widest", stop_at="waiting")["ename"] == "KeyboardInterrupt"
    assert "Not answered" in notebook.check("widest")
    assert "2 / 2" in notebook.run(f"%%time\n{WIDEST}\ngrader.check('widest')", "widest")["text/plain"]
    assert "cell [" not in notebook.check("centre")

    assert notebook.check("center") == "There is no task 'center'. The tasks are: centre, offsets, widest, why."
    assert notebook.check("why").startswith("A person marks why")

    family = psutil.Process(notebook.manager.provisioner.pid).children(recursive=True)
    notebook.close()
    assert family and all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(family, 5)[1])


def test_without_a_kit_it_finds_the_bundled_exercise_and_never_passes_stale_code(open_notebook, tmp_path):
    notebook = open_notebook(sys.executable, tmp_path)
    right = "def similarity(r, lam):\n    return sum(r) ** 2 / (len(r) + lam)"
    notebook.run(right, "answer")
    assert "Right" in notebook.run("import grader\ngrader.check(similarity)")["text/plain"]
    notebook.run("print('Perhaps this is what that cell holds now.')")
    assert "the code that you ran as [1]" in notebook.check("similarity")
    notebook.run(right.replace("lam):", "lam)"), "answer")
    assert "Python cannot read" in notebook.check("similarity")
    notebook.run(right.replace("similarity", "score"), "answer")
    assert "`score`" in notebook.check("similarity")

    assert "no language 'xx'" in notebook.run("grader.check('gain', lang='xx')")["text/plain"]
    starter = json.loads(grader.start("xgboost-trees", tmp_path, lang="es").read_bytes())
    checks = [text for cell in starter["cells"] if "grader.check(" in (text := "".join(cell["source"]))]
    assert len(checks) == 13 and "Puntuación" in notebook.run(checks[0])["text/plain"]
    assert "Sin responder" in notebook.check("prune")


def test_outside_a_notebook_it_says_what_to_run(capsys):
    grader.check("centre")
    assert "grader check FILE" in capsys.readouterr().err
