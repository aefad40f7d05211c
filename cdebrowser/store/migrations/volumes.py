"""What version 2 of the two files adds for drives."""

CACHE: tuple[str, ...] = (
    "ALTER TABLE directories ADD passed_over TEXT NOT NULL DEFAULT '{}'",
    # Version 1 cleared the sign bit of a time before 1970, which made it one after the year 2116.
    f"UPDATE files SET mtime = mtime - {2**63 - 1} - 1 WHERE mtime > {2**62}",
)
USER_DATA: tuple[str, ...] = (
    # The paths of a drive's folders and pictures all begin with its `place`.
    """CREATE TABLE drives (
        identity BLOB PRIMARY KEY, name BLOB NOT NULL, removable INTEGER NOT NULL, place BLOB NOT NULL,
        online INTEGER NOT NULL)""",
)
