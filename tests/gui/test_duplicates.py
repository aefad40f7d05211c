import os
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageOps
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

import cdebrowser
from cdebrowser.gui.cleanup import DuplicatesView
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.images import to_pixels
from tests.edits import photo, write

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
own_trash = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a test have its own trash")


class User:
    """Opens the tab on `photos`: a lake with two copies, and a hill with one."""

    def __init__(self, qtbot, folder, monkeypatch):
        self.qtbot, self.photos, self.trash = qtbot, folder / "photos", folder / "data" / "Trash"
        self.trash.parent.mkdir()
        monkeypatch.setenv("XDG_DATA_HOME", str(self.trash.parent))
        monkeypatch.setenv("HOME", str(folder))
        self.agrees, self.asked, self.told = True, [], []
        monkeypatch.setattr(dialogs, "confirm", lambda _, *texts: self.asked.append(texts) or self.agrees)
        monkeypatch.setattr(dialogs, "tell", lambda _, *texts: self.told.append(" ".join(texts)))
        shutil.copy2(write(photo(1), self.photos / "lake.png"), self.photos / "lake copy.png")
        write(
            ImageOps.mirror(photo(1).crop((30, 0, 384, 256))),
            self.photos / "sent" / "mirrored.jpg",
            quality=95,
        )
        write(photo(2), self.photos / "hill.jpg")
        write(photo(2).resize((192, 128)), self.photos / "sent" / "small.jpg")
        self.library = cdebrowser.Library()
        self.thumbnails = Thumbnails(self.library.cache, None)
        self.view = DuplicatesView(self.library, self.thumbnails)
        self.desk = self.view.desk
        qtbot.addWidget(self.view, before_close_func=lambda view: self.leave())

    def open(self, wait=True):
        self.library.index(self.photos)
        self.view.resize(1280, 610)
        with self.qtbot.waitActive(self.view):
            self.view.show()
            self.view.activateWindow()
        if wait:
            self.wait()

    def leave(self):
        self.view.shut_down()
        self.thumbnails.shut_down()
        self.library.close()

    def wait(self):
        workers = self.view.finder, self.view.trashing.runner, self.desk.comparer.runner
        self.qtbot.waitUntil(lambda: not any(one.busy for one in workers), timeout=60_000)
        QApplication.processEvents()

    def button(self, text):
        buttons = self.view.findChildren(QPushButton)
        (found,) = (one for one in buttons if one.text().startswith(text) and one.isVisible())
        return found

    def click(self, text):
        self.qtbot.mouseClick(self.button(text), LEFT)
        self.wait()

    def choose(self, menu, text):
        (action,) = (one for one in self.button(menu).menu().actions() if one.text().startswith(text))
        action.trigger()
        self.wait()

    def press(self, *keys, holding=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(QApplication.focusWidget(), key, holding)
            self.wait()

    def click_file(self, row, column=1):
        cell = self.desk.files.visualRect(self.desk.files.model().index(row, column))
        self.qtbot.mouseClick(
            self.desk.files.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y())
        )
        self.wait()

    def groups(self):
        return (
            _column(self.desk.groups.model(), 0, Qt.ItemDataRole.AccessibleTextRole)
            if self.desk.isVisible()
            else []
        )

    def files(self, column=1):
        return _column(self.desk.files.model(), column)

    def seen(self, side):
        """The middle of a pane."""
        pixels = to_pixels(self.desk.comparer.panes[side].grab().toImage()).astype(float)
        y, x = pixels.shape[0] // 2, pixels.shape[1] // 2
        return pixels[y - 60 : y + 60, x - 60 : x + 60, :3]

    def trashed(self):
        return sorted(path.name for path in self.trash.glob("files/*"))


def _column(model, column, role=Qt.ItemDataRole.DisplayRole):
    return [model.index(row, column).data(role) for row in range(model.rowCount())]


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    return User(qtbot, tmp_path, monkeypatch)


def test_groups_tell_identical_from_edited_and_follow_the_strictness(user):
    os.utime(user.photos / "sent" / "mirrored.jpg", (0, 1_592_222_400))
    user.open()
    assert [text.rsplit(", ", 1)[0] for text in user.groups()] == [
        "lake.png, 1 identical, 1 edited",
        "hill.jpg, 1 edited copy",
    ]
    assert user.files(2) == ["Keeper", "Identical", "Edited"]
    assert user.files(3) == ["384 × 256", "384 × 256", "354 × 256"]
    assert user.files(5)[2].startswith("Modified 2020-06-1")
    user.press(Key.Key_Down)
    assert user.files() == ["hill.jpg", "small.jpg"]
    user.click("Identical")
    assert len(user.groups()) == 1
    assert user.files() == ["lake.png", "lake copy.png"]


