"""Browsing the Library tab, and previewing."""

import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cdebrowser.gui.library.preview import Preview
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.images import to_pixels
from cdebrowser.imaging import opening
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.filters.language import parse_filter
from tests.duplicates.test_stacks import shots
from tests.edits import photo as scene
from tests.edits import write
from tests.filters.tagged import album, tagged
from tests.pictures import save

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def root(tmp_path):
    return album(tmp_path / "album")


def shown(user):
    view = user.page.view
    return [path.stem for path in view.paths(range(view.count))]


def selected(user):
    return [path.stem for path in user.page.view.selected.read_paths()]


def open_preview(user):
    user.press("Space")
    preview = user.window.findChild(Preview)
    user.activate(preview)
    return preview


def test_pictures_are_listed_by_date_and_sorted_otherwise_until_the_next_start(user, root):
    user.start(root)
    assert shown(user) == ["IMG_10", "IMG_9", "IMG_100", "Café", "wide", "old", "plan"]
    assert user.page.view.heading(1) == ("No date", "1 picture")
    user.click_card(root / "Holiday/IMG_9.jpg")
    user.choose_from(user.page.sort_menu, "Folder")
    assert (shown(user)[:3], selected(user)) == (["IMG_9", "IMG_10", "IMG_100"], ["IMG_9"])
    user.quit()
    user.start()
    assert shown(user)[0] == "IMG_9"


def test_keys_and_clicks_select_across_headings(user, root):
    user.start(root)
    user.choose_from(user.page.sort_menu, "A heading for each month")
    user.press("Home", "Down", "Right")
    assert selected(user) == ["IMG_100"]
    user.press("Up", "Shift+Down", "Shift+Right")
    assert selected(user) == ["IMG_10", "IMG_9", "IMG_100"]
    user.click_card(root / "home/old.jpg", CONTROL)
    user.click_card(root / "Holiday/IMG_9.jpg", CONTROL)
    assert selected(user) == ["IMG_10", "IMG_100", "old"]
    view = user.page.view
    view.scroll_to(1)
    user.click(view.viewport(), view.rect_of(1).topLeft() + QPoint(30, -10))
    assert selected(user) == ["IMG_9", "IMG_100"]


def test_the_selection_stays_with_its_photo(user, root):
    user.start(root)
    user.click_card(photo := root / "home/wide.jpg")
    user.context.scope.set_folder(root / "home")
    user.wait()
    assert user.context.selection.current == photo
    tagged(root / "home/new.jpg", "2024-01-01")
    user.press("F5")
    assert (shown(user)[0], user.context.selection.current) == ("new", photo)
    renamed = photo.rename(photo.with_name("renamed.jpg"))
    user.press("F5")
    assert user.context.selection.current == renamed
    user.context.scope.set_folder(root / "Holiday")
    user.wait()
    assert (user.context.selection.count, user.context.selection.current) == (0, None)


def test_select_all_reads_no_path_on_the_gui_thread(user, root, monkeypatch):
    user.start(root)
    threads, names = set(), Catalog.names
    monkeypatch.setattr(
        Catalog, "names", lambda *given: threads.add(threading.current_thread()) or names(*given)
    )
    user.press("Ctrl+A")
    assert (user.context.selection.count, threads) == (7, set())
    user.press("Ctrl+C")
    assert len(QApplication.clipboard().text().splitlines()) == 7
    assert threading.main_thread() not in threads
    QApplication.clipboard().clear()


def test_the_scrubber_jumps_to_a_year_and_new_pictures_do_not_move_the_view(user, tmp_path):
    for year in range(2010, 2020):
        tagged(tmp_path / f"p/{year}.jpg", f"{year}-06-01")
    page = user.start(tmp_path / "p").pages.front
    user.choose_from(page.sort_menu, "A heading for each month")

    def at_top():
        return page.view.paths([page.view.cell_at(QPoint(40, 100))])[0].stem

    user.click(page.scrubber, page.scrubber.label_areas()["2015"].center())
    assert at_top() == "2015"
    page.scrubber.setFocus()
    user.press("Up")
    assert at_top() == "2016"
    tagged(tmp_path / "p/new.jpg", "2022-01-01")
    user.press("F5")
    assert (page.view.count, at_top()) == (11, "2016")


