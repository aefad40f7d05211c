import os
import time
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # offscreen, Qt does not find the fonts of Windows by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["SYSTEMROOT"], "Fonts"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # test processes already fill the cores
# No test sees the developer's own model, not even while it is being collected.
os.environ["CDEBROWSER_MODEL_DIR"] = str(Path(__file__).parent / "no model")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    """No test touches the developer's own library."""
    monkeypatch.setenv("CDEBROWSER_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def _only_built_in_methods():
    """A method that one test adds is gone for the next."""
    import cdebrowser.library.library  # noqa: F401  (it registers the methods that need more than the engine)
    from cdebrowser.engine.registry import METHODS
    from cdebrowser.library import vectors

    before = dict(METHODS)
    yield
    METHODS.clear()
    METHODS.update(before)
    vectors._LAST_SEEN.clear()


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("CDEBROWSER_DATA"):
        pytest.skip("needs real photos: set CDEBROWSER_DATA")
    return Path(os.environ["CDEBROWSER_DATA"]).resolve()


@pytest.fixture
def time_zone(monkeypatch):
    """A function that puts this computer in a time zone for the rest of the test."""
    if os.name == "nt":
        pytest.skip("a program cannot change its time zone there")

    def move_to(zone):
        patch.setenv("TZ", zone)
        time.tzset()

    with monkeypatch.context() as patch:
        yield move_to
    time.tzset()
