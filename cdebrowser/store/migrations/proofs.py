"""What version 2 of the two files adds for proofs of copies."""

CACHE: tuple[str, ...] = ()
USER_DATA: tuple[str, ...] = ()
