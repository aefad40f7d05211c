"""What version 2 of the two files adds for proofs of copies."""

CACHE: tuple[str, ...] = (
    # How two pictures relate, the lesser id first. `winner` is 1, -1 or 0, and `details` is JSON.
    """CREATE TABLE proofs (
        first INTEGER NOT NULL, second INTEGER NOT NULL, version INTEGER NOT NULL, relation TEXT,
        winner INTEGER NOT NULL, details TEXT NOT NULL, PRIMARY KEY (first, second)) WITHOUT ROWID""",
    "CREATE INDEX proofs_by_second ON proofs (second)",
    """CREATE TRIGGER drop_proofs AFTER DELETE ON pictures BEGIN
        DELETE FROM proofs WHERE first = old.id; DELETE FROM proofs WHERE second = old.id; END""",
    # Rises whenever proofs are added.
    "CREATE TABLE proof_state (revision INTEGER NOT NULL)",
    "INSERT INTO proof_state VALUES (0)",
    # Which pairs are worth proving, for a recent search of one folder or of the whole library.
    """CREATE TABLE nominations (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, arrays BLOB NOT NULL)""",
)
USER_DATA: tuple[str, ...] = (
    # Contents on different sides of one mark are no duplicates. One content can be on two sides.
    "CREATE TABLE marks (mark INTEGER NOT NULL, side INTEGER NOT NULL, hash BLOB NOT NULL)",
    "CREATE INDEX marks_by_number ON marks (mark)",
    # How each marked content looks, so that its marks hold for the same picture with other tags.
    """CREATE TABLE marked_looks (
        hash BLOB PRIMARY KEY, area INTEGER NOT NULL, miniature BLOB NOT NULL)""",
    """INSERT INTO marks SELECT rowid, 0, first FROM not_duplicates
        UNION ALL SELECT rowid, 1, second FROM not_duplicates""",
)
