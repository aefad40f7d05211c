"""Keeping the cache true to the folders on disk."""
