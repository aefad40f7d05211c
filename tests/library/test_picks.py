import shutil

import pytest

from cdebrowser import Error, Library
from cdebrowser.library import picks as picks_module
from tests.pictures import save, scene


@pytest.fixture
def picks(library, photos):
    library.index(photos)
    library.picks.add([photos / "002.png", photos / "trip/003.png", photos / "000.png"])
    return library.picks


def names(picks):
    return [path.name for path in picks.current().paths]


def test_picks_keep_their_order_and_outlive_the_cache(picks, library, photos):
    picks.add([photos / "002.png", photos / "001.png"])
    picks.reorder([picks.current().picks[2]])
    picks.remove([picks.current().picks[2]])
    library.close()
    library.cache.path.unlink()
    with Library(library.locations.cache) as again:
        assert [pick.picture for pick in again.picks.current().picks] == [None] * 3
        again.index()
        assert names(again.picks) == ["000.png", "002.png", "001.png"]
        assert all(pick.picture for pick in again.picks.current().picks)


def test_a_pick_follows_its_file_through_a_move_an_edit_and_another_move(picks, library, photos):
    for change in (
        lambda: (photos / "trip").rename(photos / "2019"),
        lambda: save(scene(30), photos / "2019/003.png"),
        lambda: (photos / "2019/003.png").rename(photos / "best.png"),
    ):
        change()
        library.index()
        assert picks.current().paths[1].exists()
    assert names(picks) == ["002.png", "best.png", "000.png"]


def test_a_pick_stays_with_its_picture_when_files_swap_names(picks, library, photos):
    for old, new in (("000", "x"), ("001", "000"), ("x", "001")):
        (photos / f"{old}.png").rename(photos / f"{new}.png")
    library.index()
    assert names(picks)[2] == "001.png"


def test_a_pick_stays_with_its_own_file_among_identical_ones(library, photos):
    shutil.copy(photos / "000.png", photos / "trip/000.png")
    library.index(photos)
    library.picks.add([photos / "trip/000.png"])
    assert library.picks.current().paths == [photos / "trip/000.png"]


def test_lists_are_kept_apart_renamed_and_deleted(picks, photos):
    picks.open(" <b>Book'; --")
    assert names(picks) == []
    picks.add([photos / "001.png"])
    with pytest.raises(Error, match="already a list"):
        picks.rename("Picks")
    picks.rename("album")
    assert (picks.current().names, names(picks)) == (("album", "Picks"), ["001.png"])
    picks.delete()
    assert names(picks) == ["002.png", "003.png", "000.png"]
    picks.open("album")
    assert names(picks) == []


def test_refusals_name_their_cause_and_change_nothing(picks, photos, tmp_path, monkeypatch):
    with pytest.raises(Error, match="not part of the library"):
        picks.add([photos / "001.png", save(scene(9), tmp_path / "outside.png")])
    with pytest.raises(Error, match="needs a name"):
        picks.open("  ")
    monkeypatch.setattr(picks_module, "MOST_PICKS", 3)
    with pytest.raises(Error, match="at most 3"):
        picks.add([photos / "001.png"])
    assert len(names(picks)) == 3
