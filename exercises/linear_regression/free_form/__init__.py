"""Finds the answers in code that ignores the template."""
