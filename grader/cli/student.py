"""The `grader` command as a kit installs it: the other commands need a solution."""

from grader import cli

FOR_STUDENTS = ["check", "doctor"]


def main() -> None:
    cli.COMMANDS[:] = FOR_STUDENTS
    cli.main()
