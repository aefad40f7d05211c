"""File to working picture."""
