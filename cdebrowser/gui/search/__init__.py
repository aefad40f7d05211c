"""Asking for pictures and showing what was found."""
