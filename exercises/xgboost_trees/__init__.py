"""How answers to `xgboost-trees` are read. Kits hold these files, so none of them solves a task."""
