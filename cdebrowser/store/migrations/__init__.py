"""The statements that take both files from version 1 to version 2, by topic."""

from cdebrowser.store.migrations import cleanup, loader, metadata, picks, proofs, volumes

_TOPICS = (volumes, metadata, loader, proofs, cleanup, picks)
CACHE_VERSION_2 = tuple(statement for topic in _TOPICS for statement in topic.CACHE)
USER_DATA_VERSION_2 = tuple(statement for topic in _TOPICS for statement in topic.USER_DATA)
