"""Narrowing the library from the sidebar."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollBar

from cdebrowser.gui.library.count_rows import ROW
from cdebrowser.library.drives import Drive
from tests.filters.tagged import album, tagged


@pytest.fixture
def root(tmp_path):
    return album(tmp_path / "album")


def rows(user, title):
    choices = user.sidebar.filters.sections[title].list
    return {choices.item(n).text(): choices.item(n).data(ROW).count for n in range(choices.count())}


def click_choice(user, title, name):
    choices = user.sidebar.filters.sections[title].list
    choices.scrollToItem(item := choices.item(list(rows(user, title)).index(name)))
    user.click(choices.viewport(), choices.visualItemRect(item).center())


def chips(user):
    return [term.label for term in user.context.scope.terms]


def test_choices_narrow_the_timeline_and_the_search(user, root):
    user.start(root)
    user.click(user.sidebar.filters.sections["Camera"].header)
    assert rows(user, "Camera") == {"Canon": "3", "Nikon": "2"}
    click_choice(user, "Camera", "Nikon")
    assert (user.page.view.count, rows(user, "Place")) == (2, {"Brazil": "1", "Portugal": "1"})
    click_choice(user, "Camera", "Canon")
    click_choice(user, "Place", "Portugal")
    assert (chips(user), user.page.view.count) == (["Camera: Canon", "Place: Portugal"], 2)
    user.search_with(root / "home/old.jpg")
    assert sorted(path.stem for path in user.matches) == ["IMG_10", "IMG_9"]
    click_choice(user, "Place", "Portugal")
    assert len(user.matches) == 3


def test_a_section_that_a_filter_empties_goes_but_never_from_above_the_pointer(user, root):
    user.start(root)
    sections = user.sidebar.filters.sections
    user.click(sections["Keyword"].header)
    user.click(sections["Rating"].header)
    rejected = sections["Rating"].list
    QTest.mouseMove(user.window.windowHandle(), rejected.mapTo(user.window, rejected.rect().center()))
    before = sections["Rating"].y()
    click_choice(user, "Rating", "Rejected")
    assert (sections["Rating"].y(), sections["Keyword"].isVisible()) == (before, False)
    QTest.mouseMove(user.window.windowHandle(), user.window.rect().center())
    assert not sections["Place"].isVisible()


def test_keywords_add_up_by_keys_and_can_be_hidden(user, root):
    user.start(root)
    section = user.sidebar.filters.sections["Keyword"]
    section.header.setFocus()
    user.press("Space")
    section.list.setFocus()
    user.press("Home", "Space")
    assert (chips(user), rows(user, "Keyword")) == (["Keyword: art"], {"art": "1", "Jardín": "1"})
    section.list.customContextMenuRequested.emit(section.list.visualItemRect(section.list.item(0)).center())
    user.choose_from(section.list.menu, "Hide")
    assert (chips(user), user.page.view.count) == (["Not Keyword: art"], 6)


def test_a_drag_over_the_histogram_chooses_years_and_then_months(user, root):
    user.start(root)
    filters = user.sidebar.filters
    histogram = filters.histogram
    assert [(bar.period[0], bar.count) for bar in histogram.bars] == [
        (1965, 1),
        (2018, 2),
        (2019, 3),
    ]
    user.drag(histogram, (0.8, 0.4), (0.6, 0.4), (0.5, 0.4))
    assert (chips(user), user.page.view.count) == (["2018–2019"], 5)
    user.click(filters.zoom_button)
    user.click(histogram, histogram.bar_area(6).center())
    assert (chips(user), user.page.view.count) == (["Jul 2018"], 1)
    histogram.setFocus()
    user.press("Shift+Left", "Shift+Left", "Shift+Left")
    assert (chips(user), user.page.view.count) == (["Apr–Jul 2018"], 2)
    user.press("Delete")
    assert (chips(user), len(histogram.bars)) == ([], 3)


def test_a_folder_is_protected_from_its_menu(user, root):
    user.start(root)
    folders = user.sidebar.folders
    item = folders.tree.topLevelItem(1)
    user.click(folders.tree.viewport(), folders.tree.visualItemRect(item).center())
    user.choose_from(folders.menu, "Protect")
    assert (item.data(0, ROW).state, user.context.library.cleanup.protected()) == ("protected", [root])
    user.choose_from(folders.menu, "Stop protecting")
    assert item.data(0, ROW).state == ""


def test_a_folder_on_a_card_carries_the_cards_name(user, root, monkeypatch):
    user.start(root)
    card = Drive("1A2B", "EOS", True, root.parent, True)
    monkeypatch.setattr(user.context.library.folders.drives, "known", lambda: [card])
    user.wait()
    assert user.sidebar.folders.tree.topLevelItem(1).data(0, ROW).name == "EOS › album"


def test_passed_over_files_are_counted_beside_the_failures(user, tmp_path):
    folder = tagged(tmp_path / "p/a.jpg").parent
    for name in ("a.psd", "b.psd", "c.flv", "broken.jpg"):
        (folder / name).write_text("no picture")
    user.start(folder)
    assert user.sidebar.failures_button.text() == "4 files not read…"
    user.click(user.sidebar.failures_button)
    table = user.sidebar.failures.table.model()
    listed = [table.index(row, 0).data() for row in range(table.rowCount())]
    assert listed == ["broken.jpg", "1 FLV file", "2 PSD files"]


def test_only_sections_with_a_choice_are_shown(user, tmp_path):
    for name in "ab":
        tagged(tmp_path / f"p/{name}.jpg")
    columns, filters = user.start(tmp_path / "p").columns, user.sidebar.filters
    assert not any(one.isVisible() for one in (*filters.sections.values(), filters.histogram, columns.tray))
    tagged(tmp_path / "p/c.jpg", "2020-01-01", rating=3)
    user.press("F5")
    user.press("Home")
    user.press("P")
    assert [title for title, one in filters.sections.items() if one.isVisible()] == ["Rating", "Missing tags"]
    assert (filters.histogram.isVisible(), columns.tray.isVisible()) == (True, True)


def in_sight(user, widget, area):
    viewport = user.sidebar.scroller.viewport()
    return viewport.rect().contains(area.translated(widget.mapTo(viewport, widget.rect().topLeft())))


def test_a_small_screen_shows_every_heading_and_never_two_scroll_bars(user, tmp_path):
    for number in range(30):
        tagged(tmp_path / f"p/{number:02}/{number}.jpg", camera=(f"Make{number:02}", "One"))
    tagged(tmp_path / "p/00/dated.jpg", "2020-01-01", camera=("Make00", "One"), rating=2, keywords=["bus"])
    (tmp_path / "p/clip.flv").write_text("no picture")
    user.start(tmp_path / "p").resize(1366, 690)
    user.wait()
    sections, tree = user.sidebar.filters.sections, user.sidebar.folders.tree
    camera, last = sections["Camera"], sections["Missing tags"].header
    user.click(camera.header)

    def scroll_bars():
        return sum(bar.isVisible() for bar in user.sidebar.findChildren(QScrollBar))

    assert (scroll_bars(), in_sight(user, last, last.rect())) == (0, True)
    assert camera.more_button.text() == f"{30 - camera.list.height() // camera.list.sizeHintForRow(0)} more"
    user.click(camera.more_button)
    assert camera.list.viewport().rect().contains(camera.list.visualItemRect(camera.list.item(29)))
    tree.setFocus()
    user.press("Down", "Right", "End")
    assert (scroll_bars(), user.context.scope.folder.name) == (1, "29")
    assert in_sight(user, tree, tree.visualItemRect(tree.currentItem()))
    user.press("Home", "Down", "Left")
    user.box.field.setFocus()
    user.context.scope.set_folder(tmp_path / "p/28")
    user.wait()
    assert in_sight(user, tree, tree.visualItemRect(tree.currentItem()))


def test_a_single_month_is_one_bar_of_a_year(user, tmp_path):
    for day in range(1, 13):
        tagged(tmp_path / f"p/{day}.jpg", f"2020-05-{day:02}")
    tagged(tmp_path / "p/undated.jpg", modified="2020-05-20")
    user.start(tmp_path / "p")
    histogram = user.sidebar.filters.histogram
    assert [bar.count for bar in histogram.bars] == [0] * 11 + [12]
    user.click(histogram, histogram.bar_area(11).center())
    assert (len(chips(user)), user.page.view.count) == (1, 12)
