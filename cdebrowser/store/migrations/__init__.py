"""The statements that take the two files from each version to the next. Version 2's are by topic."""

from cdebrowser.store.migrations import cleanup, loader, metadata, picks, proofs, volumes

_TOPICS = (volumes, metadata, loader, proofs, cleanup, picks)
CACHE_VERSION_2 = tuple(statement for topic in _TOPICS for statement in topic.CACHE)
USER_DATA_VERSION_2 = tuple(statement for topic in _TOPICS for statement in topic.USER_DATA)
USER_DATA_VERSION_3 = ("ALTER TABLE folders ADD fingerprint TEXT",)
