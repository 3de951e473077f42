"""Everything that turns a result into words and pictures."""
