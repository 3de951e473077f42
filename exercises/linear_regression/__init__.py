"""How answers to `linear-regression` are read. Kits hold these files, so none of them solves a task."""
