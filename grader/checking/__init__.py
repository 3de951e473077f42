"""A student's own check, behind the command, the API, a cell, pytest and CI."""
