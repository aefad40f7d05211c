"""A large library's columns are stored, so that the first counts after a start need not read every row."""

import shutil
import time

import pytest

from cdebrowser import Library
from cdebrowser.library.catalog.columns import Columns
from cdebrowser.library.filters.counts import count
from cdebrowser.library.filters.language import scope_of
from tests.filters.tagged import album, tagged, xmp


@pytest.fixture(autouse=True)
def every_library_is_large(monkeypatch):
    for module in ("catalog.columns", "filters.counts"):
        monkeypatch.setattr(f"cdebrowser.library.{module}.STORED_FROM", 1)


@pytest.fixture
def photos(fresh, tmp_path):
    fresh.index(album(tmp_path / "album"))
    return tmp_path / "album"


def after_a_start(library, where=""):
    with Library(library.locations.cache) as started:
        counts = count(started.catalog(), scope_of(where))
        return counts.choices, counts.months.tolist(), started.find(where)


@pytest.mark.parametrize(
    "where",
    ["", "camera:canon", "place:portugal", "keyword:jardin", "lens:50mm", "name:img_9", "text:jardin"],
)
def test_a_start_reads_no_row_and_counts_the_same(fresh, photos, monkeypatch, where):
    def read_nothing(_, column, files):
        assert not len(files), column
        return []

    with monkeypatch.context() as patch:
        patch.setattr(Columns, "_read", read_nothing)
        stored = after_a_start(fresh, where)
    monkeypatch.setattr("cdebrowser.library.catalog.columns.STORED_FROM", 100)
    assert stored == after_a_start(fresh, where)
    assert stored[-1]


def test_what_changed_since_they_were_stored_counts(fresh, photos, monkeypatch):
    monkeypatch.setattr("cdebrowser.library.catalog.columns.MOST_NEWER", 1)
    (photos / "Holiday/IMG_9.xmp").write_bytes(xmp(rating=3, keywords=["tram"]))
    fresh.index()
    assert after_a_start(fresh, "keyword:tram rating:3")[-1] == [photos / "Holiday/IMG_9.jpg"]
    new = tagged(photos / "new.jpg", "2020-01-01", ("Canon", "Canon R5"), keywords=["RED"])
    fresh.index()
    choices, _, found = after_a_start(fresh, "camera:canon keyword:red")
    assert found == [new]
    assert [(one.name, one.count) for one in choices["camera"]] == [("Canon", 1), ("R5", 1)]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed")
def test_a_date_in_a_name_follows_the_time_zone(fresh, tmp_path, monkeypatch):
    photo = tagged(tmp_path / "p/PXL_20210314_233000000.jpg")
    try:
        with monkeypatch.context() as patch:
            for zone, day in (("UTC0", "2021-03-14"), ("JST-9", "2021-03-15")):
                patch.setenv("TZ", zone)
                time.tzset()
                fresh.index(photo.parent)
                assert after_a_start(fresh, f"date:{day}")[-1] == [photo]
    finally:
        time.tzset()


def test_a_sidecars_keyword_leaves_with_its_folder_though_the_picture_stays(fresh, photos, tmp_path):
    def is_in_a_file():
        return any(b"hush" in file.read_bytes() for file in fresh.locations.cache.iterdir() if file.is_file())

    (secret := tmp_path / "secret").mkdir()
    shutil.copy(photos / "Holiday/IMG_9.jpg", secret)
    (secret / "IMG_9.xmp").write_bytes(xmp(keywords=["hush"]))
    fresh.index(secret)
    assert fresh.find("keyword:hush") and is_in_a_file()
    fresh.folders.remove(secret)
    assert not is_in_a_file()
    fresh.index()
    assert not fresh.find("keyword:hush") and not is_in_a_file()
