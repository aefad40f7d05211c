"""What version 2 of the two files adds for photos' tags."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = ()
