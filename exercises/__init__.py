"""What students may see of each bundled exercise: statement, data, translations, and how answers are read."""
