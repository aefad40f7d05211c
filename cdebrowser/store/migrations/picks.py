"""What version 2 of the two files adds for picks."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = ()
