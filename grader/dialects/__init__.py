"""Reads a teacher's solution notebook, as written for nbgrader, for otter, or with no markers at all."""
