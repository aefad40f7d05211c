"""Editors for the other ways to ask: a part of a picture, a few colors, or a sketch."""
