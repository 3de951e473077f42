"""Small syntax edits of one statement."""
