"""Records, settings, errors and comparison, which every layer uses."""
