"""The pages on which markers mark prose and override the grader."""
