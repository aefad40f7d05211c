"""Searching by a picture, as a user does."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import cdebrowser
from cdebrowser.engine.color.marks import AXIS_WIDTH
from cdebrowser.engine.registry import METHODS
from cdebrowser.gui.inspector.inspection import Inspecting
from cdebrowser.gui.library.preview import Preview
from cdebrowser.gui.search.card_bars import bar_slots
from cdebrowser.gui.search.cards import CardButton, button_places
from cdebrowser.gui.widgets.desktop import file_data
from cdebrowser.gui.widgets.images import fitted, to_image, to_pixels
from cdebrowser.library.indexing import descriptors
from tests.engine.usable import USABLE
from tests.gui.user import LEFT
from tests.pictures import save, scene

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_first_start_invites_and_a_click_finds_the_other_shots(user, photos, answer):
    window = user.start()
    answer("choose_folder", photos)
    user.click(window.pages.welcome.choose_button)
    assert window.pages.page("library").view.count == 12
    user.click_picture(photos / "park/park0.png")
    assert set(user.matches[:2]) == {photos / "park/park1.png", photos / "park/park2.png"}
    assert len(user.matches) == 11
    assert user.figure.inspection.match.name == user.matches[0].name
    assert user.search.status == "Searched 12 pictures"


def test_every_method_ranks_as_python_does_and_explains_its_score(user, photos):
    query = photos / "bay/bay1.png"
    window = user.start(photos, query)
    for name in USABLE:
        user.choose_method(METHODS[name].label)
        hits = user.context.library.search(query, name, k=50)
        assert user.matches == [hit.path for hit in hits]
        user.click(user.figure.pictures, user.figure.pictures.frames()[0].center())
        comparison = user.figure.inspection.comparison
        assert comparison.score == pytest.approx(hits[0].score, abs=1e-4)
        total = sum(part.value for part in user.figure.parts.parts)
        assert total == pytest.approx(comparison.distance or comparison.score, abs=1e-4)
        assert user.figure.inspection.query.overlay is not None
        assert user.figure.sentence.text().endswith(".")
        window.grab()  # a fault in any painter fails the test


def test_rings_are_drawn_around_the_selected_color_and_can_be_hidden(user, tmp_path):
    rows, columns = np.indices((120, 180))
    for name, x in (("left", 50), ("right", 130)):
        disc = np.hypot(rows - 60, columns - x) <= 40
        save(
            np.where(disc[..., None], (200, 20, 20), (10, 10, 90)).astype(np.uint8),
            tmp_path / f"p/{name}.png",
        )
    user.start(tmp_path / "p", tmp_path / "p/left.png")
    user.choose_method("CDE")
    colors = user.search.query.colors
    user.click(colors, [*bar_slots(colors.plot, colors.query).values()][1].center())

    def picture():
        frame = fitted(QSize(180, 120), user.cards.card_places(user.cards.area_of(0)).picture)
        return to_pixels(user.cards.viewport().grab(frame.toRect()).toImage()).astype(int)

    ringed = picture()
    user.click(user.search.overlay_switch)
    drawn, zoom = np.abs(ringed - picture()).max(axis=2) > 12, ringed.shape[1] / 180
    spots = (np.argwhere(drawn) + 0.5) / zoom
    assert [*spots.min(axis=0), *spots.max(axis=0)] == pytest.approx([20, 90, 100, 170], abs=3)
    assert not drawn[int(60.5 * zoom), int(130.5 * zoom)]  # the center is hollow
    tinted = ringed[drawn]
    assert (tinted[:, 0] > 1.5 * tinted[:, 1]).mean() > 0.9


def test_the_query_a_card_and_a_pixel_each_select_a_color(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    user.choose_method("CDE")
    colors, values = user.search.query.colors, cdebrowser.describe(photos / "bay/bay0.png", "cde")
    slots = bar_slots(colors.plot, colors.query)
    order = list(slots)
    assert order == sorted(values, key=lambda bin: -values[bin]["share"])[: len(slots)]
    assert [slot.width() / (colors.plot.width() - AXIS_WIDTH) for slot in slots.values()] == pytest.approx(
        [values[bin]["share"] / sum(values[one]["share"] for one in order) for bin in order]
    )

    user.click(colors, slots[order[2]].center())
    assert user.figure.inspection.bin == order[2]
    slots = bar_slots(
        user.cards.card_places(user.cards.area_of(0)).plot, user.cards.cards[0].measured, order[2]
    )
    widest = next(iter(slots))
    user.click(user.cards.viewport(), slots[widest].center())
    assert colors.selected == widest
    user.click(user.figure.values, user.figure.values.slot(1).center())
    assert colors.selected == order[1]

    frame: QRectF = user.figure.pictures.frames()[0]
    bins = user.figure.inspection.query.bins
    y, x = np.argwhere((bins[:-4, :-4] == order[0]) & (bins[4:, 4:] == order[0]))[50] + 2
    user.click(user.figure.pictures, frame.topLeft() + QPointF(x + 0.5, y + 0.5) * frame.width() / 150)
    assert colors.selected == order[0]
    user.press("Ctrl+K")
    assert user.figure.inspection.bin == order[1]


def test_the_first_color_is_the_one_that_adds_most_not_the_largest(user, tmp_path):
    for name, ground in (("query", (0, 0, 200)), ("match", (0, 200, 0))):
        pixels = np.full((60, 90, 3), ground, np.uint8)
        pixels[:, :30] = (220, 0, 0)
        save(pixels, tmp_path / f"p/{name}.png")
    user.start(tmp_path / "p", tmp_path / "p/query.png")
    user.choose_method("CDE")
    assert user.figure.sentence.text().startswith(
        "Red or orange (hue 0–40°, saturation 67–100%, value 67–100%) gives 33 of the 33 points"
    )


def test_back_and_forward_go_through_past_searches(user, photos):
    window = user.start(photos)
    user.click_picture(photos / "bay/bay0.png")
    first = user.matches
    point = user.cards.rect_of(4).center()
    QTest.mouseClick(user.cards.viewport(), LEFT, pos=point)
    QTest.mouseDClick(user.cards.viewport(), LEFT, pos=point)
    user.wait()
    assert user.context.search.input.path == first[4]
    user.press("Alt+Left")
    assert user.matches == first
    user.press("Alt+Left")
    assert window.pages.page("library").view.isVisible()
    user.press("Alt+Right", "Alt+Right")
    assert user.context.search.input.path == first[4]


def test_outside_pictures_are_opened_dropped_and_pasted(user, photos, tmp_path, answer):
    user.start(photos)
    answer("choose_files", [save(scene(1, (180, 120)), tmp_path / "outside.jpg")])
    user.press("Ctrl+O")
    assert user.matches[0].parent.name == "field"
    event = user.drop(file_data([save(scene(2, (180, 120)), tmp_path / "dropped.png")]))
    assert user.matches[0].parent.name == "market"
    assert event.dropAction() == Qt.DropAction.CopyAction
    QGuiApplication.clipboard().setImage(to_image(scene(3, (180, 120))))
    user.press("Ctrl+V")
    assert user.matches[0].parent.name == "park"
    assert user.box.picture_chip.accessibleName() == "Remove Pasted picture"
    QGuiApplication.clipboard().setMimeData(QMimeData())
    user.press("Ctrl+V")
    assert "no picture to paste" in user.notice
    QGuiApplication.clipboard().clear()


def test_a_bad_query_says_why_and_leads_back(user, photos, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    window = user.start(photos, tmp_path / "notes.jpg")
    placeholder = user.search.matches.placeholder
    assert placeholder.isVisible()
    assert "not a picture" in placeholder.text.text()
    user.press("Ctrl+1")
    assert window.pages.page("library").view.isVisible()


def test_a_bug_is_logged_and_the_message_names_the_log(user, photos, monkeypatch):
    user.start(photos)
    monkeypatch.setattr(user.context.library.searcher, "rank", lambda *arguments: 1 / 0)
    user.click_picture(photos / "bay/bay0.png")
    log, placeholder = user.context.library.locations.log_file, user.search.matches.placeholder
    assert str(log) in placeholder.text.text()
    assert "ZeroDivisionError" in log.read_text()
    monkeypatch.delattr(user.context.library.searcher, "rank")
    user.click(user.search.matches.again_button)
    assert len(user.matches) == 11


def test_a_new_setting_redraws_the_pair_before_the_library_is_ready(user, photos, monkeypatch):
    query = photos / "bay/bay0.png"
    user.start(photos, query)
    user.choose_method("CDE")
    match, ready, read = user.matches[0], threading.Event(), descriptors.read_original
    monkeypatch.setattr(descriptors, "read_original", lambda *asked: ready.wait(60) and read(*asked))
    try:
        user.open_settings().form.controls["rings"].stepBy(-7)
        user.until(lambda: len(user.figure.detail.columns) == 3)
        assert user.search.controller.jobs.busy
        expected = cdebrowser.compare(query, match, "cde", rings=3).score
        assert user.figure.inspection.comparison.score == pytest.approx(expected)
    finally:
        ready.set()


def test_a_lone_picture_is_inspected_by_itself(user, tmp_path):
    only = save(scene(0), tmp_path / "p/only.png")
    user.start(only.parent, only)
    assert user.search.matches.placeholder.title.text() == "No other pictures here"
    assert user.figure.inspection.match is None
    assert "of this picture" in user.figure.sentence.text()


def test_top_and_parameters_change_the_results(user, photos):
    query = photos / "bay/bay0.png"
    user.start(photos, query)
    user.type_into(user.open_settings().top, "3")
    user.choose_method("CDE")
    settings = user.open_settings()
    user.type_into(settings.form.controls["rings"], "4")
    assert [card.hit.score for card in user.cards.cards] == pytest.approx(
        [cdebrowser.compare(query, path, "cde", rings=4).score for path in user.matches], abs=1e-5
    )
    assert len(user.matches) == 3
    assert [column.name for column in user.figure.detail.columns] == ["1", "2", "3", "4"]
    assert user.figure.summary.text().startswith("CDE (rings=4)")


def test_likes_by_key_and_by_click_steer_the_ranking(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    liked = user.matches[-1]
    siblings = set(liked.parent.iterdir()) - {liked}
    user.click_cell(user.cards, 10)
    user.press("M")
    assert liked not in user.matches
    assert siblings <= set(user.matches[:4])
    disliked = user.matches[0]
    user.cards.scroll_bar.setValue(0)
    less = button_places(user.cards.card_places(user.cards.area_of(0)).picture, likable=True)[CardButton.LESS]
    user.click(user.cards.viewport(), less.center())
    assert user.context.search.input.disliked == (disliked,)
    user.click(user.search.query.liked.buttons[0])
    assert liked in user.matches
    user.press("Ctrl+Shift+M")
    assert len(user.matches) == 11


def test_a_search_starts_from_several_selected_pictures(user, photos):
    user.start(photos)
    user.click_picture(photos / "bay/bay0.png", CONTROL)
    user.click_picture(photos / "park/park0.png", CONTROL)
    user.press("Return")
    assert sorted(path.parent.name for path in user.matches[:4]) == ["bay", "bay", "park", "park"]


def test_the_inspector_reaches_every_color_and_marks_the_dropped(user, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (2, 80, 120, 3), np.uint8)
    paths = [save(pixels, tmp_path / f"p/{n}.png") for n, pixels in enumerate(noise)]
    user.start(tmp_path / "p", paths[0])
    user.choose_method("I-CDE")
    figure = user.figure
    while figure.earlier.isEnabled():
        user.click(figure.earlier)
    columns = list(figure.values.columns)
    while figure.later.isEnabled():
        user.click(figure.later)
        columns += figure.values.columns
    ours, theirs = (cdebrowser.describe(path, "i-cde") for path in paths)
    assert sorted(column.bin for column in columns) == sorted(ours.keys() | theirs.keys())
    dropped = {bin for bin, values in ours.items() if values["share"] < 0.007 and values["entropy"] > 3.8}
    assert dropped
    assert {column.bin for column in columns if column.dropped[0]} == dropped
    assert f"{len(dropped)} in the query" in figure.dropped_note.text()


def test_good_matches_end_where_the_other_scenes_begin(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    assert [user.cards.is_weak(card) for card in user.cards.cards] == [False] * 2 + [True] * 9
    assert user.search.heading.text() == "2 good matches, best first"


def test_a_click_on_a_bus_brings_buses(user, real_data):
    user.start(real_data / "wang")
    user.click_picture(real_data / "wang/buses/376.jpg")
    assert [path.parent.name for path in user.matches[:9]] == ["buses"] * 9


def test_the_heading_counts_cards_as_they_are_stacked(user, photos):
    (photos / "bay/bay2.png").write_bytes((photos / "bay/bay1.png").read_bytes())
    user.start(photos, photos / "bay/bay0.png")
    assert (user.cards.first_weak_cell, user.search.heading.text()) == (1, "1 good match")
    user.click_cell(user.cards, 1)
    assert (user.cards.card.rank, user.figure.inspection.rank) == (3, 2)
    user.click(user.search.stack_switch)
    assert (user.cards.first_weak_cell, user.search.heading.text()) == (2, "2 good matches, best first")
    user.click(user.search.stack_switch)
    user.choose_method("CDE")
    assert user.search.heading.text() == "The 11 closest of 12 pictures, with 1 copy in stacks"


def test_a_match_opens_from_its_card_and_the_heading_names_the_chosen_folder(user, photos):
    user.start(photos, photos / "bay/bay0.png")
    user.context.scope.set_folder(photos / "park")
    user.wait()
    assert user.search.heading.text().endswith(" · Only in “park”")
    buttons = button_places(user.cards.card_places(user.cards.area_of(1)).picture, likable=True)
    user.click(user.cards.viewport(), buttons[CardButton.OPEN].center())
    assert user.window.findChild(Preview).name.text() == user.matches[1].name


def test_the_inspector_drops_the_last_querys_reasons_at_once(user, photos, monkeypatch):
    user.start(photos, photos / "bay/bay0.png")
    inspect, go_on = Inspecting.inspect, threading.Event()
    monkeypatch.setattr(Inspecting, "inspect", lambda *asked: go_on.wait(60) and inspect(*asked))
    user.context.search.search_with(photos / "park/park0.png")
    user.until(lambda: user.cards.cards and user.matches[0].parent.name == "park")
    assert not user.figure.isVisible()
    go_on.set()
    user.wait()
    assert user.figure.inspection.query.name == "park0.png"


def test_a_query_that_cannot_be_read_leads_on_to_another(user, photos, tmp_path, answer):
    (tmp_path / "broken.jpg").write_text("no picture")
    user.start(photos, tmp_path / "broken.jpg")
    answer("choose_files", [photos / "bay/bay0.png"])
    user.click(user.search.matches.other_button)
    assert user.matches[0].parent.name == "bay"
