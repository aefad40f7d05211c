"""What version 2 of the two files adds for photos' tags."""

# `taken` counts seconds since 1970 on the camera's clock. Keywords and the parts of a place are lines.
_TAGS = """format TEXT, taken INTEGER, subsecond REAL, camera TEXT, lens TEXT, exposure_time REAL,
    f_number REAL, iso INTEGER, focal_length REAL, rating INTEGER, keywords TEXT, latitude REAL,
    longitude REAL, place TEXT, software TEXT, caption TEXT"""


def _note(files: str) -> str:
    # Not INSERT OR REPLACE: the statement that fires a trigger can overrule its way with conflicts.
    return f"""BEGIN DELETE FROM changed_files WHERE file IN ({files});
        INSERT INTO changed_files (file) {files}; END"""


CACHE: tuple[str, ...] = (
    # A file's own tags belong to its content, and a sidecar's to the one file that it lies beside.
    f"CREATE TABLE tags (picture INTEGER PRIMARY KEY, version INTEGER NOT NULL, {_TAGS})",
    f"CREATE TABLE sidecars (file INTEGER PRIMARY KEY, stamp TEXT NOT NULL, {_TAGS})",
    # Version 1's date stands in until the file can be read again.
    """INSERT INTO tags (picture, version, taken)
        SELECT id, 0, strftime('%s', taken) FROM pictures WHERE taken NOT NULL""",
    # Files whose details changed in place, so that columns in memory are renewed for those alone.
    "CREATE TABLE changed_files (id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL UNIQUE)",
    "INSERT INTO sqlite_sequence SELECT 'changed_files', revision FROM state",
    f"""CREATE TRIGGER note_file AFTER UPDATE ON files
        WHEN (old.name, old.size, old.mtime, old.picture) IS NOT (new.name, new.size, new.mtime, new.picture)
        {_note("SELECT new.id")}""",
    f"""CREATE TRIGGER note_size AFTER UPDATE OF width, height ON pictures
        {_note("SELECT id FROM files WHERE picture = new.id")}""",
    f"""CREATE TRIGGER note_tags AFTER INSERT ON tags
        {_note("SELECT id FROM files WHERE picture = new.picture")}""",
    f"CREATE TRIGGER note_sidecar AFTER INSERT ON sidecars {_note('SELECT new.file')}",
    f"CREATE TRIGGER note_lost_sidecar AFTER DELETE ON sidecars {_note('SELECT old.file')}",
    "CREATE TRIGGER drop_tags AFTER DELETE ON pictures BEGIN DELETE FROM tags WHERE picture = old.id; END",
    """CREATE TRIGGER drop_sidecar AFTER DELETE ON files
        BEGIN DELETE FROM sidecars WHERE file = old.id; DELETE FROM changed_files WHERE file = old.id; END""",
)
USER_DATA: tuple[str, ...] = ()
