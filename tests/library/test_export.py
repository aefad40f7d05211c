import base64
import csv
import io
import json
import os
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image

from cdebrowser import Error, Task
from cdebrowser.library import export
from cdebrowser.library.search.searcher import Hit
from tests.library.support import posix_only, run_python
from tests.pictures import scene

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
    page = export.as_html([replace(hit, picture=picture) for hit in HITS], "<script>", library.cache).decode()
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert [tag for tag, _ in tags if tag in ("h1", "script")] == ["h1"]
    assert [image["alt"] for image in images[:3]] == NAMES[:3]
    assert Image.open(io.BytesIO(base64.b64decode(images[0]["src"].split(",")[1]))).size == (96, 64)
    assert "private" not in page


def test_a_file_is_replaced_whole(tmp_path):
    for content in (b"old", b"new"):
        export.write_file(tmp_path / "out.csv", content)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]
    with pytest.raises(Error, match="Choose another place"):
        export.write_file(tmp_path / "missing/out.csv", b"")


def test_copies_overwrite_nothing_and_keep_their_times(photos):
    source, taken = photos / "000.png", photos / "trip/000.png"
    taken.write_bytes(b"mine")
    os.utime(source, (1e9, 1e9))
    failures = export.copy_files([source, photos / "gone.png", source], photos / "trip", Task())
    assert [failure.path.name for failure in failures] == ["gone.png"]
    assert taken.read_bytes() == b"mine"
    for copy in (photos / "trip/000 (2).png", photos / "trip/000 (3).png"):
        assert (copy.read_bytes(), copy.stat().st_mtime) == (source.read_bytes(), 1e9)


@posix_only
def test_a_full_disk_leaves_no_half_files(photos, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "old.csv").write_bytes(b"old")
    code = """if True:
        import pathlib, resource, sys, cdebrowser
        from cdebrowser.library import export
        photo, folder = map(pathlib.Path, sys.argv[1:])
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(export.copy_files([photo], folder, cdebrowser.Task())[0].reason)
        try:
            export.write_file(folder / "old.csv", bytes(1000))
        except cdebrowser.Error as error:
            print(error)"""
    assert run_python(code, photos / "000.png", folder).count("too large") == 2
    assert [file.read_bytes() for file in folder.iterdir()] == [b"old"]
