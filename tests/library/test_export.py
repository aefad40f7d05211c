import base64
import csv
import io
import itertools
import json
import os
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from cdebrowser import Error, Task
from cdebrowser.library import export
from cdebrowser.library.export import contact_sheet
from cdebrowser.library.info import info_lines
from cdebrowser.library.search.searcher import Hit
from tests.filters.tagged import faces, tagged, xmp
from tests.imaging.test_tags import jpeg, listed
from tests.imaging.test_tags import xmp as packet
from tests.library.support import posix_only, run_python
from tests.pictures import save, scene
from tests.videos import LIVE, save_video, shots

NAMES = ["=1+1.jpg", "<h1>x.jpg", 'a "b", c.jpg', "two\nlines.jpg", "caf\udce9.jpg", "100%_é.jpg"]
HITS = [Hit(Path("private", name), 0.5, 1) for name in NAMES]


def test_csv_keeps_names_as_text():
    content = export.as_csv(HITS)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["name"] for row in rows] == ["'=1+1.jpg", *NAMES[1:4], "caf\\udce9.jpg", NAMES[5]]
    assert (rows[1]["rank"], rows[1]["score"]) == ("2", "0.500000")


def test_json_gives_the_exact_paths_back():
    assert [Path(one["path"]) for one in json.loads(export.as_json(HITS))] == [hit.path for hit in HITS]


def test_boxes_are_exported():
    hits = [replace(HITS[1], box=(0.1, 0.2, 0.3, 0.4))]
    assert json.loads(export.as_json(hits))[0]["box"] == [0.1, 0.2, 0.3, 0.4]
    assert export.as_csv(hits).rstrip().endswith(b"0.1000,0.2000,0.3000,0.4000")


def test_html_holds_its_thumbnails_shows_names_as_text_and_hides_folders(library, photos):
    library.index(photos)
    picture = library.search(scene(0))[0].picture
    page = export.as_web_page(
        [replace(hit, picture=picture) for hit in HITS], "<script>", library.thumbnails([picture])
    ).decode()
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert [tag for tag, _ in tags if tag in ("h1", "script")] == ["h1"]
    assert [image["alt"] for image in images[:3]] == NAMES[:3]
    assert Image.open(io.BytesIO(base64.b64decode(images[0]["src"].split(",")[1]))).size == (96, 64)
    assert "private" not in page


def test_copies_overwrite_nothing_and_keep_their_times(photos):
    source, taken = photos / "000.png", photos / "trip/000.png"
    taken.write_bytes(b"mine")
    os.utime(source, (1e9, 1e9))
    failures = export.copy_files([source, photos / "gone.png", source], photos / "trip", Task())
    assert [failure.path.name for failure in failures] == ["gone.png"]
    assert taken.read_bytes() == b"mine"
    for copy in (photos / "trip/000 (2).png", photos / "trip/000 (3).png"):
        assert (copy.read_bytes(), copy.stat().st_mtime) == (source.read_bytes(), 1e9)


def test_copies_take_sidecars_and_a_live_photos_clip_along_under_one_number(library, tmp_path):
    out, photo = tmp_path / "out", tagged(tmp_path / "p/a.jpg")
    (tmp_path / "p/a.jpg.xmp").write_bytes(xmp(rating=4))
    (tmp_path / "p/a.jpg.supplemental-metadata.json").write_text('{"geoData": {}, "description": "Boats"}')
    for name in ("a.MOV", "a.AAE", "a.psd", "ab.xmp"):
        (tmp_path / "p" / name).write_text(name)
    out.mkdir()
    assert export.copy_files([photo, photo.with_name("a.MOV")], out, Task()) == []
    first = {"a.jpg", "a.jpg.xmp", "a.jpg.supplemental-metadata.json", "a.MOV", "a.AAE"}
    assert set(os.listdir(out)) == first
    (out / "a (2).MOV").write_text("another clip")
    export.copy_files([photo], out, Task())
    again = {name.replace("a.", "a (3).", 1) for name in first}
    assert set(os.listdir(out)) == {*first, "a (2).MOV", *again}
    for name in ("a.jpg", "a (3).jpg"):
        assert (library.info(out / name).rating, library.info(out / name).caption) == (4, "Boats")


