"""Answering queries over the library."""
