"""What version 2 of the two files adds for drives."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = ()
