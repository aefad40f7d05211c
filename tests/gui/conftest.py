import threading

import numpy as np
import pytest

from cdebrowser.gui.widgets import dialogs
from tests.gui.user import User
from tests.pictures import save, scene


@pytest.fixture(autouse=True)
def full_priority(monkeypatch):
    """On a busy machine, background work that gives way to all else would outlast a test's patience."""
    monkeypatch.setattr("cdebrowser.gui.widgets.jobs._NICENESS", 0)


@pytest.fixture
def user(qtbot):
    someone, before = User(qtbot), set(threading.enumerate())
    yield someone
    someone.quit()
    # Python knows a QThread only as a daemon that never ends; `quit` has checked those.
    started = [one for one in set(threading.enumerate()) - before if not one.name.startswith("Dummy")]
    for thread in started:
        thread.join(5)
    assert [thread.name for thread in started if thread.is_alive()] == []


@pytest.fixture
def photos(tmp_path):
    """Three shots of each of four scenes, in a folder for each scene."""
    root = tmp_path / "photos"
    for seed, name in enumerate(("bay", "field", "market", "park")):
        whole = scene(seed, (180, 120))
        for shot in range(3):
            save(
                np.ascontiguousarray(whole[4 * shot :][:100, 8 * shot :][:, :150]),
                root / name / f"{name}{shot}.png",
            )
    return root


@pytest.fixture
def answer(monkeypatch):
    """Answers one kind of dialog in the user's place."""
    return lambda name, reply: monkeypatch.setattr(dialogs, name, lambda *asked: reply)
