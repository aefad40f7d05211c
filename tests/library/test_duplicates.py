import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import cdebrowser
from cdebrowser.cli.main import main
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import Group
from tests import edits
from tests.edits import photo, write


@pytest.fixture
def album(tmp_path):
    """One photo with an identical and a smaller copy, and one photo alone."""
    folder = tmp_path / "album"
    shutil.copy2(write(photo(1), folder / "a.jpg"), folder / "a copy.jpg")
    write(photo(1).resize((192, 128)), folder / "sent" / "small.jpg")
    write(photo(2), folder / "alone.jpg")
    return folder


@pytest.fixture
def opened(tmp_path):
    with cdebrowser.Library(tmp_path / "cache") as library:
        yield library


def names(groups):
    return [[path.name for path in group] for group in groups]


def test_a_group_lists_the_keeper_then_identical_then_edited_files(opened, album):
    assert opened.duplicates() == []
    opened.index(album)
    assert opened.duplicates() == [[album / "a.jpg", album / "a copy.jpg", album / "sent" / "small.jpg"]]
    (group,) = opened.duplicate_groups()
    assert list(map(group.kind_of, group.files)) == ["keeper", "identical", "edited"]
    assert group.spare_bytes == sum(path.stat().st_size for path in group.paths[1:])
    assert names(opened.duplicates(strictness="identical")) == [["a.jpg", "a copy.jpg"]]


def test_a_folder_narrows_the_search(opened, album):
    write(photo(1).rotate(180), album / "sent" / "turned.jpg")
    opened.index(album)
    assert names(opened.duplicates(album / "sent")) == [["turned.jpg", "small.jpg"]]


def test_mistakes_are_explained(opened, tmp_path):
    with pytest.raises(cdebrowser.Error, match="strict, normal, loose"):
        opened.duplicates(strictness="very")
    with pytest.raises(cdebrowser.Error, match="not part of the library"):
        opened.duplicates(tmp_path / "elsewhere")


def test_an_unplugged_folder_is_searched_from_the_cache(opened, album, tmp_path):
    opened.index(album)
    album.rename(tmp_path / "away")
    opened.index()
    (group,) = opened.duplicate_groups()
    assert len(group.files) == len(group.offline) == 3


def test_a_file_is_never_its_own_duplicate(opened, tmp_path):
    folder = tmp_path / "photos"
    file = write(photo(1), folder / "inner" / "a.jpg")
    os.link(file, folder / "hard.jpg")
    (folder / "soft.jpg").symlink_to(file)
    (folder / "again").symlink_to(folder / "inner")
    opened.index(folder, folder / "inner")
    assert opened.duplicates() == []
    shutil.copy(file, folder / "true copy.jpg")
    opened.index()
    assert [len(group) for group in opened.duplicates()] == [2]


def test_5000_copies_are_one_group(opened, tmp_path):
    content = write(photo(1, (24, 16)), tmp_path / "photos" / "0.jpg").read_bytes()
    for number in range(1, 5000):
        (tmp_path / "photos" / f"{number}.jpg").write_bytes(content)
    opened.index(tmp_path / "photos")
    (group,) = opened.duplicate_groups()
    assert len(set(group.paths)) == 5000
    assert len(group.marks()) == 1


def test_flat_pictures_are_duplicates_only_byte_for_byte(opened, tmp_path):
    for width in (100, 101, 200):
        for color in ("black", "white"):
            write(Image.new("RGB", (width, 80), color), tmp_path / "flat" / f"{color}{width}.png")
    shutil.copy2(tmp_path / "flat" / "black100.png", tmp_path / "flat" / "black100 (1).png")
    opened.index(tmp_path / "flat")
    assert names(opened.duplicates()) == [["black100.png", "black100 (1).png"]]


@pytest.mark.parametrize("ink", ["black", "white", "#d03020"])
def test_icons_that_differ_only_in_alpha_are_not_duplicates(opened, tmp_path, ink):
    shapes = {
        "disc": lambda draw: draw.circle((64, 64), 48, 255),
        "ring": lambda draw: draw.circle((64, 64), 48, outline=255, width=14),
        "square": lambda draw: draw.rounded_rectangle((16, 16, 112, 112), 24, 255),
        "left": lambda draw: draw.polygon([(20, 64), (108, 16), (108, 112)], 255),
        "right": lambda draw: draw.polygon([(108, 64), (20, 16), (20, 112)], 255),
    }
    for name, paint in shapes.items():
        icon, alpha = Image.new("RGB", (128, 128), ink), Image.new("L", (128, 128))
        paint(ImageDraw.Draw(alpha))
        icon.putalpha(alpha)
        write(icon, tmp_path / "icons" / f"{name}.png")
    write(icon.resize((96, 96)), tmp_path / "icons" / "right-96.png")
    opened.index(tmp_path / "icons")
    assert names(opened.duplicates()) == [["right.png", "right-96.png"]]


