import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import cdebrowser
from cdebrowser.evaluation.map import tsne
from cdebrowser.gui.lab.map_canvas import Mosaic, project
from cdebrowser.gui.widgets.zoom import Camera
from tests.evaluation.labeled import COLORS, banded
from tests.gui.user import NO_KEY
from tests.imaging.test_tags import xmp


@pytest.fixture(autouse=True)
def quick_layout(monkeypatch):
    """Each set of mutual neighbors becomes a column, in place of t-SNE, which has tests of its own."""

    def embed(neighbors, distances, profiles, seed, check):
        columns = np.unique(neighbors[:, :4].min(axis=1), return_inverse=True)[1]
        return np.stack([20.0 * columns, 8.0 * (neighbors[:, :4] < neighbors[:, :1]).sum(axis=1)], axis=1)

    monkeypatch.setattr(tsne, "embed", embed)


@pytest.fixture
def photos(tmp_path):
    return banded(tmp_path / "photos", 4)


def open_map(user, folder=None, *, wait=True):
    user.start(folder)
    lab = user.open_tab("Lab")
    user.click(lab.choice.buttons[2], wait=wait)
    return lab.map


def places(view):
    rows, x, y, _ = view.canvas.marks()
    return {view.controller.map.path_of(row): QPointF(*place) for row, *place in zip(rows, x, y, strict=True)}


def selected(user):
    found = []
    user.context.selection.with_paths(found.extend)
    user.wait()
    return set(found)


def legend(view):
    return [view.legend.item(row).text().rstrip(")").split(" (") for row in range(view.legend.count())]


def test_a_click_searches_under_the_maps_method(user, photos):
    view = open_map(user, photos)
    user.choose_from(view.tools.method_button.menu(), "Histogram")
    place = places(view)[photos / "red" / "2.png"]
    user.until(lambda: view.canvas.grab().toImage().pixelColor(place.toPoint()).getRgb()[:3] == COLORS["red"])
    user.click(view.canvas, place)
    assert (user.context.search.input.path, user.context.search.options.method.name) == (
        photos / "red" / "2.png",
        "histogram",
    )
    assert {path.parent.name for path in user.matches[:3]} == {"red"}


@pytest.mark.parametrize("marks", [0, 1], ids=["thumbnails", "dots"])
def test_a_lasso_selects_what_it_encloses(user, photos, marks):
    view = open_map(user, photos)
    user.click(view.tools.marks.buttons[marks])
    user.click(view.tools.lasso_button)
    x = places(view)[photos / "green" / "0.png"].x() / view.canvas.width()
    user.drag(view.canvas, (x - 0.05, 0), (x + 0.05, 0), (x + 0.05, 0.99), (x - 0.05, 0.99))
    assert selected(user) == set((photos / "green").iterdir())
    assert view.strip.count == 4


def test_dragging_pans_and_the_wheel_zooms_around_the_pointer(user, photos):
    view = open_map(user, photos)
    user.click(view.tools.marks.buttons[1])
    before, (first, second) = places(view), (photos / "red" / "0.png", photos / "blue" / "0.png")
    user.drag(view.canvas, (0.5, 0.5), (0.6, 0.5))
    moved = places(view)
    assert (moved[first] - before[first]).x() == pytest.approx(0.1 * view.canvas.width(), abs=1)
    turn = (QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view.canvas, QWheelEvent(moved[first], moved[first], *turn))
    zoomed = places(view)
    assert (zoomed[first] - moved[first]).manhattanLength() < 1
    assert (zoomed[second] - zoomed[first]).x() == pytest.approx(2 * (moved[second] - moved[first]).x())
    user.click(view.tools.fit_button)
    assert places(view) == before


def test_the_keyboard_selects_zooms_and_searches(user, photos):
    view = open_map(user, photos)
    view.canvas.setFocus()
    user.press("Ctrl+A")
    assert len(selected(user)) == 12
    user.press("Escape", "Right")
    (first,) = selected(user)
    scale = view.canvas.camera.scale
    user.press("Right", "+")
    (second,) = selected(user)
    assert second.parent != first.parent
    assert view.canvas.camera.scale > scale
    user.press("Return")
    assert user.context.search.input.path == second


