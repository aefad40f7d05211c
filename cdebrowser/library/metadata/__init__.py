"""What photos say about themselves: stored while indexing, and held as columns for filters."""