def test_marks_outlive_moves_and_the_cache(album, tmp_path):
    with cdebrowser.Library(tmp_path / "cache") as library:
        library.index(album)
        (group,) = library.duplicate_groups()
        marks = group.marks(group.files[2])
        library.user_data.mark_not_duplicates(marks)
    (album / "sent" / "small.jpg").rename(album / "renamed.jpg")
    cached = [path for path in (tmp_path / "cache").iterdir() if not path.name.startswith("library.")]
    for path in cached:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with cdebrowser.Library(tmp_path / "cache") as library:
        assert len(library) == 0
        library.index()
        assert names(library.duplicates()) == [["a.jpg", "a copy.jpg"]]
        library.user_data.mark_not_duplicates(library.duplicate_groups()[0].marks())
        assert library.duplicates() == []
        library.user_data.unmark_not_duplicates(marks)
        assert names(library.duplicates()) == [["a.jpg", "a copy.jpg", "renamed.jpg"]]


def entry(name, size=1000, modified=100.0, width=400, taken=None):
    return Entry(Path(name), 0, name.encode(), size, modified, width, 300, taken)


@pytest.mark.parametrize(
    ("keeper", "other", "reason"),
    [
        (entry("z.nef", width=390), entry("a.jpg"), "camera RAW"),
        (entry("z.jpg", width=800), entry("a.jpg", size=9000), "most pixels"),
        (entry("z.jpg", taken="2020-01-01 10:00:00"), entry("a.png", size=9000), "has the camera’s date"),
        (entry("z.jpg", size=3000, modified=900), entry("a.jpg"), "much larger file"),
        (entry("z.jpg", modified=900), entry("a - Copy.jpg"), "not named as a copy"),
        (entry("a.jpg"), entry("a-brighter.jpg", size=1100), "not named as a copy"),
        (entry("z.jpg", modified=10), entry("a.jpg", size=1100), "oldest"),
        (entry("z.jpg"), entry("backup/a.jpg"), "shortest path"),
        (entry("2.jpg"), entry("3.jpg"), "first by name"),
    ],
)
def test_the_suggested_keeper(keeper, other, reason):
    for files in ([keeper, other], [other, keeper]):
        group = Group.of(files)
        assert (group.keeper, group.reason) == (keeper, reason)


def test_the_command_lists_groups_and_changes_no_file(album, capsys):
    before = {path: path.read_bytes() for path in album.rglob("*.jpg")}
    assert main(["duplicates"]) == 1
    assert "Name a folder" in capsys.readouterr().err
    assert main(["duplicates", str(album)]) == 0
    lines = capsys.readouterr().out.strip().splitlines()
    kinds = [line.split()[:2] for line in lines[1:]]
    assert kinds == [["keeper", "384x256"], ["identical", "384x256"], ["edited", "192x128"]]
    assert main(["duplicates", "--strictness", "identical", "--json"]) == 0
    (record,) = json.loads(capsys.readouterr().out)
    assert record["identical"] and record["keep"] == str(album / "a.jpg")
    assert [file["path"] for file in record["files"]] == [str(album / "a.jpg"), str(album / "a copy.jpg")]
    assert {path: path.read_bytes() for path in album.rglob("*.jpg")} == before


def test_real_copies_are_found_and_other_shots_are_not(opened, real_data, tmp_path):
    shots = sorted((real_data / "holidays").rglob("*.jpg"))[:120]
    for number, shot in enumerate(shots):
        image, edit = Image.open(shot).convert("RGB"), edits.EDITS[number % len(edits.EDITS)]
        write(
            edit(image, np.random.default_rng(number)), tmp_path / "photos" / "copies" / shot.name, quality=90
        )
        shutil.copy(shot, tmp_path / "photos")
    opened.index(tmp_path / "photos")
    found = names(opened.duplicates())
    assert all(len(set(group)) == 1 for group in found)
    assert len(found) >= 0.95 * len(shots)
