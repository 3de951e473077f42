"""Classroom 50 runs this in a student's checkout. The engine and the key come from this folder, not from there."""

import subprocess
import sys
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
PYTHON = [sys.executable, "-I", "-m"]  # so that no file of the student's is imported in place of a library

if __name__ == "__main__":
    subprocess.run([*PYTHON, "pip", "install", "--quiet", "-r", "requirements.txt"], cwd=BUNDLE, check=True)
    sys.exit(subprocess.run([*PYTHON, "grader.kit.classroom50", str(next(BUNDLE.glob("*.thetacheck")))]).returncode)