def test_a_video_that_only_shares_a_photos_name_is_copied_only_if_it_is_selected(tmp_path):
    photos = [tagged(tmp_path / f"p/{stem}.jpg") for stem in ("live", "poster", "both")]
    save_video(shots([1]), tmp_path / "p/live.mov", tags=LIVE)
    save_video(shots([2]), tmp_path / "p/poster.mp4")
    selected = save_video(shots([3]), tmp_path / "p/both.mov")
    (out := tmp_path / "out").mkdir()
    assert export.copy_files([selected, *photos], out, Task()) == []
    assert sorted(os.listdir(out)) == ["both.jpg", "both.mov", "live.jpg", "live.mov", "poster.jpg"]


def test_a_numbered_copy_keeps_a_json_that_takeout_had_numbered(library, tmp_path):
    photo = tagged(tmp_path / "p/a(1).jpg")
    (tmp_path / "p/a.jpg(1).json").write_text('{"geoData": {}, "description": "Boats"}')
    export.copy_files([photo, photo], tmp_path, Task())
    assert [library.info(tmp_path / name).caption for name in ("a(1).jpg", "a(1) (2).jpg")] == ["Boats"] * 2


def test_a_copy_shares_a_sidecar_only_with_its_own_pair(tmp_path):
    pair, other = (
        [tagged(tmp_path / f"p/a.{ending}") for ending in ("jpg", "png")],
        tagged(tmp_path / "a.webp"),
    )
    (tmp_path / "p/a.xmp").write_bytes(xmp(rating=4))
    (out := tmp_path / "out").mkdir()
    (tmp_path / "p/a.jpg.xmp").write_bytes(xmp(rating=2))
    export.copy_files([*pair, other], out, Task())
    assert sorted(os.listdir(out)) == ["a (2).webp", "a.jpg", "a.jpg.xmp", "a.png", "a.xmp"]


def test_resized_files_carry_the_tags_that_info_shows(library, tmp_path):
    details = {
        Base.DateTimeOriginal: "2021:03:03 09:00:00",
        Base.LensModel: "50mm",
        Base.ISOSpeedRatings: 400,
    }
    details |= {Base.ExposureTime: 1 / 250, Base.FNumber: 2.8, Base.FocalLength: 50.0}
    details |= {Base.UserComment: b"ASCII\0\0\0From a slide"}
    (photo := tmp_path / "a.jpg").write_bytes(jpeg({Base.Model: "Kamera Ü".encode(), IFD.Exif: details}))
    written = listed("dc:subject", "Łódź", "a &amp; &lt;b&gt;") + faces(("Ada", (0.1, 0.1, 0.2, 0.2)))
    written += listed("dc:title", "Wedding") + listed("dc:description", "Two\nlines")
    (tmp_path / "a.xmp").write_bytes(
        packet('xap:Rating="5" exif:DateTimeOriginal="1987-07-04T12:00"', written)
    )
    (out := tmp_path / "out").mkdir()
    assert export.resize_files([photo], out, 64, Task()) == []
    before, after = (dict(info_lines(library.info(path))) for path in (photo, out / "a.jpg"))
    assert {title for title in before if before[title] != after.get(title)} == {"Date from", "Size", "Type"}
    assert len(before) == 13


def test_tags_that_no_jpeg_has_room_for_do_not_stop_a_resize(library, tmp_path):
    photo = tagged(tmp_path / "a.png")
    (tmp_path / "a.xmp").write_bytes(xmp(3, [f"{number:0100}" for number in range(1000)]))
    (out := tmp_path / "out").mkdir()
    assert export.resize_files([photo], out, 64, Task()) == []
    assert library.info(out / "a.jpg").rating == 3


