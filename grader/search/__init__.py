"""Finds the line of a mistake, by trying small edits of the student's own code. It never changes a mark."""
