import shutil

import pytest

import cdebrowser
from tests.edits import photo, write


@pytest.fixture
def opened(tmp_path):
    with cdebrowser.Library(tmp_path / "cache") as library:
        yield library


@pytest.fixture
def album(tmp_path):
    """One photo with an identical and a smaller copy, and one photo alone."""
    folder = tmp_path / "album"
    shutil.copy2(write(photo(1), folder / "a.jpg"), folder / "a copy.jpg")
    write(photo(1).resize((192, 128)), folder / "sent" / "small.jpg")
    write(photo(2), folder / "alone.jpg")
    return folder