def test_copies_share_a_card_whose_count_opens_them(user, root):
    shutil.copy(root / "Holiday/IMG_10.jpg", root / "scans/again.jpg")
    view = user.start(root).pages.front.view
    assert (view.count, view.card_places(0).stack_text) == (7, "2 copies")
    user.click(view.viewport(), view.card_places(0).stack_button.center())
    assert sorted(shown(user)[:2]) == ["IMG_10", "again"]
    user.press("Right", "C")
    assert (view.count, selected(user)) == (7, shown(user)[:1])
    user.click(user.page.stack_switch)
    assert (view.count, user.context.commands.toggle_stack.isEnabled()) == (8, False)


def test_a_card_selects_opens_and_picks_and_nothing_moves_until_info_is_asked_for(user, root):
    window = user.start(root)
    view, inspector = user.page.view, window.columns.inspector

    def places():
        return [view.rect_of(card).translated(view.viewport().mapTo(window, QPoint())) for card in range(7)]

    before = places()
    user.click(view.viewport(), view.card_places(0).pick_button.center())
    for card in (0, 2, 1, 2):
        user.click(view.viewport(), view.card_places(card).select_button.center())
    user.context.notices.say("Something happened")
    user.wait()
    assert (selected(user), user.page.selection_bar.count.text()) == (["IMG_10", "IMG_9"], "2 selected")
    assert (places(), inspector.isVisible(), window.columns.tray.grid.count) == (before, False, 1)
    user.press("I")
    assert inspector.isVisible()
    user.press("Esc")
    user.click(view.viewport(), view.card_places(1).open_button.center())
    assert (window.findChild(Preview).name.text(), inspector.isVisible()) == ("IMG_9.jpg", False)


def test_after_a_tick_clicks_select_until_none_is_selected(user, root):
    user.start(root)
    first, second = root / "Holiday/IMG_10.jpg", root / "Holiday/IMG_9.jpg"
    user.click_card(first)
    user.click_picture(second)
    assert selected(user) == ["IMG_10", "IMG_9"]
    user.click_picture(first)
    assert selected(user) == ["IMG_9"]
    user.click_picture(second)
    assert (selected(user), user.context.search.input.path) == ([], None)
    user.click_picture(second)
    assert user.context.search.input.path == second


def test_info_leaves_its_picture_in_sight(user, tmp_path):
    for number in range(40):
        tagged(tmp_path / f"p/{number}.jpg", f"2020-06-01T10:{number:02}")
    view = user.start(tmp_path / "p").pages.front.view
    card = max(one for one in range(40) if view.viewport().rect().contains(view.rect_of(one)))
    user.show_info(view.paths([card])[0])
    assert view.viewport().rect().contains(view.rect_of(card).center())


def test_a_panorama_is_drawn_from_its_file_and_not_from_its_thin_thumbnail(user, tmp_path):
    stripes = np.zeros((300, 3000, 3), np.uint8)
    stripes[:, np.arange(3000) % 16 < 8] = 255  # too fine for a thumbnail, where they are gray
    view = user.start(save(stripes, tmp_path / "p/wide.png").parent).pages.front.view
    user.until(lambda: to_pixels(view.viewport().grab(view.rect_of(0)).toImage())[50, 20:400].std() > 60)


