"""A local page on which a person marks prose and overrides the grader."""
