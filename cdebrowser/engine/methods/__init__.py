"""One module per search method."""
