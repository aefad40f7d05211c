"""Retrieval measures and labeled collections."""
