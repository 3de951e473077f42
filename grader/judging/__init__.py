"""Turns observations into verdicts: a status for each task, and findings that say why."""