def test_a_burst_and_an_edit_stack_by_themselves_and_count_as_their_files(user, tmp_path):
    shots(tmp_path / "p", "burst", scene(1), [0, 0, 1])
    write(scene(2), tmp_path / "p/IMG_7.jpg")
    write(scene(2).crop((30, 20, 370, 240)), tmp_path / "p/IMG_7-edited.jpg")
    view = user.start(tmp_path / "p").pages.front.view
    assert shown(user) == ["burst0", "IMG_7"]
    assert [view.card_places(card).stack_text for card in (0, 1)] == ["Burst of 3", "2 versions"]
    assert (view.heading(0)[1], user.page.summary.text()) == ("3 pictures", "5 pictures, with 2 stacks")
    user.press("Ctrl+A")
    assert user.page.selection_bar.count.text() == "2 selected, without 3 more in closed stacks"
    user.press("Home", "C")
    user.press("Ctrl+A")
    assert user.page.selection_bar.count.text() == "4 selected, without 1 more in closed stacks"


def test_info_leads_to_the_same_day_to_a_keyword_and_to_similar_pictures(user, root):
    user.start(root)
    info = user.show_info(photo := root / "Holiday/IMG_9.jpg")
    assert info.values["Taken"].text() == "Monday, 1 July 2019, 18:00"
    user.click(info.same_day_button)
    assert (shown(user), selected(user)) == (["IMG_9", "IMG_100"], ["IMG_9"])
    user.click(info.values["Keywords"], QPoint(6, info.values["Keywords"].height() // 2))
    assert [term.label for term in user.context.scope.terms] == ["1 Jul 2019", "Keyword: bus"]
    user.context.scope.set_terms(())
    user.wait()
    user.page.view.selection.clear()
    user.click_picture(photo)
    assert (user.context.search.input.path, len(user.matches)) == (photo, 6)
    assert not user.open_tab("Library").view.selection.count


def test_tags_stay_text_in_both_themes(user, tmp_path):
    photo = tagged(tmp_path / "p/a.jpg", keywords=["<img src=x>"], caption="<h1>Big</h1> day")
    user.start(photo.parent)
    info = user.show_info(photo)
    theme.apply(dark=True)
    user.wait()
    assert "&lt;img src=x&gt;" in info.values["Keywords"].text()
    assert theme.DARK.accent.name() in info.values["Keywords"].text()
    assert info.values["Caption"].textFormat() is Qt.TextFormat.PlainText
    theme.apply(dark=False)


def test_the_preview_zooms_to_the_files_own_pixels_and_steps_on(user, tmp_path):
    large = tagged(tmp_path / "p/large.jpg", "2020-01-02", size=(3000, 2000))
    tagged(tmp_path / "p/next.jpg", "2020-01-01")
    user.start(large.parent)
    user.click_card(large)
    preview = open_preview(user)
    picture = preview.picture
    assert picture.image.width() < 3000
    QTest.mouseDClick(picture, Qt.MouseButton.LeftButton)
    user.wait()
    assert (preview.zoom.text(), picture.image.width(), picture.transform().m11()) == ("100%", 3000, 1)
    left = picture.transform().dx()
    user.press("Shift+Right")
    assert picture.transform().dx() < left
    user.press("Right")
    assert (preview.name.text(), preview.info.name.text()) == ("next.jpg", "next.jpg")
    assert picture.grab().toImage().pixelColor(2, 2).lightness() < 30
    user.press("Space")
    assert not preview.isVisible()


def test_the_preview_of_a_cloud_file_is_its_thumbnail(user, root, monkeypatch):
    user.start(root)
    monkeypatch.setattr(opening, "is_placeholder", lambda status: True)
    user.click_card(root / "home/wide.jpg")
    preview = open_preview(user)
    assert ("cloud" in preview.note.text(), preview.picture.image.width()) == (True, 256)
    assert preview.info.info.width == 1600


def test_a_filter_that_nothing_passes_offers_a_way_back(user, root):
    user.start(root)
    user.context.scope.set_terms(parse_filter("date:1999"))
    user.wait()
    user.press("Home", "Down", "Ctrl+A")
    user.click(user.page.clear_button)
    assert len(shown(user)) == 7
