import numpy as np
import pytest
from PIL import Image, ImageOps

import cdebrowser
from tests.duplicates import documents
from tests.edits import photo, write


def stack_of(library, path):
    picture = library.source(path).cached
    files = library.copies.stacks(library.catalog()).files_with([picture]).get(picture, [])
    entries = library.entries(files)
    return [entries[file].path.name for file in files]


def test_a_stack_has_identical_files_at_once_and_copies_once_they_are_proved(opened, album):
    opened.index(album)
    assert sorted(stack_of(opened, album / "a.jpg")) == ["a copy.jpg", "a.jpg"]
    assert stack_of(opened, album / "sent" / "small.jpg") == stack_of(opened, album / "alone.jpg") == []
    (group,) = opened.copies.groups(None, "strict", cdebrowser.Task())
    assert stack_of(opened, album / "sent" / "small.jpg")[2:] == ["small.jpg"]
    opened.copies.marks.add(group)
    assert stack_of(opened, album / "a.jpg") == stack_of(opened, album / "sent" / "small.jpg") == []


def screenshot(image):
    screen = Image.new("RGB", (400, 800), "#101418")
    screen.paste("#1060e0", (0, 0, 400, 70))
    documents.write_text(screen, (20, 600), "Look what I found", 22, "white")
    screen.paste(image.resize((400, 266)), (0, 250))
    return screen


@pytest.mark.parametrize(
    "make",
    [
        lambda image: image.crop((150, 60, 330, 200)),
        lambda image: ImageOps.mirror(image.crop((20, 90, 200, 240))).rotate(90, expand=True),
        lambda image: image.resize((150, 100)),
        screenshot,
    ],
    ids=["crop", "turned crop", "chat copy", "screenshot"],
)
def test_the_original_is_the_best_file_of_the_photo(opened, album, make):
    asked = write(make(photo(1)), album / "asked.jpg")
    write(screenshot(photo(1)), album / "screenshot.png")
    opened.index(album)
    assert opened.copies.find_original(asked, cdebrowser.Task()).path == album / "a.jpg"


def test_a_photo_that_no_other_file_shows_has_no_original(opened, album):
    opened.index(album)
    for asked in (album / "alone.jpg", np.asarray(photo(9))):
        assert opened.copies.find_original(asked, cdebrowser.Task()) is None
