"""Hits and comparisons as cards in a notebook, and a descriptor on matplotlib axes."""

import dataclasses
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import cdebrowser
from cdebrowser.wording import score_text
from tests.engine.usable import USABLE
from tests.library.support import run_python
from tests.pictures import save

RED, BLUE, GREEN = (200, 20, 20), (10, 10, 90), (20, 160, 20)


def disc(x, ground):
    rows, columns = np.indices((120, 200))
    return np.where((np.hypot(rows - 60, columns - x) <= 40)[..., None], RED, ground).astype(np.uint8)


@pytest.fixture
def hits(library, tmp_path):
    save(disc(150, GREEN), tmp_path / "p/R&D $x$ 'a'.png")
    save(disc(100, BLUE), tmp_path / "p/middle.png")
    library.index(tmp_path / "p")
    return library.search(disc(50, BLUE), "cde")


def cards(value):
    return ElementTree.fromstring(value._repr_html_()).findall("div/div")


def test_hits_are_cards_with_the_rings_of_their_own_color(hits, library):
    library.close()
    query, _, green = cards(hits)
    assert [card.findtext("div/b") for card in cards(hits)] == [
        "query",
        *(score_text(hit.score, 1) for hit in hits),
    ]
    assert green.findtext("div/span") == "R&D $x$ 'a'.png"
    assert query.find(".//circle") is None
    circles = [{name: float(one.get(name)) for name in ("cx", "cy", "r")} for one in green.iter("circle")]
    assert circles[-10:] == [{"cx": 150.5, "cy": 60.5, "r": 4 * ring} for ring in range(1, 11)]
    assert [len(cards(shown)) for shown in (hits[0], hits[1:])] == [2, 2]


def test_hits_stay_plain_values(hits):
    assert isinstance(hits, list)
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert pickle.loads(pickle.dumps(hits))._repr_html_() is None
    assert "display" not in dataclasses.asdict(hits[0])


def test_one_liked_picture_is_not_taken_for_a_list_of_its_rows(hits, library):
    for one in (disc(50, BLUE), str(hits[0].path), hits[0].path):
        with pytest.raises(cdebrowser.Error, match="a list of pictures"):
            library.search(disc(50, BLUE), "cde", like=one)


def test_every_kind_of_search_and_comparison_displays(hits, library):
    query = disc(50, BLUE)
    for method in USABLE:
        assert all(card.find(".//circle") is not None for card in cards(library.search(query, method))[1:])
        assert all(
            card.find(".//circle") is not None for card in cards(cdebrowser.compare(query, query, method))
        )
    assert len(cards(library.compare(query, hits[0].path))) == 2
    assert len(cards(library.search_colors({"#c81414": 1}))) == 3
    assert cards(library.search_part(query[10:110, :100]))[1].find("div/svg/rect") is not None


def test_matches_have_rings_also_offline_and_under_vectors_from_elsewhere(hits, library, tmp_path):
    paths = [hit.path for hit in hits]
    library.add_vectors("mine", paths, [[1, 0], [1, 1]])
    found = [library.search(paths[0], method) for method in ("cse", "mine")]
    (tmp_path / "p").rename(tmp_path / "away")
    assert [len(list(cards(one)[1].iter("circle"))) for one in found] == [20, 20]


def test_a_picture_that_is_gone_leaves_the_plain_text(tmp_path):
    path = save(disc(50, BLUE), tmp_path / "a.png")
    comparison = cdebrowser.compare(path, path, "cde")
    path.unlink()
    assert comparison._repr_html_() is None


def test_a_descriptor_is_drawn_in_the_pictures_coordinates():
    values = cdebrowser.describe(disc(150, BLUE), "cde", rings=4)
    red = min(values, key=lambda bin: values[bin]["share"])
    axes = Figure().subplots()
    assert cdebrowser.plot(disc(150, BLUE), "cde", ax=axes, bin=red, rings=4) is axes
    assert [(*one.center, one.radius) for one in axes.patches[-4:]] == [
        (150, 60, 10 * n) for n in (1, 2, 3, 4)
    ]
    [plot] = axes.child_axes
    drawn = sorted((bar.get_width(), bar.get_height()) for bar in plot.patches)
    assert np.allclose(drawn, sorted((one["share"], one["entropy"]) for one in values.values()))
    assert plot.get_ylabel() == "Entropy (bits)"
    with pytest.raises(cdebrowser.Error, match="no pixel in bin 0"):
        cdebrowser.plot(disc(150, BLUE), ax=axes, bin=0)


@pytest.mark.parametrize("method", USABLE)
def test_every_method_can_be_drawn_also_on_a_single_pixel(method):
    axes = cdebrowser.plot(np.zeros((1, 1, 3), np.uint8), method, ax=Figure().subplots())
    assert len(axes.images) == 1
    assert axes.patches


def test_displaying_loads_no_qt():
    code = """if True:
        import sys, numpy, cdebrowser
        gray = numpy.full((9, 9, 3), 99, "u1")
        print("<circle" in cdebrowser.compare(gray, gray, "cde")._repr_html_(), "PySide6" in sys.modules)"""
    assert run_python(code).split() == ["True", "False"]
