"""What exists only to read formats 1 and 2."""
