"""Makes an exercise of a solution notebook: its tasks, its probes and what it forgives are read off the solution."""
