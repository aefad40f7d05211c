import pytest

from cdebrowser import Library
from tests.filters.tagged import album


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return album(tmp_path_factory.mktemp("album").resolve())


@pytest.fixture(scope="module")
def library(root, tmp_path_factory):
    """Shared by a module's tests, which must not change it."""
    with Library(tmp_path_factory.mktemp("cache")) as opened:
        opened.index(root)
        yield opened


@pytest.fixture
def fresh(tmp_path):
    with Library(tmp_path / "own") as opened:
        yield opened
