"""Grades machine-learning coursework, and names each mistake and its line."""
