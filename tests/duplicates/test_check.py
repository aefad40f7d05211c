import json
import shutil

import pytest

import cdebrowser
from cdebrowser.cli.main import main
from tests.edits import photo, write


@pytest.fixture
def card(tmp_path, album):
    folder = tmp_path / "card" / "DCIM"
    write(photo(3).resize((150, 100)), album / "tiny.jpg")
    write(photo(1).resize((240, 160)), folder / "copy.jpg")
    write(photo(3), folder / "larger.jpg")
    write(photo(2).crop((30, 20, 384, 256)), folder / "cropped.jpg")
    write(photo(4), folder / "new.jpg")
    shutil.copy(album / "a.jpg", folder / "same.jpg")
    shutil.copy(album / "alone.jpg", folder / "rated.jpg")
    (folder / "rated.xmp").write_text("<rating/>")
    (folder / "clip.mp4").write_bytes(b"video")
    (folder / "broken.jpg").write_bytes(b"nothing")
    return folder.parent


def statuses(result):
    return {item.path.name: (item.status, item.match and item.match.name) for item in result}


def test_each_file_gets_its_status_and_match(opened, album, card):
    (album / "a copy.jpg").unlink()
    opened.index(album)
    result = opened.check(card)
    assert statuses(result) == {
        "copy.jpg": ("copy", "a.jpg"),
        "cropped.jpg": ("version", "alone.jpg"),
        "larger.jpg": ("better", "tiny.jpg"),
        "new.jpg": ("new", None),
        "rated.jpg": ("better", "alone.jpg"),
        "same.jpg": ("identical", "a.jpg"),
    }
    assert sorted(path.name for path, _ in result.unchecked) == ["broken.jpg", "clip.mp4"]
    assert (opened.folders.added(), len(opened)) == ([album], 4)


def test_an_empty_library_has_nothing(opened, card):
    assert {item.status for item in opened.check(card)} == {"new"}
    with pytest.raises(cdebrowser.Error, match="not a folder"):
        opened.check(card / "missing")


def test_neither_the_folder_itself_nor_a_deleted_file_counts(opened, album, card):
    opened.index(album, card)
    (album / "alone.jpg").unlink()
    found = statuses(opened.check(card))
    assert (found["new.jpg"], found["rated.jpg"], found["copy.jpg"][0]) == (
        ("new", None),
        ("new", None),
        "copy",
    )


def test_copying_in_takes_sidecars_and_overwrites_nothing(album, card, tmp_path, capsys):
    target = tmp_path / "imported" / "DCIM"
    target.mkdir(parents=True)
    there = {"new.jpg": b"another picture", "larger.xmp": b"another picture's sidecar"}
    for name, content in there.items():
        (target / name).write_bytes(content)
    assert main(["index", str(album)]) == 0
    for _ in range(2):
        capsys.readouterr()
        assert main(["check", str(card), "--copy-to", str(target.parent), "--json"]) == 0
        copied = {"new (2).jpg": "new.jpg", "larger (2).jpg": "larger.jpg"}
        copied |= {name: name for name in ("cropped.jpg", "rated.jpg", "rated.xmp")}
        expected = there | {name: (card / "DCIM" / source).read_bytes() for name, source in copied.items()}
        assert {path.name: path.read_bytes() for path in target.iterdir()} == expected
    printed = capsys.readouterr()
    assert sum("copied_to" in record for record in json.loads(printed.out)) == 4
    assert "Not checked: 1 file (video)" in printed.err
