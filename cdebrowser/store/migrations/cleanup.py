"""What version 2 of the two files adds for clean-ups."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = ()
