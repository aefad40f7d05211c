"""What version 2 of the cache adds so that a new loader renews only what it reads differently."""

CACHE: tuple[str, ...] = (
    "ALTER TABLE pictures ADD loader INTEGER NOT NULL DEFAULT 1",
    "CREATE INDEX pictures_by_loader ON pictures (loader)",
    # Every picture has a row of tags, so that those of an older version are found at once.
    "INSERT OR IGNORE INTO tags (picture, version) SELECT id, 0 FROM pictures",
    "CREATE INDEX tags_by_version ON tags (version)",
    # The loader that last tried the files that failed.
    "ALTER TABLE state ADD loader INTEGER NOT NULL DEFAULT 1",
    # Version 1 ended each feature's version with the loader's, which was always 1.
    "UPDATE features SET version = substr(version, 1, length(version) - 2)",
    "UPDATE models SET stamp = replace(stamp, '.1/', '/')",
)
USER_DATA: tuple[str, ...] = ()
