"""Search by text from Python and the commands, and what becomes of the text. No network reads it."""

import json
import os

import pytest

from cdebrowser import Error, Library, Task
from cdebrowser.cli.main import main
from cdebrowser.library.text import list_by_words
from cdebrowser.models import ocr
from tests.pictures import save, scene
from tests.text.drawn import Scribe
from tests.videos import save_video, shots

pytestmark = pytest.mark.skipif(bool(ocr.unavailable()), reason="needs onnxruntime and rapidocr")


@pytest.fixture
def scribe(monkeypatch):
    return Scribe(monkeypatch)


@pytest.fixture
def photos(tmp_path, scribe):
    folder = tmp_path.resolve() / "photos"
    scribe.save(folder / "shop" / "a.png", "Hardware\nTwo years WARRANTY\nTotal 1,250.00")
    scribe.save(folder / "b.png", "Warrantyless and void\nFlight LH441")
    scribe.save(folder / "c.png", "No warrenty")
    save(scene(1), folder / "warranty.png")
    return folder


@pytest.fixture
def library(photos):
    with Library() as library:
        library.index(photos)
        yield library


def names(found):
    return [getattr(one, "path", one).name for one in found]


def holders(library, trace):
    return [file.name for file in library.locations.cache.rglob("*") if trace in file.read_bytes()]


def test_only_a_search_by_text_starts_the_reading_and_each_picture_is_read_once(library, photos, scribe):
    assert names(library.find("text:warranty")) == ["warranty.png"]
    assert (library.find("has:text"), scribe.read) == ([], [])
    assert names(library.search_text("warranty")) == ["a.png", "b.png", "c.png"]
    assert len(scribe.read) == 4
    assert sorted(names(library.find("text:warranty"))) == ["a.png", "b.png", "c.png", "warranty.png"]
    assert names(library.find("-has:text")) == ["warranty.png"]

    scribe.save(photos / "d.png", "Parking ticket")
    library.index()
    assert library.find("text:parking") == []
    assert names(library.search_text("parking")) == ["d.png"]
    assert len(scribe.read) == 5


def test_a_hit_has_the_line_and_the_box_of_its_words(library):
    [hit] = library.search_text("years warranty")
    assert (hit.score, hit.line, hit.marked) == (1, "Two years WARRANTY", range(4, 18))
    assert hit.box == pytest.approx((4 / 40, 1 / 10, 14 / 40, 1 / 10), abs=1e-4)
    assert library.info(hit.path).text == "Hardware\nTwo years WARRANTY\nTotal 1,250.00"
    assert library.search_text("warranty flight hardware") == []
    assert '<rect x="10.00%" y="10.00%" width="35.00%"' in hit._repr_html_()


def test_a_folder_is_read_alone_and_filters_narrow_the_hits(library, photos, scribe):
    assert names(library.search_text("warranty", within=photos / "shop")) == ["a.png"]
    assert len(scribe.read) == 1
    assert names(library.search_text("warranty", where="has:text -name:a.png", k=1)) == ["b.png"]


def test_the_box_lists_names_first_and_then_texts_in_the_same_order(library):
    by_text = library.search_text("warranty")
    hits, total = list_by_words(library.searcher, "warranty", 10, library.scope())
    assert (names(hits[:1]), hits[1:], total) == (["warranty.png"], by_text, 4)
    assert names(library.find('text:"a.png hardware"')) == ["a.png"]  # a word of each


def test_likely_documents_are_read_before_newer_photos(library, photos, scribe):
    for number in range(3):
        os.utime(save(scene(number + 5), photos / f"new{number}.png"), (2e9, 2e9))
    library.index()
    library.text.run(Task(), workers=1)
    assert [bool(text) for text in scribe.read] == [True] * 3 + [False] * 4


def test_videos_are_passed_over(library, photos, scribe):
    save_video(shots([1, 2]), photos / "film.mp4")
    save_video(shots([3]), photos / "still.mp4")
    assert library.index().indexed == 2
    assert (len(library.search_text("warranty")), len(scribe.read)) == (3, 4)
    assert len(library.find("-has:text")) == 3


def test_text_is_found_while_offline_and_unread_pictures_wait_for_their_drive(library, photos):
    library.search_text("total", within=photos / "shop")
    photos.rename(away := photos.with_name("away"))
    library.index()
    assert names(library.search_text("warranty")) == ["a.png"]
    away.rename(photos)
    library.index()
    assert len(library.search_text("warranty")) == 3


@pytest.mark.parametrize("way", ["exclude", "delete", "edit", "turn off", "command"])
def test_text_leaves_every_stored_byte(library, photos, scribe, way):
    [hit] = library.search_text("hardware")
    stored = library.cache.descriptors.get((library.text.feature.key, "1"), [hit.picture])
    traces = [b"Hardware", stored[hit.picture][:100]]
    assert all(holders(library, trace) for trace in traces)
    if way == "exclude":
        library.folders.exclude(photos / "shop")
    elif way == "delete":
        scribe.save(photos / "shop" / "other.png", "")
        hit.path.unlink()
        library.index()
    elif way == "edit":
        scribe.save(hit.path, "Something else")
        library.index()
    elif way == "turn off":
        library.text.remove_results()
    else:
        assert main(["cache", "--clear", "text"]) == 0
    assert [holders(library, trace) for trace in traces] == [[], []]
    assert library.find("text:hardware") == []


def test_a_search_reads_again_what_was_removed(library):
    before = library.search_text("hardware")
    library.text.remove_results()
    assert library.search_text("hardware") == before != []


def test_the_command_prints_the_line_and_info_all_text(library, photos, capsys):
    assert main(["text", "LH", "441"]) == 0
    out, err = capsys.readouterr()
    assert out.endswith(f"{photos / 'b.png'}  Flight LH441\n")
    assert "cache --clear text" in err
    assert main(["text", "1250", "--json"]) == 0
    [record] = json.loads(capsys.readouterr().out)
    assert (record["line"], len(record["box"])) == ("Total 1,250.00", 4)
    assert main(["text", "zebra"]) == 0
    assert capsys.readouterr() == ("", "No picture has these words in its text.\n")
    assert main(["info", str(photos / "b.png")]) == 0
    assert "Warrantyless and void" in capsys.readouterr().out


@pytest.mark.parametrize("words", ["", "  ", None, "a\0b", "word " * 300])
def test_no_words_are_refused_before_anything_is_read(library, scribe, words):
    with pytest.raises(Error, match="Give "):
        library.search_text(words)
    assert scribe.read == []


def test_without_onnxruntime_it_says_so_and_filters_still_work(library, monkeypatch):
    library.search_text("total")
    monkeypatch.setattr(ocr, "find_spec", lambda name: name != "onnxruntime")
    with pytest.raises(Error, match="needs the package onnxruntime"):
        library.search_text("total")
    assert names(library.find("text:total")) == ["a.png"]