def test_the_map_follows_the_filters_and_colors_by_label_folder_or_year(user, photos):
    for name, year in (("0.png", 2001), ("1.png", 2017), ("2.png", 2017)):
        for path in photos.rglob(name):
            path.with_suffix(".xmp").write_bytes(xmp(f'exif:DateTimeOriginal="{year}-06-01"'))
    view = open_map(user, photos)
    assert legend(view) == [[name, "4"] for name in ("blue", "green", "red")]
    user.qtbot.keyClicks(view.color_by, "Y")
    assert legend(view) == [["2001", "3"], ["2017", "6"], ["No date", "3"]]
    user.click(view.legend.viewport(), view.legend.visualItemRect(view.legend.item(0)).center())
    assert selected(user) == set(photos.rglob("0.png"))
    user.context.scope.set_folder(photos / "red")
    view.color_by.setCurrentText("Folder")
    user.wait()
    assert places(view).keys() == set(photos.glob("red/*.png"))
    assert (legend(view), selected(user)) == ([["photos/red", "4"]], {photos / "red" / "0.png"})


def test_a_collection_is_mapped_and_searched_under_an_own_method_without_indexing(user, photos, answer):
    cdebrowser.register("mean", lambda pixels: pixels.mean(axis=(0, 1)))
    view = open_map(user)
    assert view.placeholder.title.text() == "No pictures to map"
    answer("choose_folder", photos)
    user.choose_from(view.tools.source_button.menu(), "Folder…")
    user.choose_from(view.tools.method_button.menu(), "mean")
    user.click(view.canvas, places(view)[photos / "blue" / "0.png"])
    assert view.strip.paths(range(4)) == [photos / "blue" / f"{number}.png" for number in range(4)]
    assert [view.strip.tile(place).right for place in range(1, 6)] == [True] * 3 + [False] * 2
    assert len(user.context.library) == 0


def test_a_canceled_layout_can_be_started_again(user, photos, monkeypatch):
    embed, started = tsne.embed, threading.Event()

    def endless(*given):
        started.set()
        while True:
            given[-1]()
            threading.Event().wait(0.01)

    monkeypatch.setattr(tsne, "embed", endless)
    view = open_map(user, photos, wait=False)
    cancel = user.window.status.lines[view.controller.jobs].cancel_button
    user.until(lambda: started.is_set() and cancel.isVisible())
    user.click(cancel)
    monkeypatch.setattr(tsne, "embed", embed)
    user.click(view.start_button)
    assert len(places(view)) == 12


def test_every_picture_in_view_lies_under_its_own_tile():
    rng = np.random.default_rng(0)
    points, shown = rng.normal(0, 30, (3000, 2)), rng.random(3000) < 0.7
    for camera in (Camera(QPointF(*rng.normal(0, 20, 2)), 2 ** rng.uniform(0, 7)) for _ in range(20)):
        mosaic = Mosaic(points, shown, np.zeros(3000, bool), camera, 800, 500, 50)
        x, y = project(points, camera, 800, 500)
        visible = np.flatnonzero(shown & (x >= 0) & (x < 800) & (y >= 0) & (y < 500))
        assert set(visible) <= set(mosaic.members) <= set(np.flatnonzero(shown))
        gaps = np.array(mosaic.member_centers()) - (x[mosaic.members], y[mosaic.members])
        assert (np.abs(gaps) <= mosaic.side / 2 + 1e-6).all()
        assert mosaic.counts.sum() == len(mosaic.members)


def test_the_map_is_saved_with_its_legend_and_a_shape_for_each_dot(user, photos, answer, tmp_path):
    view = open_map(user, photos)

    def saved(name):
        answer("choose_target", tmp_path / name)
        user.click(view.tools.save_button)
        return (tmp_path / name).read_bytes()

    tiles = saved("tiles.svg")
    assert (tiles.count(b"<image"), tiles.count(b"clip-path")) == (len(view.canvas.marks()[0]), 0)
    user.click(view.tools.marks.buttons[1])
    svg = saved("dots.svg").decode()
    assert (svg.count("<circle") + svg.count("<ellipse"), svg.count("<image")) == (
        len(view.controller.map),
        0,
    )
    assert all(view.legend.item(row).text() in svg for row in range(view.legend.count()))
    assert saved("dots.pdf").startswith(b"%PDF")
    assert saved("dots.png").startswith(b"\x89PNG")


def test_a_map_that_is_finished_behind_another_page_fills_the_view(user, photos, monkeypatch):
    embed, go_on = tsne.embed, threading.Event()
    monkeypatch.setattr(tsne, "embed", lambda *given: go_on.wait(60) and embed(*given))
    view = open_map(user, photos, wait=False)
    user.click(user.page.choice.buttons[3], wait=False)
    go_on.set()
    user.wait()
    user.click(user.page.choice.buttons[2])
    shown = view.canvas.camera
    user.click(view.tools.fit_button)
    assert view.canvas.camera == shown
