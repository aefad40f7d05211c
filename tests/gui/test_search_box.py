"""Finding a half-remembered photo with words and filters, and coming back to it the next day."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF
from PySide6.QtGui import QGuiApplication, QMouseEvent
from PySide6.QtWidgets import QApplication

from cdebrowser import Library
from cdebrowser.gui.widgets.images import to_image
from tests.filters.tagged import tagged
from tests.gui.user import LEFT, NO_KEY
from tests.pictures import save, scene

SHOTS = {
    "red bus.jpg": ("Canon", "2019:07:14"),
    "red bus again.jpg": ("Nikon", "2019:07:14"),
    "old red bus.jpg": ("Canon", "2011:03:02"),
    "harbor.jpg": ("Canon", "2019:08:01"),
}


@pytest.fixture
def album(tmp_path):
    (folder := tmp_path / "album").mkdir()
    for seed, (name, (make, day)) in enumerate(SHOTS.items()):
        exif = Image.Exif()
        exif[0x010F], exif[0x0110] = make, f"{make} X1"
        exif.get_ifd(0x8769)[0x9003] = f"{day} 1{seed}:00:00"
        Image.fromarray(scene(seed, (150, 100))).save(folder / name, exif=exif)
    return folder


def names(user):
    return [path.name for path in user.matches]


def test_words_match_names_without_the_model_and_offer_the_year_and_the_camera(user, album):
    user.start(album)
    user.press("Ctrl+F")
    user.type("red bus")
    assert names(user) == ["red bus again.jpg", "red bus.jpg", "old red bus.jpg"]
    assert user.cards.describe(0)[1] == "The words are in its name"
    assert user.cards.describe(0)[-1] == "Jul 2019 · 150×100"
    user.type(" 2019 canon")
    assert user.chips == ["Filter by 2019", "Filter by Camera: Canon"]
    assert user.search.matches.offer_button.text() == "Filter by 2019 and Camera: Canon"
    user.press("Return")
    assert (user.box.field.text(), user.chips) == ("red bus", ["Remove 2019", "Remove Camera: Canon"])
    assert names(user) == ["red bus.jpg"]
    assert QApplication.focusWidget() is user.box.field
    user.type(" 2011")
    user.click(user.box.chips[2])
    assert (user.chips, names(user)) == (["Remove Camera: Canon", "Remove 2011"], ["old red bus.jpg"])
    user.click(user.box.chips[1])
    assert names(user) == ["red bus.jpg", "old red bus.jpg"]


def test_a_written_filter_narrows_the_tab_that_it_was_typed_in(user, album):
    user.start(album)
    user.type("camera")
    user.type(":nikon ")
    assert (user.box.field.text(), user.chips) == ("", ["Remove Camera: nikon"])
    assert (user.context.navigation.tab, user.page.view.count) == ("library", 1)
    user.press("Backspace")
    assert (user.chips, user.page.view.count) == ([], 4)


def test_a_bad_filter_gets_an_example(user, album):
    user.start(album)
    user.type("date:someday")
    assert not user.notice
    user.press("Return")
    assert "date:2019-06" in user.notice


def test_words_that_match_nothing_say_so_and_offer_a_way_on(user, album):
    user.start(album)
    user.type("date:2011 harbor")
    view = user.search.matches
    assert view.placeholder.title.text() == "No file name or tag has “harbor”"
    assert view.meaning_button.isVisible()
    user.click(view.widen_button)
    assert names(user) == ["harbor.jpg"]


def test_filters_and_words_narrow_a_search_by_picture(user, album):
    user.start(album, album / "harbor.jpg")
    user.type("camera:canon ")
    assert set(names(user)) == {"red bus.jpg", "old red bus.jpg"}
    user.type("old")
    assert names(user) == ["old red bus.jpg"]
    assert user.context.match.card.hit.score > 0
    user.click(user.box.picture_chip)
    assert (user.context.search.input.source, user.box.field.text()) == (None, "old")


def test_many_chips_leave_room_to_type(user, album):
    window = user.start(album)
    user.type("".join(f"-name:{'long' * 4}{n} " for n in range(12)))
    assert user.box.field.width() > 100
    assert (len(user.context.scope.terms), window.width()) == (12, 1280)


def test_same_day_leads_from_a_match_to_the_timeline(user, album):
    user.start(album)
    user.type("again")
    user.press("Down", "D")
    assert (user.context.navigation.tab, user.page.view.count) == ("library", 2)


def test_a_change_of_folder_does_not_select_the_photo_of_the_same_rank(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    user.click_cell(user.cards, 1)
    user.context.scope.set_folder(photos / "park")
    user.wait()
    assert user.cards.card is user.cards.cards[0]
    user.click_cell(user.cards, 2)
    chosen = user.cards.card.hit.path
    user.context.scope.set_folder(None)
    user.wait()
    assert user.context.selection.current == chosen


def test_copies_lie_in_one_stack_that_opens(user, photos):
    shutil.copy(photos / "bay/bay1.png", photos / "park/copy.png")
    user.start(photos, photos / "bay/bay0.png")
    (row,) = [row for row in range(user.cards.count) if user.cards.stack_text(row)]
    assert (len(user.matches), user.cards.stack_text(row)) == (11, "2 copies")
    user.click(
        user.cards.viewport(),
        user.cards.stack_tag(row, user.cards.card_places(user.cards.area_of(row)).picture).center(),
    )
    assert set(names(user)[row : row + 2]) == {"bay1.png", "copy.png"}
    user.press("C")
    assert len(user.matches) == 11
    user.click(user.search.stack_switch)
    assert len(user.matches) == 12


def test_the_original_of_a_mirrored_crop_is_one_key_away(user, tmp_path):
    paths = [save(scene(seed, (360, 240)), tmp_path / f"p/{seed}.png") for seed in range(3)]
    crop = save(np.ascontiguousarray(scene(1, (360, 240))[40:200, 300:60:-1]), tmp_path / "p/chat/crop.png")
    user.start(tmp_path / "p")
    user.click_card(crop)
    user.press("O")
    assert (user.matches, user.context.selection.current) == ([paths[1]], paths[1])
    user.search_with(paths[2])
    user.click(user.search.query.original_button)
    assert user.search.matches.placeholder.title.text() == "No original was found"
    user.click(user.search.query.similar_button)
    assert len(user.matches) == 3


def test_scrolling_to_the_end_brings_more(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    user.cards.set_cell_width(400)
    user.type_into(user.open_settings().top, "6")
    user.cards.scroll_bar.setValue(user.cards.scroll_bar.maximum())
    user.wait()
    assert len(user.matches) == 11
    assert user.cards.verticalScrollBar().value() > 0


def test_the_next_start_has_the_tab_the_search_its_filters_and_its_likes(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    user.press("End", "M", "Home", "L")
    user.type("-name:market ")
    user.click(user.search.query.hide_own, QPoint(6, 6))
    before, input = user.matches, user.context.search.input
    user.quit()
    user.start()
    assert user.matches == before
    assert user.chips == ["Remove Not Name: market"]
    now = user.context.search.input
    assert (now.liked, now.disliked) == (input.liked, input.disliked)
    assert len(now.examples) == 2


def test_a_pasted_picture_and_the_editors_come_back_too(user, photos):
    user.start(photos)
    QGuiApplication.clipboard().setImage(to_image(scene(3, (180, 120))))
    user.press("Ctrl+V")
    user.press("Alt+2", "Space", "Alt+3", "Space", "Alt+4", "Space")
    QGuiApplication.clipboard().clear()

    def all_matches():
        return [user.press(f"Alt+{n}") or user.matches for n in (4, 3, 2, 1)]

    before = all_matches()
    user.quit()
    user.start()
    assert all_matches() == before


def test_the_settings_of_the_first_release_still_load(user, photos):
    with Library() as library:
        library.user_data.put_settings(
            {
                "theme": "system",
                "geometry": "",
                "sidebar_width": 260,
                "inspector_width": 400,
                "thumbnail_width": 120,
                "card_width": 300,
                "overlays": False,
                "k": 4,
                "hide_own_folder": True,
                "method": {"name": "cde", "rings": 5},
                "compared": [{"name": "cse"}],
            }
        )
    window = user.start(photos, photos / "bay/bay0.png")
    assert window.columns.sizes()[::2] == [260, 400]
    assert (user.cards.cell_width, user.search.overlay_switch.isChecked()) == (300, False)
    assert user.context.match.results.matcher.title == "CDE (rings=5)"
    assert len(user.matches) == 4
    assert "bay" not in {path.parent.name for path in user.matches}


def test_the_inspector_is_hidden_and_stays_so(user, photos):
    window = user.start(photos, photos / "bay/bay0.png")
    sidebar, width = user.sidebar.geometry(), user.cards.width()
    user.click(window.columns.inspector.hide_button)
    assert user.cards.width() > width + 300
    for key in ("Alt+2", "Alt+3", "Ctrl+1"):
        user.press(key)
        assert user.sidebar.geometry() == sidebar
    user.quit()
    window = user.start(query=photos / "bay/bay0.png")
    assert not window.columns.inspector.isVisible()
    user.press("I")
    assert window.columns.inspector.isVisible()


def test_a_folder_is_offered_by_its_name_but_enter_does_not_take_it(user, album):
    save(scene(9), album / "2018 Kenya/IMG_1.png")
    user.start(album)
    user.type_into(user.box.field, "kenya")
    assert (user.chips, user.box.field.text()) == (["Filter by Folder: kenya"], "kenya")
    user.click(user.search.matches.offer_button)
    assert user.page.view.paths(range(user.page.view.count)) == [album / "2018 Kenya/IMG_1.png"]
    user.type("album")  # every picture lies in it
    assert user.chips == ["Remove Folder: kenya"]


def test_words_that_find_nothing_can_be_dropped_and_the_filters_kept(user, album):
    user.start(album)
    user.type_into(user.box.field, "a camel, summer 2019, with the Canon")
    user.click(user.search.matches.wordless_button)
    shown = {path.name for path in user.page.view.paths(range(user.page.view.count))}
    assert (shown, user.box.field.text()) == ({"red bus.jpg", "harbor.jpg"}, "")


def test_a_double_click_in_the_library_selects_no_other_match(user, photos):
    user.start(photos)
    user.click_picture(photos / "bay/bay0.png")
    spot = QPointF(user.cards.rect_of(2).center())
    second_click = QMouseEvent(QEvent.Type.MouseButtonDblClick, spot, spot, LEFT, LEFT, NO_KEY)
    QApplication.sendEvent(user.cards.viewport(), second_click)
    assert user.cards.selection.cells() == [0]


def test_words_that_do_not_fit_the_picture_can_be_searched_alone(user, album):
    user.start(album, album / "harbor.jpg")
    user.type("harbor")
    assert "harbor.jpg" in user.search.matches.placeholder.text.text()
    user.click(user.search.matches.alone_button)
    assert (names(user), user.context.search.input.source) == (["harbor.jpg"], None)


def test_typing_goes_on_in_the_box_after_a_click_on_a_chip(user, album):
    user.start(album, album / "harbor.jpg")
    user.type("date:2019 ")
    user.click_cell(user.cards, 0)
    user.click(user.box.chips[0])
    assert (user.chips, QApplication.focusWidget()) == ([], user.box.field)


def test_a_folder_that_the_filters_leave_empty_is_not_offered(user, album):
    save(scene(9), album / "Kenya/IMG_1.png")
    user.start(album)
    user.type_into(user.box.field, "kenya 2019")
    assert (user.chips, user.box.field.text()) == (["Remove 2019"], "kenya")


def test_a_card_names_the_texts_that_hold_the_words(user, tmp_path):
    tagged(tmp_path / "p/sunsets/sunset.jpg", keywords=["resunset"])
    tagged(tmp_path / "p/sunsets/a sunset.jpg", keywords=["bus"])
    user.start(tmp_path / "p")
    user.type("sunsets")
    assert [card.written_in for card in user.cards.cards] == ["name", "name"]
    user.type(" buses")
    assert [card.written_in for card in user.cards.cards] == ["keyword, name"]
