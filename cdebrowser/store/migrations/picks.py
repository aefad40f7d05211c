"""What version 2 of the two files adds for picks."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = (
    # The list with the highest `opened` is the current one.
    "CREATE TABLE pick_lists (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, opened INTEGER NOT NULL)",
    # The hash finds a file that was moved, and the path finds one that was edited.
    """CREATE TABLE picks (
        list INTEGER NOT NULL, position INTEGER NOT NULL, path BLOB NOT NULL, hash BLOB NOT NULL,
        PRIMARY KEY (list, position))""",
)
