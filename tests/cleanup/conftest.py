import pytest

from cdebrowser import Library
from tests.cleanup.support import FolderTrash


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "cache") as library:
        yield library


@pytest.fixture
def trash(tmp_path, monkeypatch):
    return FolderTrash(tmp_path, monkeypatch)
