"""Videos in the window: their cards, the preview, and what is made of their frames."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from cdebrowser import FrameAt
from cdebrowser.gui.export import Exporter
from cdebrowser.gui.library.folder_section import FolderTree
from cdebrowser.gui.library.preview import Preview
from cdebrowser.gui.video_cards import badge_text
from cdebrowser.gui.widgets import desktop
from cdebrowser.gui.widgets.images import to_pixels
from cdebrowser.gui.workbench.window import Workbench
from tests.pictures import save, scene
from tests.videos import LIVE, RATE, SIZE, difference, save_video, shots


@pytest.fixture
def film(tmp_path):
    """Three shots of a second each, beside a photo of the last one."""
    save(scene(3, SIZE), tmp_path / "photos/photo.png")
    return save_video(shots([1, 2, 3]), tmp_path / "photos/film.mp4")


def open_preview(user):
    user.press("Space")
    user.activate(preview := user.context.shared(Preview))
    return preview


def shows(image, seed):
    return difference(to_pixels(image)[..., :3], scene(seed, SIZE)) < 6


def test_a_match_opens_at_its_moment_and_its_frames_can_be_used(user, film, tmp_path, answer, monkeypatch):
    user.start(film.parent)
    user.search_with(film.with_name("photo.png"))
    user.click_cell(user.cards, 0)
    assert badge_text(user.cards.card.info, user.cards.card.hit.time) == "0:02 / 0:03"
    preview = open_preview(user)
    player = preview.player
    assert (player.frame.time, shows(preview.picture.image, 3)) == (pytest.approx(2), True)
    first, second, third = player.strip.shots
    assert (third.is_match, third.light, max(first.light, second.light) < 0.5) == (True, 1, True)

    user.press(",", ",", ",", ".")
    assert (player.frame.time, shows(preview.picture.image, 2)) == (pytest.approx(2 - 2 / RATE), True)
    answer("choose_target", saved := tmp_path / "frame.png")
    opened = []
    monkeypatch.setattr(desktop, "open_file", lambda path, task: opened.append(path))
    user.press("S", "V")
    assert (difference(np.array(Image.open(saved)), scene(2, SIZE)) < 6, opened) == (True, [film])

    user.press("PgUp", "K")
    user.until(lambda: not player.is_playing)
    assert player.frame.time > 2.7
    user.click_cell(player.strip, 1)
    user.press(".")
    user.press("Ctrl+I")
    bench = user.context.shared(Workbench)
    assert bench.windowTitle().startswith("film.mp4 at 0:01")
    bench.close()
    user.activate(preview)
    user.press("Return")
    assert (preview.isVisible(), user.context.search.input.source) == (False, FrameAt(film, 1.1))
    user.quit()
    user.start()
    assert user.context.search.input.picture_name == "film.mp4 at 0:01"


def test_a_card_scrubs_and_an_absent_video_shows_its_moments(user, film):
    user.start(film.parent)
    view = user.page.view
    assert user.page.summary.text() == "1 picture and 1 video"
    card = view.paths(range(view.count)).index(film)
    area = view.card_places(card).picture

    def color_under(share):
        QTest.mouseMove(
            view.viewport(), QPoint(round(area.left() + share * area.width()), round(area.center().y()))
        )
        view.viewport().repaint()
        user.wait()
        middle = view.viewport().grab(area.adjusted(30, 30, -30, -30).toRect()).toImage()
        return to_pixels(middle)[..., :3].mean(axis=(0, 1))

    means = [scene(seed, SIZE)[22:-22, 22:-22].mean(axis=(0, 1)) for seed in (1, 2, 3)]
    assert [np.abs(means - color_under(share)).sum(axis=1).argmin() for share in (0.9, 0.5, 0.1)] == [2, 1, 0]

    user.click_card(film)
    film.rename(film.parent.parent / "away.mp4")
    preview = open_preview(user)
    assert preview.note.text().startswith("Only thumbnails")
    assert not preview.player.play.isEnabled()


def test_a_live_photo_has_a_badge_and_plays_its_clip(user, tmp_path):
    photo = save(scene(1, SIZE), tmp_path / "photos/IMG_1.png")
    save_video(shots([2]), photo.with_suffix(".mov"), tags=LIVE)
    user.start(photo.parent)
    assert badge_text(user.context.library.info(photo)) == "Live"
    user.click_card(photo)
    preview = open_preview(user)
    user.press(".")
    assert shows(preview.picture.image, 2)
    user.press("K")
    user.until(lambda: not preview.player.is_playing and shows(preview.picture.image, 1))


def test_an_export_takes_the_whole_video_or_says_that_it_took_a_frame(user, film, tmp_path, answer):
    user.start(film.parent)
    (target := tmp_path / "out").mkdir()
    answer("choose_folder", target)
    exporter, images = user.context.shared(Exporter), [FrameAt(film, 2.0), film.with_name("photo.png")]
    exporter.copy(images)
    exporter.copy(images, 64)
    user.wait()
    assert {path.name for path in target.iterdir()} == {
        "film.mp4",
        "photo.png",
        "film at 0m02s000.jpg",
        "photo.jpg",
    }
    assert (target / "film.mp4").read_bytes() == film.read_bytes()
    assert "Saved 1 picture and 1 video frame" in user.notice


def test_a_folder_that_holds_only_a_video_stays_in_the_sidebar(user, film):
    (backup := film.parent / "backup").mkdir()
    shutil.move(film, backup)
    user.start(film.parent)
    assert user.sidebar.findChild(FolderTree).choose(backup)
