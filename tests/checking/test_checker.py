import os
import subprocess
import sys

import pytest

import grader
from grader.checking.checker import Checker
from grader.checking.request import CheckRequest
from grader.submission.imports import libraries_used
from grader.submission.reader import Submission
from tests.answers import TREES


def test_a_spanish_starter_gets_spanish_feedback_unless_another_language_is_asked_for(tmp_path):
    with Checker() as checker:
        for module in False, True:
            file = str(grader.start(TREES, tmp_path, lang="es", module=module))
            results = [
                checker.answer(CheckRequest(file=file, exercise=TREES, lang=lang)).result for lang in (None, "it")
            ]
            assert [(each.lang, each.findings) for each in results] == [("es", []), ("it", [])]


def test_an_unknown_language_is_an_error(tmp_path):
    with pytest.raises(grader.GraderError, match="no language 'fr'"):
        grader.start(TREES, tmp_path, lang="fr")
    with pytest.raises(grader.GraderError, match="no language 'ES'"):
        grader.check_file(tmp_path / "a.py", TREES, grader.Settings(lang="ES"))


@pytest.mark.parametrize(
    ("code", "preloaded"),
    [
        ("a = 1", ["numpy"]),
        ("from sklearn import linear_model", ["numpy", "sklearn.linear_model"]),
        ("import pandas as pd\npd.Series([1]).plot()", ["numpy", "matplotlib.pyplot", "pandas"]),
    ],
)
def test_a_kernel_preloads_only_what_the_submission_uses(code, preloaded):
    offered = ["numpy", "matplotlib.pyplot", "sklearn.linear_model"]
    assert libraries_used(Submission([], {"<module>": code}), offered) == preloaded


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere file names are always Unicode.")
def test_an_accented_name_is_graded_under_a_forced_ascii_locale(tmp_path):
    (tmp_path / "José.py").write_text("residuals = [4.5, 5.5, 8.5, 9.5]  # é", "utf-8")
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "grader", "grade", TREES, "José.py", "--out", "out", "--jobs", "1", "--no-sandbox"]
    subprocess.run(command, cwd=tmp_path, env=ascii_only, check=True)
    assert '"José"' in (tmp_path / "out" / "results" / "José.json").read_text("utf-8")
