"""Tags follow their files and sidecars, in the cache and in the columns that are held in memory."""

import os
import random
import shutil
import sys
from datetime import datetime

import pytest

from cdebrowser import Error, Library, imaging
from cdebrowser.store.metadata import ColumnReader
from tests.filters.tagged import LISBON, tagged, xmp


def test_info_is_the_same_before_indexing_after_it_and_offline(fresh, tmp_path):
    photo = tagged(tmp_path / "p/a.jpg", "2019-06-01 10:00", ("Canon", "EOS"), "50mm", LISBON, keywords=["x"])
    photo.with_suffix(".xmp").write_bytes(xmp(rating=3))
    info = fresh.info(photo)
    assert (info.taken, info.camera, info.lens) == (datetime(2019, 6, 1, 10), "Canon EOS", "50mm")
    assert (info.rating, info.keywords, info.width, info.height) == (3, ["x"], 48, 32)
    assert info.place.endswith("Lisbon, Portugal")
    fresh.index(photo.parent)
    assert fresh.info(photo) == info
    photo.parent.rename(tmp_path / "unplugged")
    assert fresh.info(photo) == info
    with pytest.raises(Error, match="does not exist"):
        fresh.info(tmp_path / "none.jpg")


def test_a_sidecar_wins_for_its_own_file_until_it_is_changed_or_removed(fresh, tmp_path):
    photo = tagged(tmp_path / "p/a.jpg", rating=2, keywords=["inner"])
    copy = shutil.copy(photo, photo.with_name("b.jpg"))
    sidecar = tmp_path / "p/a.jpg.xmp"
    sidecar.write_bytes(xmp(rating=5, keywords=["outer"]))
    fresh.index(photo.parent)
    assert (fresh.find("rating:5 keyword:outer"), fresh.find("keyword:inner")) == ([photo], [copy])
    sidecar.write_bytes(xmp(rating=0, keywords=["changed again"]))
    fresh.index()
    assert (fresh.find("rating:0 keyword:changed"), fresh.find("keyword:outer")) == ([photo], [])
    sidecar.unlink()
    fresh.index()
    assert len(fresh.find("rating:2 keyword:inner")) == 2


def test_a_placeholder_is_never_opened(fresh, tmp_path, monkeypatch):
    photo = tagged(tmp_path / "p/a.jpg", rating=2)
    photo.with_suffix(".xmp").write_bytes(xmp(rating=4))
    fresh.index(photo.parent)
    photo.with_suffix(".xmp").write_bytes(xmp(rating=1, caption="changed elsewhere"))
    monkeypatch.setattr(imaging, "is_placeholder", lambda status: True)
    fresh.index()
    assert fresh.info(photo).rating == 4
    with pytest.raises(Error, match="only in the cloud"):
        fresh.info(tagged(tmp_path / "other.jpg"))


def test_a_removed_folder_leaves_no_tags_behind(fresh, tmp_path):
    photo = tagged(tmp_path / "p/a.jpg", keywords=["secret-one"])
    photo.with_suffix(".xmp").write_bytes(xmp(caption="secret-two"))
    fresh.index(photo.parent)
    assert fresh.find("keyword:secret caption:secret") == [photo]
    fresh.folders.remove(photo.parent)
    fresh.close()
    assert not any(b"secret" in file.read_bytes() for file in fresh.locations.cache.glob("cache.*"))


def test_a_library_that_stays_open_agrees_with_the_disk_through_many_changes(fresh, tmp_path):
    rng, folder, model = random.Random(0), tmp_path / "p", {}
    tagged(folder / "stays.jpg", modified="2000-06-01")
    for _ in range(25):
        path = folder / f"{rng.randrange(5)}.jpg"
        state, sidecar = model.get(path), path.with_suffix(".xmp")
        step = rng.choice(["write", "touch", "sidecar", "delete"]) if state else "write"
        if step == "write":
            state = model.setdefault(path, {})
            state |= {"own": rng.choice("xyz"), "year": rng.choice([2001, 2002])}
            tagged(path, keywords=[state["own"]], modified=f"{state['year']}-06-01")
        elif step == "touch":
            state["year"] = 4003 - state["year"]
            os.utime(path, 2 * (datetime(state["year"], 6, 1).timestamp(),))
        elif step == "sidecar":
            state["sidecar"] = rng.choice("xyz")
            sidecar.write_bytes(xmp(keywords=[state["sidecar"]]))
        else:
            path.unlink()
            sidecar.unlink(missing_ok=True)
            del model[path]
        fresh.index(folder)
        for keyword in "xyz":
            expected = {path for path, one in model.items() if one.get("sidecar", one["own"]) == keyword}
            assert set(fresh.find(f"keyword:{keyword}")) == expected
        assert set(fresh.find("date:2001")) == {path for path, one in model.items() if one["year"] == 2001}


def test_a_search_without_filters_reads_no_column(library, root, monkeypatch):
    monkeypatch.delattr(ColumnReader, "changed_since")
    with Library(library.locations.cache) as reopened:
        assert len(reopened.search(root / "home/old.jpg")) == 6


def test_a_file_date_is_local_and_a_capture_date_is_as_written(fresh, tmp_path, time_zone):
    time_zone("NZST-12NZDT,M9.5.0,M4.1.0/3")
    summer = tagged(tmp_path / "p/a.png", modified="2020-01-01 00:30")
    winter = tagged(tmp_path / "p/b.png", modified="2020-06-30 23:30")
    taken = tagged(tmp_path / "p/c.jpg", "2019-12-31 23:30")
    fresh.index(taken.parent)
    assert fresh.find("date:2020-01..2020-06") == [winter, summer]
    assert fresh.info(summer).modified == datetime(2020, 1, 1, 0, 30)


def test_the_type_follows_the_content(fresh, tmp_path):
    misnamed = tagged(tmp_path / "p/a.png").rename(tmp_path / "p/a.jpg")
    fresh.index(misnamed.parent)
    assert (fresh.find("type:png"), fresh.find("type:jpeg")) == ([misnamed], [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_with_stray_bytes_are_found_whole(fresh, tmp_path):
    odd = [tagged(tmp_path / "p" / os.fsdecode(name)) for name in (b"caf\xe9 1.jpg", b"a\n\x1e 1.jpg")]
    fresh.index(tmp_path / "p")
    assert set(fresh.find('name:" 1" type:jpeg')) == set(odd)
