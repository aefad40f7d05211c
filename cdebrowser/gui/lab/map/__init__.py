"""The map of the library or of a collection."""
