"""Find the original names a file only when the asked picture was proved to come from it."""

import json

import cv2
import numpy as np
import pytest

import cdebrowser
from cdebrowser import imaging
from cdebrowser.cli.main import main
from cdebrowser.engine.queries.proving import lay_over
from tests.overlays import screen
from tests.pictures import landscape, save
from tests.videos import RATE, save_video

SIZE = (600, 450)
PHOTO = landscape(1, SIZE)
CROP = np.s_[120:345, 200:500]


def sister_of(pixels):
    """The next shot: the hand has moved by a hair, and the exposure by a little."""
    move = cv2.getRotationMatrix2D((300, 225), 0.4, 1)
    return cv2.convertScaleAbs(cv2.warpAffine(pixels, move, SIZE, borderMode=cv2.BORDER_REFLECT), alpha=1.02)


def haze(seed):
    return (cv2.GaussianBlur(landscape(seed, SIZE), (0, 0), 14) * 0.2 + 150).astype(np.uint8)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos").resolve()
    held = {
        "photo": PHOTO,
        "sister": sister_of(PHOTO),
        "lone sister": sister_of(landscape(2, SIZE)),
        "screen": screen(landscape(3), 0),
        "plain": np.full((300, 400, 3), (110, 150, 220), np.uint8),
        **{f"haze {seed}": haze(seed) for seed in (4, 5, 6)},
    }
    for name, pixels in held.items():
        save(pixels, folder / "held" / f"{name}.jpg", quality=92)
    return folder


@pytest.fixture(scope="module")
def indexed(photos):
    with cdebrowser.Library(photos / "cache") as library:
        library.index(photos / "held")
        yield library


@pytest.mark.parametrize(
    ("pixels", "name"),
    [
        (PHOTO[CROP], "photo"),
        (sister_of(PHOTO)[CROP], "sister"),
        (screen(PHOTO, 1), "photo"),
        (np.rot90(PHOTO[CROP])[::-1], "photo"),
        (cv2.warpAffine(PHOTO, cv2.getRotationMatrix2D((300, 225), 5, 1), SIZE)[CROP], "photo"),
        ((255 * (PHOTO[CROP] / 255) ** 0.8).astype(np.uint8), "photo"),
        (haze(5)[CROP], "haze 5"),
    ],
    ids=["crop", "sister's crop", "screenshot", "mirrored", "straightened", "brightened", "smooth"],
)
def test_it_names_the_very_photo(indexed, tmp_path, pixels, name):
    assert indexed.find_original(save(pixels, tmp_path / "asked.jpg", quality=75)).stem == name


@pytest.mark.parametrize(
    "pixels",
    [landscape(2, SIZE)[CROP], screen(landscape(7), 0), haze(8)[CROP], np.full((80, 90, 3), (110, 150, 220))],
    ids=["only its sister is there", "only its app", "other haze", "nothing but blue"],
)
def test_it_finds_none_rather_than_a_wrong_one(indexed, pixels):
    assert indexed.find_original(pixels.astype(np.uint8)) is None


@pytest.mark.parametrize("speck", [0, 8])
def test_a_blank_part_proves_nothing_also_with_a_speck_in_it(speck):
    part = np.full((120, 160, 3), 160, np.uint8)
    part[:speck, :speck] = 0
    specked = np.full_like(PHOTO, 170)
    specked[-40:, -40:] = 0
    for picture in (haze(4), specked, np.full_like(PHOTO, 160)):
        assert not lay_over(part, picture, np.eye(3)).is_proof


def test_a_file_that_cannot_be_read_is_not_proved(tmp_path):
    save(PHOTO, tmp_path / "drive/photo.png")
    with cdebrowser.Library() as library:
        library.index(tmp_path / "drive")
        (tmp_path / "drive").rename(tmp_path / "unplugged")
        assert library.find_original(PHOTO[CROP]) is None


def test_a_screenshot_of_a_video_names_it_with_the_time_of_the_frame(tmp_path):
    wide = landscape(10, (640, 240))
    frames = [wide[:, 8 * step : 8 * step + 320] for step in range(4 * RATE)]
    film = save_video(frames, tmp_path / "held/pan.mp4")
    save(landscape(11), tmp_path / "held/other.jpg")
    with cdebrowser.Library() as library:
        library.index(tmp_path / "held")
        assert not any(abs(time - 1.7) < 0.05 for time in library.moments(film).values())
        shown = cdebrowser.load(imaging.FrameAt(film, 1.7), None)
        for asked in (shown, screen(shown, 0)):
            found = library.original_of(asked, cdebrowser.Task())
            assert (found.path, found.time) == (film, pytest.approx(1.7, abs=1.1 / RATE))


def test_the_command_prints_the_path_or_says_that_it_found_none(indexed, photos, tmp_path, capsys):
    crop, other = save(PHOTO[CROP], tmp_path / "crop.png"), save(landscape(9), tmp_path / "other.png")
    cache = ["--cache-dir", str(photos / "cache")]
    assert main(["original", str(crop), *cache]) == 0
    assert capsys.readouterr().out == f"{photos / 'held/photo.jpg'}\n"
    main(["original", str(other), "--json", *cache])
    assert json.loads(capsys.readouterr().out) == {"path": None, "time": None}
    main(["original", str(other), *cache])
    assert "No original was found" in capsys.readouterr().err
