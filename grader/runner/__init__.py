"""Runs a submission's code for the judge: in a sandboxed kernel, or from a recording."""