def test_a_date_that_the_system_cannot_show_is_left_out(user, monkeypatch):
    def refuse(seconds=None):
        raise OSError(22, "Invalid argument")  # as Windows does before 1970

    user.open()
    with monkeypatch.context() as patch:
        patch.setattr("time.localtime", refuse)
        assert user.files(5) == ["", "", ""]


def test_flipping_lines_up_a_mirrored_crop_at_any_zoom(user):
    user.open()
    user.click_file(2)
    assert user.desk.comparer.notes[1].text().startswith("Mirrored, cropped")
    user.press(Key.Key_1)
    assert user.desk.comparer.zoom_text.text() == "100%"
    assert np.abs(user.seen(0) - np.asarray(photo(1))[68:188, 132:252]).mean() < 3
    assert np.abs(user.seen(0) - user.seen(1)).mean() > 10
    assert np.abs(user.seen(0) - user.seen(1)[:, ::-1]).mean() < 5

    user.press(Key.Key_F, Key.Key_Plus, Key.Key_Plus)
    panes = user.desk.comparer.panes
    assert [pane.isVisible() for pane in panes] == [False, True]
    before = user.seen(1)
    user.qtbot.mousePress(panes[1], LEFT, pos=QPoint(200, 100))
    user.qtbot.mouseMove(panes[1], QPoint(240, 100))
    user.qtbot.mouseRelease(panes[1], LEFT)
    copy = user.seen(1)
    assert np.abs(copy[:, 40:] - before[:, :-40]).mean() < 1
    user.press(Key.Key_F)
    assert [pane.isVisible() for pane in panes] == [True, False]
    assert np.abs(user.seen(0) - copy).mean() < 5


def test_a_file_that_is_gone_is_shown_by_its_thumbnail(user):
    user.open()
    (user.photos / "sent" / "small.jpg").unlink()
    user.press(Key.Key_Down)
    assert user.desk.comparer.notes[1].text() == "Thumbnail only: the file is not there now"
    assert np.abs(user.seen(0) - user.seen(1)).mean() < 5


def test_not_a_duplicate_is_stored_undone_and_forgotten(user):
    user.open()
    user.press(Key.Key_Down, Key.Key_N)
    assert len(user.groups()) == len(user.library.duplicates()) == 1
    user.press(Key.Key_Z, holding=CONTROL)
    assert user.files() == ["hill.jpg", "small.jpg"]
    assert len(user.library.duplicates()) == 2

    user.press(Key.Key_Up)
    assert not user.button("Not a duplicate").isEnabled()
    user.click_file(2)
    user.click("Not a duplicate")
    assert user.files() == ["lake.png", "lake copy.png"]
    user.click("Loose")
    assert user.files() == ["lake.png", "lake copy.png"]
    user.press(Key.Key_N, Key.Key_N)
    assert user.view.placeholder.title.text() == "No duplicates"
    user.press(Key.Key_Z, holding=CONTROL)
    user.press(Key.Key_T)
    assert user.button("Move 1 file").isEnabled()
    user.click("Forget all marks")
    user.press(Key.Key_Home)
    assert len(user.files()) == 3


@own_trash
def test_ticked_files_go_to_the_trash_after_a_confirmation(user):
    user.open()
    assert not user.button("Move").isEnabled()
    user.click_file(2, column=0)
    user.press(Key.Key_BracketRight, Key.Key_Delete)
    user.agrees = False
    user.click("Move 2 files")
    assert "small.jpg" in user.asked[0][1]
    assert user.trashed() == []

    user.agrees = True
    with user.qtbot.waitSignal(user.view.files_changed, timeout=60_000) as changed:
        user.click("Move 2 files")
    assert user.trashed() == ["mirrored.jpg", "small.jpg"]
    assert changed.args == [[user.photos / "sent"]]
    assert user.files() == ["lake.png", "lake copy.png"]
    user.library.rescan(*changed.args, cdebrowser.progress.Task())
    user.view.library_changed()
    user.wait()
    assert not user.view.notice.isVisible()


