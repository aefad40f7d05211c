"""The SQLite cache and the user's own data."""
