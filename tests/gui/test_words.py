"""Words in the search box, with a model. The tiny one sees nothing, so tests set how well pictures fit."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

import cdebrowser
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.methods.meaning import words
from cdebrowser.engine.methods.meaning.method import MeaningMethod
from cdebrowser.gui.widgets.images import to_pixels
from cdebrowser.library.meaning import MeaningAnalysis
from cdebrowser.models import ocr
from tests.meaning.tiny import tiny_model  # noqa: F401
from tests.text.drawn import Scribe

pytestmark = pytest.mark.usefixtures("tiny_model")


@pytest.fixture
def all_fit(monkeypatch):
    monkeypatch.setattr(words, "_on_one_scale", lambda values, *scale: 0.9 + 0.01 * values)


def test_words_rank_as_python_does_and_combine_with_a_picture_and_likes(user, photos, all_fit):
    user.start(photos)
    library = user.context.library
    user.type("a camel")
    assert user.matches == [hit.path for hit in library.search_words("a camel", k=50)]
    liked = user.matches[0]
    user.press("Down", "M")
    assert user.matches == [hit.path for hit in library.search_words("a camel", k=50, like=[liked])]
    user.search_with(liked)
    assert (user.box.field.text(), user.context.match.results.matcher.name) == ("", "meaning")
    user.type("at night")
    assert user.matches == [hit.path for hit in library.search_words("at night", k=50, image=liked)]


def test_likes_stay_while_the_words_are_refined_and_go_with_other_words(user, photos, all_fit):
    user.start(photos)
    user.type("the beach")
    liked = user.matches[0]
    user.press("Down", "M")
    user.type_into(user.box.field, "sandy beach")
    assert user.context.search.input.liked == (liked,)
    user.type_into(user.box.field, "the red bus")
    assert user.matches == [hit.path for hit in user.context.library.search_words("the red bus", k=50)]


def test_compare_shows_the_method_of_the_search_and_does_not_keep_it(user, photos, all_fit):
    user.start(photos, photos / "bay/bay0.png")

    def compared():
        return [row.method.name for row in sorted(user.open_tab("Lab").compare.rows, key=lambda row: row.y())]

    user.choose_method("CDE")
    compared()
    user.open_tab("Search")
    user.choose_method("Meaning")
    assert compared() == ["meaning", "fusion", "cde", "i-cde", "cse"]
    user.open_tab("Search")
    user.choose_method("CDE")
    assert compared() == ["fusion", "cde", "i-cde", "cse"]


def test_the_papers_method_is_one_click_away_and_words_still_use_the_model(user, photos, all_fit):
    user.start(photos, photos / "bay/bay0.png")
    choices = user.search.method.main_buttons
    user.click(choices["cde"])
    assert user.context.match.results.matcher.name == "cde"
    assert [name for name, one in choices.items() if one.isChecked()] == ["cde"]
    user.type("boats")
    assert user.context.match.results.matcher.name == "words"


def test_names_come_first_and_say_so(user, photos, all_fit):
    user.start(photos)
    user.type("park1")
    assert (user.matches[0].name, len(user.matches)) == ("park1.png", 12)
    assert [card.written_in for card in user.cards.cards] == ["name"] + [""] * 11
    assert user.matches == [hit.path for hit in user.context.library.search_words("park1")]


def test_names_match_before_the_model_has_seen_anything(user, photos, monkeypatch):
    monkeypatch.setattr(MeaningAnalysis, "run", lambda *asked, **more: 0)
    user.start(photos)
    user.type("park1")
    assert [path.name for path in user.matches] == ["park1.png"]
    assert user.search.status.startswith("Searched none of the pictures")


def test_words_that_fit_nothing_say_so_plainly(user, photos, monkeypatch):
    monkeypatch.setattr(words, "_on_one_scale", lambda values, *scale: 0.1 + 0.01 * values)
    user.start(photos)
    user.type("a submarine")
    assert user.search.heading.text() == "No good match for “a submarine” · These come closest"
    assert (user.cards.isVisible(), len(user.matches), user.cards.first_weak_cell) == (True, 12, 0)
    user.search_with(user.matches[0])
    user.type("a submarine")
    view = user.search.matches
    assert (view.alone_button.isVisible(), user.context.selection.count) == (True, 0)
    user.click(view.weak_button)
    assert (len(user.matches), user.cards.first_weak_cell) == (11, 0)


def test_words_alone_have_light_under_the_pointer_and_no_rings(user, photos, all_fit):
    user.start(photos)
    user.type("a camel")
    cards = user.cards
    assert [cards.ringed_bin(card) for card in cards.cards] == [None] * 12
    assert user.figure.inspection.match.overlay is None
    middle = cards.card_places(cards.area_of(1)).picture.adjusted(20, 30, -20, -10).toRect()
    plain = to_pixels(cards.viewport().grab(middle).toImage())
    QTest.mouseMove(cards.viewport(), middle.center())
    user.until(lambda: cards.heat_maps.get(cards.cards[1].hit.picture))
    lit = to_pixels(cards.viewport().grab(middle).toImage())
    assert np.abs(lit.astype(int) - plain).mean() > 10


def test_meaning_rings_the_largest_shared_color_and_does_not_call_it_a_reason(user, photos, all_fit):
    query = photos / "bay/bay0.png"
    user.start(photos, query)
    assert user.context.match.results.matcher.name == "meaning"
    ours = cdebrowser.describe(query, "cde")
    for card in user.cards.cards[:2]:
        theirs = cdebrowser.describe(card.hit.path, "cde")
        shared = {bin: min(ours[bin]["share"], theirs[bin]["share"]) for bin in ours.keys() & theirs.keys()}
        assert user.cards.ringed_bin(card) == max(shared, key=shared.get)
    assert user.cards.describe(0)[-1].endswith("the largest color that both pictures have")
    assert user.figure.inspection.match.overlay is None
    assert not user.figure.detail.isVisible()


def test_a_good_match_is_never_said_to_have_little_in_common(user, photos, monkeypatch):
    compare = MeaningMethod.compare

    def unimpressed(*arguments):
        pair = compare(*arguments)
        return Comparison(0.1, {next(iter(pair.parts)): 0.1}, reason="It sees little in common.")

    monkeypatch.setattr(MeaningMethod, "compare", unimpressed)
    monkeypatch.setattr("cdebrowser.library.search.verifying.agreement", lambda *pair, marked: None)
    user.start(photos, photos / "bay/bay0.png")
    user.click_cell(user.cards, 0)
    assert not user.cards.is_weak(user.cards.card)
    assert user.figure.sentence.text().endswith("“Support from similar pictures” makes this a good match.")


@pytest.mark.skipif(bool(ocr.unavailable()), reason="needs rapidocr")
def test_words_in_a_picture_come_before_the_models_guesses(user, photos, all_fit, monkeypatch):
    paper = Scribe(monkeypatch).save(photos / "paper.png", "Flight LH441")
    user.click(user.start(photos).offers.remedy_button)
    user.type("lh 441")
    assert (user.matches[0], len(user.matches), user.cards.cards[0].hit.line) == (paper, 13, "Flight LH441")
    inspection = user.figure.inspection
    assert (inspection.written_in, inspection.match.box) == ("text", user.cards.cards[0].hit.box)
    assert user.figure.sentence.text() == "The words are in its text, which puts it first."
