"""The cache's tables. A released migration never changes: add another."""

from cdebrowser.store.migrations import CACHE_VERSION_2

_VERSION_1 = (
    # One row per distinct content, however many files hold it. Its descriptors never change.
    """CREATE TABLE pictures (
        id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE, tiebreak INTEGER NOT NULL,
        width INTEGER NOT NULL, height INTEGER NOT NULL, taken TEXT)""",
    "CREATE TABLE thumbnails (picture INTEGER PRIMARY KEY, jpeg BLOB NOT NULL)",
    """CREATE TABLE directories (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE,
        mount INTEGER NOT NULL DEFAULT 0, offline INTEGER NOT NULL DEFAULT 0, failure TEXT)""",
    # A file has either a picture or a failure. `identity` is equal for links to one file, or 0.
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, directory INTEGER NOT NULL, name BLOB NOT NULL,
        size INTEGER NOT NULL, mtime INTEGER NOT NULL, ctime INTEGER NOT NULL, identity INTEGER NOT NULL,
        linked INTEGER NOT NULL, picture INTEGER, failure TEXT, retry INTEGER NOT NULL DEFAULT 0,
        UNIQUE (directory, name))""",
    "CREATE INDEX files_by_picture ON files (picture)",
    "CREATE INDEX files_by_identity ON files (identity)",
    # Pictures that lost a file. They wait for the end of a scan, since the file may turn up elsewhere.
    "CREATE TABLE released (picture INTEGER PRIMARY KEY)",
    """CREATE TRIGGER release AFTER DELETE ON files WHEN old.picture NOT NULL
        BEGIN INSERT OR IGNORE INTO released VALUES (old.picture); END""",
    # Each feature's values lie in a table of their own, `descriptors_<id>`, to be read in one sweep.
    """CREATE TABLE features (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, version TEXT NOT NULL,
        UNIQUE (key, version))""",
    """CREATE TABLE models (
        key TEXT PRIMARY KEY, stamp TEXT NOT NULL, settled INTEGER NOT NULL DEFAULT 0,
        arrays BLOB NOT NULL)""",
    """CREATE TABLE blocks (
        key TEXT NOT NULL, number INTEGER NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (key, number))""",
    # `revision` rises with every change to the files, and `rewritten` is the last that did more than add.
    "CREATE TABLE state (revision INTEGER NOT NULL, rewritten INTEGER NOT NULL)",
    # Counters start from the clock, so that an id held in memory never names another picture after a rebuild.
    """INSERT INTO state SELECT now, now
        FROM (SELECT CAST((julianday('now') - 2440587.5) * 86400e6 AS INTEGER) AS now)""",
    "INSERT INTO sqlite_sequence SELECT 'pictures', revision FROM state",
    "INSERT INTO sqlite_sequence SELECT 'files', revision FROM state",
)
MIGRATIONS = (_VERSION_1, CACHE_VERSION_2)
