"""How answers to `fx-forecast` are read. Kits hold these files, so none of them solves a task."""
