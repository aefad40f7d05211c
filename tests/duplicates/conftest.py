import pytest

import cdebrowser


@pytest.fixture
def opened(tmp_path):
    with cdebrowser.Library(tmp_path / "cache") as library:
        yield library