@own_trash
def test_the_chosen_keeper_stays_even_if_it_was_ticked(user):
    user.open()
    user.choose("Tick", "All copies")
    user.click_file(2)
    user.click("Keep this instead")
    user.click("Loose")
    assert user.files()[0] == "mirrored.jpg"
    user.click_file(0)
    user.press(Key.Key_Delete)
    user.choose("Tick", "All copies")
    user.press(Key.Key_Delete, holding=CONTROL)
    assert sorted(path.name for path in user.photos.rglob("*.*")) == ["hill.jpg", "mirrored.jpg"]
    assert user.view.placeholder.title.text() == "No duplicates left"


@own_trash
def test_a_copy_stays_when_its_keeper_has_changed(user):
    user.open()
    user.choose("Tick", "All identical")
    write(photo(3), user.photos / "lake.png")
    user.click("Move 1 file")
    assert (user.photos / "lake copy.png").exists()
    assert "The copy to keep has changed" in user.told[0]


@own_trash
def test_without_a_trash_nothing_is_deleted(user):
    user.trash.write_text("a file where the trash would be")
    user.open()
    user.press(Key.Key_T)
    user.click("Move 1 file")
    assert (user.photos / "lake copy.png").exists()
    assert "no trash" in user.told[0]
    assert len(user.files()) == 3


@own_trash
def test_a_name_that_is_not_utf8_never_stands_for_another_file(user):
    odd = (user.photos / "lake copy.png").rename(user.photos / os.fsdecode(b"lake\xff.png"))
    bystanders = [
        write(photo(seed), user.photos / f"lake{mark}.png") for seed, mark in ((5, "\ufffd"), (6, "?"))
    ]
    shutil.copy2(odd, user.photos / "<b>lake é 100%.png")
    user.open()
    assert "lake\\xff.png" in user.files()
    user.choose("Tick", "All identical")
    user.click("Move 2 files")
    assert user.trashed() == ["<b>lake é 100%.png"]
    assert all(map(Path.exists, [odd, user.photos / "lake.png", *bystanders]))
    assert "not valid text" in user.told[0]


def test_the_scope_narrows_and_changes_are_noticed(user):
    user.open()
    write(photo(2).rotate(180), user.photos / "sent" / "turned.jpg")
    user.library.index()
    user.view.library_changed()
    user.wait()
    assert user.groups()[1].startswith("hill.jpg, 1 edited")
    user.click("Look again")
    assert user.groups()[1].startswith("hill.jpg, 2 edited")
    user.view.set_scope(user.photos / "sent")
    user.wait()
    assert user.files() == ["turned.jpg", "small.jpg"]
    with user.qtbot.waitSignal(user.view.search_requested) as request:
        user.choose("More", "Find similar")
    assert request.args == [user.photos / "sent" / "small.jpg"]
    user.click("Look in the whole library")
    assert len(user.groups()) == 2


def test_an_empty_library_says_so_and_fills_by_itself(user):
    user.view.show()
    user.wait()
    assert user.view.placeholder.title.text() == "No pictures yet"
    user.library.index(user.photos)
    user.view.library_changed()
    user.wait()
    assert len(user.groups()) == 2


def test_a_long_search_is_canceled_and_a_failed_one_retried(user, monkeypatch):
    def endless(folder, strictness, task):
        while not threading.Event().wait(0.01):
            task.report("Checking", 1, 10)

    def failing(folder, strictness, task):
        raise cdebrowser.Error("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(user.library, "duplicate_groups", endless)
        user.open(wait=False)
        user.qtbot.waitUntil(user.view.progress.isVisible, timeout=60_000)
        user.click("Cancel")
        patch.setattr(user.library, "duplicate_groups", failing)
        user.click("Look again")
        assert user.view.placeholder.text.text() == "The disk is full."
    user.click("Look again")
    assert len(user.groups()) == 2


def test_tab_walks_from_the_list_to_the_files_and_then_to_the_trash(user):
    user.open()
    user.press(Key.Key_T)
    stops = []
    while (stop := QApplication.focusWidget()) not in stops:
        stops.append(stop)
        user.press(Key.Key_Tab)
    wanted = [user.desk.groups, *user.desk.comparer.panes, user.desk.files, user.view.trash_button]
    assert [stop for stop in stops if stop in wanted] == wanted
    assert stops[1] is wanted[1]
