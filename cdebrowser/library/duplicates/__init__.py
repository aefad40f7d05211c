"""Finding the files that repeat each other."""
