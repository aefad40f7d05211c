import threading

import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCloseEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QInputDialog

from cdebrowser.gui.export import ExportDialog, Exporter
from cdebrowser.gui.picks import PicksPanel
from cdebrowser.gui.widgets import desktop, theme


@pytest.fixture
def picked(user, photos):
    """The names of the three best matches of a picture, which are the picks."""
    user.start(photos, photos / "bay/bay0.png")
    for row in (0, 1, 2, 0):
        user.click_cell(user.cards, row)
        user.press("P")
    return [path.name for path in user.matches[:3]]


def tray(user):
    return user.window.findChild(PicksPanel)


def shown(user):
    grid = tray(user).grid
    return [grid.describe(row)[0] for row in range(grid.count)]


def export_as(user, monkeypatch, form):
    def choose(dialog):
        dialog.forms[form].click()
        dialog.long_side.setValue(75)
        return 1

    monkeypatch.setattr(ExportDialog, "exec", choose)
    user.click(tray(user).export_button)


def test_picks_are_reordered_and_removed_with_keys_and_come_back_after_a_move(user, picked, photos):
    assert shown(user) == picked
    user.click_cell(tray(user).grid, 0)
    user.press("Ctrl+Right", "Ctrl+Right", "Ctrl+Right")
    assert shown(user) == [*picked[1:], picked[0]]
    user.click_cell(tray(user).grid, 1)
    user.press("P")
    user.quit()
    next(photos.rglob(picked[0])).rename(photos / "moved.png")
    user.start()
    assert shown(user) == [picked[1], "moved.png"]


def test_closing_asks_while_an_export_runs(user, picked, monkeypatch, answer, tmp_path):
    go_on = threading.Event()
    monkeypatch.setattr("cdebrowser.library.export.copy_files", lambda *asked: go_on.wait(60) and [])
    answer("choose_folder", tmp_path)
    user.context.shared(Exporter).copy([tmp_path / "a.png"])
    answer("confirm", False)
    user.context.commands.quit.trigger()
    QApplication.sendEvent(user.window.windowHandle(), QCloseEvent())  # as the title bar's button does
    assert user.window.isVisible()
    go_on.set()
    user.wait()
    user.context.commands.quit.trigger()
    assert not user.window.isVisible()


def test_a_drop_reorders_picks_or_adds_a_picture(user, picked, photos):
    grid = tray(user).grid

    def drop(path, source):
        data, place = desktop.file_data([path]), QPointF(grid.rect_of(1).topRight())
        event = QDropEvent(
            place + QPointF(-3, 9), Qt.DropAction.CopyAction, data, Qt.LeftButton, Qt.NoModifier
        )
        event.source = lambda: source
        grid.dropEvent(event)
        user.wait()

    user.click_cell(grid, 0)
    drop(photos, grid)
    drop(photos / "bay/bay0.png", None)
    assert shown(user) == [picked[1], picked[0], picked[2], "bay0.png"]


def test_lists_have_names_and_are_searched_with(user, picked, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *asked, text: ("Tom & <i>Ann", True))
    user.choose_from(tray(user).menu, "New list")
    assert shown(user) == []
    user.choose_from(tray(user).menu, "Picks")
    assert shown(user) == picked
    user.choose_from(tray(user).menu, "Search with these picks")
    assert picked[0] not in [path.name for path in user.matches]
    assert "bay0.png" in [path.name for path in user.matches]


def test_an_export_takes_all_picks_or_the_selected_ones(user, picked, tmp_path, answer, monkeypatch):
    (target := tmp_path / "out").mkdir()
    answer("choose_folder", target)
    export_as(user, monkeypatch, "copies")
    assert sorted(path.name for path in target.iterdir()) == sorted(picked)
    answer("choose_target", tmp_path / "sheet.pdf")
    export_as(user, monkeypatch, "sheet")
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")
    user.click_cell(tray(user).grid, 1)
    assert tray(user).export_button.text() == "Export (1 of 3)…"
    export_as(user, monkeypatch, "resized")
    (resized,) = target.glob("*.jpg")
    with Image.open(resized) as image:
        assert (f"{resized.stem}.png", image.size) == (picked[1], (75, 50))


def test_a_card_of_the_library_has_a_button_that_picks_it_without_a_search(user, photos):
    user.start(photos)

    def click_pick():
        user.click_picture(photos / "park/park1.png", spot=lambda places: places.pick_button.center())

    before = user.page.view.grab().toImage()
    click_pick()
    assert (shown(user), user.context.navigation.tab) == (["park1.png"], "library")
    assert user.window.status.text.text() == "Added park1.png to your picks"
    user.page.view.pointer = None
    assert user.page.view.grab().toImage() != before
    click_pick()
    assert shown(user) == []


def test_the_menu_offers_to_export_picks_only_while_there_are_some(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    (export,) = [one for one in user.context.commands.menus["File"].actions() if "pic&ks" in one.text()]
    assert not export.isEnabled()
    user.click_cell(user.cards, 0)
    user.press("P")
    assert export.isEnabled()


def test_the_tray_has_the_ground_of_the_sidebar(user, picked):
    viewport = tray(user).grid.viewport()
    corner = viewport.mapTo(user.window, viewport.rect().bottomRight())
    assert user.window.grab().toImage().pixelColor(corner) == theme.colors().panel
