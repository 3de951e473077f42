"""Finds which piece of a student's code answers which task, and how to call it."""
