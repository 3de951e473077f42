"""Finds the edit that mends a mistake: its line, and whether two tasks share it."""
