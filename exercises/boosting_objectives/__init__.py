"""How answers to `boosting-objectives` are read. Kits hold these files, so none of them solves a task."""
