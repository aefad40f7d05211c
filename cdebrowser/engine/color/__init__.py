"""Color bins, and the entropies and scores that the color methods share."""
