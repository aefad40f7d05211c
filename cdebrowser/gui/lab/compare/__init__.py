"""One query under several methods at once."""
