"""What version 2 of the two files adds for clean-ups."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = (
    # `rule` is "protected" or "preferred".
    "CREATE TABLE folder_rules (path BLOB NOT NULL, rule TEXT NOT NULL, PRIMARY KEY (path, rule))",
    "CREATE TABLE chosen_keepers (path BLOB PRIMARY KEY)",
    # A tick holds only for these two contents. `lossless` says that the keeper held all that the file does.
    """CREATE TABLE ticks (
        path BLOB PRIMARY KEY, hash BLOB NOT NULL, keeper_hash BLOB NOT NULL, lossless INTEGER NOT NULL)""",
    # `cleanup` is when the clean-up began, in nanoseconds since 1970. `state` is a `MoveState`.
    """CREATE TABLE moves (
        cleanup INTEGER NOT NULL, path BLOB NOT NULL, hash BLOB NOT NULL, size INTEGER NOT NULL,
        keeper BLOB NOT NULL, state TEXT NOT NULL, in_trash BLOB, PRIMARY KEY (cleanup, path))""",
)
