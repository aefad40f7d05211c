"""Stored features that several methods read."""