@posix_only
def test_a_full_disk_leaves_no_half_files(photos, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "old.csv").write_bytes(b"old")
    code = """if True:
        import pathlib, resource, sys, cdebrowser
        from cdebrowser.library import export
        from cdebrowser.library.disk import atomic
        photo, folder = map(pathlib.Path, sys.argv[1:])
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(export.copy_files([photo], folder, cdebrowser.Task())[0].reason)
        try:
            atomic.write_file(folder / "old.csv", bytes(1000))
        except cdebrowser.Error as error:
            print(error)"""
    assert run_python(code, photos / "000.png", folder).count("too large") == 2
    assert [file.read_bytes() for file in folder.iterdir()] == [b"old"]


def test_resized_files_are_upright_and_tell_the_date_but_not_the_place(tmp_path):
    tags = Image.Exif()
    tags[Base.Orientation] = 6
    tags[IFD.Exif] = {Base.DateTimeOriginal: "2019:06:01 12:00:00"}
    tags[IFD.GPSInfo] = {1: "N", 2: (38.0, 42.0, 0.0), 3: "W", 4: (9.0, 8.0, 0.0)}
    xmp = packet('photoshop:City="Lisbon" exif:GPSLatitude="38,42N" exif:GPSLongitude="9,8W"')
    source = save(scene(1, (600, 400)), tmp_path / "a.jpg", exif=tags, xmp=xmp)
    small, before = save(scene(2), tmp_path / "b.png"), source.read_bytes()
    (tmp_path / "text.jpg").write_text("no picture")
    failures = export.resize_files([source, tmp_path / "text.jpg", small], tmp_path, 300, Task())
    assert [failure.path.name for failure in failures] == ["text.jpg"]
    assert source.read_bytes() == before
    with Image.open(tmp_path / "a (2).jpg") as resized, Image.open(tmp_path / "b.jpg") as unscaled:
        assert (resized.size, unscaled.size) == ((200, 300), (96, 64))
        assert list(resized.getexif()) == [IFD.Exif]
        assert resized.getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal] == "2019:06:01 12:00:00"
    assert b"Lisbon" not in (tmp_path / "a (2).jpg").read_bytes()


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_contact_sheet_shows_each_picture_whole_and_in_order(tmp_path, count):
    shapes = [(60, 40), (40, 60), (120, 30), (50, 50)] * 2
    paths = [
        save(np.full((height, width, 3), (30 * n, 0, 200), np.uint8), tmp_path / f"{n}.png")
        for n, (width, height) in enumerate(shapes[:count])
    ]
    content, failures = contact_sheet([*paths, tmp_path / "gone.png"], Task())
    assert [(one.path.name, one.reason) for one in failures] == [
        ("gone.png", "it is not there now; its drive may be unplugged")
    ]
    sheet, corners = np.asarray(Image.open(io.BytesIO(content)))[::4, ::4].astype(int), []
    for n, (width, height) in enumerate(shapes[:count]):
        shown = np.abs(sheet - (30 * n, 0, 200)).max(axis=2) < 4
        rows, columns = (np.flatnonzero(shown.sum(axis=axis) > 20) for axis in (1, 0))
        assert len(columns) / len(rows) == pytest.approx(width / height, rel=0.05)
        corners.append((rows[0], columns[0]))
    for (top, left), (next_top, next_left) in itertools.pairwise(corners):
        assert next_top > top + 20 or (abs(next_top - top) < 5 and next_left > left)


def test_a_contact_sheet_can_be_a_pdf_and_needs_a_picture(photos):
    assert contact_sheet([photos / "000.png"], Task(), pdf=True)[0].startswith(b"%PDF")
    with pytest.raises(Error, match="None of the pictures"):
        contact_sheet([photos / "gone.png"], Task())
