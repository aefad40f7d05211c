"""Tags as phones, photo programs and Google Takeout really write them, through the library."""

import csv
import json
import os
import sqlite3
import struct
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL.ExifTags import IFD, Base

from cdebrowser import Library, imaging
from cdebrowser.cli.main import main
from cdebrowser.library.catalog.dates import date_in_name
from cdebrowser.library.filters.language import scope_of
from cdebrowser.library.filters.suggestions import suggest
from cdebrowser.library.info import faces_asked_for, info_lines
from tests.filters.tagged import PORTO, faces, tagged
from tests.imaging.pictures import STORED, chunk, encoded, exif, jpeg_with, png_with, scene
from tests.imaging.test_tags import iptc, jpeg, listed, xmp

ON_CAMERA = "2017-08-14 22:30:10"
NOON_IN_JULY = datetime(2016, 7, 20, 12, tzinfo=UTC)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "p").mkdir()
    return tmp_path / "p"


@pytest.fixture
def info_of(fresh, folder):
    """Writes a picture and its sidecar. What is said of it must be the same before and after indexing."""

    def info_of(content, sidecar=None, name="a.jpg"):
        (path := folder / name).write_bytes(content)
        if sidecar:
            path.with_suffix(".xmp").write_bytes(sidecar)
        before = fresh.info(path)
        fresh.index(folder)
        assert fresh.info(path) == before
        return before

    return info_of


def names(library, where):
    return sorted(path.name for path in library.find(where))


def takeout(path, **fields):
    usual = {
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": f"{NOON_IN_JULY.timestamp():.0f}"},
        "geoData": {"latitude": PORTO[0], "longitude": PORTO[1]},
        "description": "Boats on the river",
        "people": [{"name": "Ada Example"}],
    }
    path.write_text(json.dumps(usual | fields))


def test_every_sample_comes_out_right(fresh, real_data):
    root = real_data / "odd-files/tags"
    fresh.index(root)
    with open(root / "expected.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            path = root / row["file"]
            if row["field"] == "find":
                assert path in fresh.find(row["value"]), row
            else:
                value = getattr(fresh.info(path), row["field"]) or ""
                assert (";".join(value) if isinstance(value, list) else str(value)) == row["value"], row


LONG = "A rather long name that Takeout has to cut somewhere"


@pytest.mark.parametrize(
    ("picture", "companion"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("Screenshot_of_something_long.jpg", "Screenshot_of_something_long.jpg.supplemental-.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
    ],
)
def test_takeouts_json_gives_date_place_caption_and_people(fresh, folder, picture, companion):
    photo = tagged(folder / picture)
    tagged(folder / "other.jpg")
    takeout(folder / companion)
    outside = fresh.info(photo)
    fresh.index(folder)
    assert fresh.find('date:2016-07-20 place:porto caption:boats person:"ada example"') == [photo]
    assert (outside.taken, outside.date_source) == (datetime(2016, 7, 20, 13), "takeout")  # summer in Porto
    assert fresh.info(photo) == outside


def test_takeout_fills_only_the_gaps_and_only_of_its_own_picture(fresh, folder):
    photo = tagged(folder / "a.jpg", ON_CAMERA, gps=(48.137, 11.575), caption="Mine")
    takeout(folder / "a.jpg.json")
    tagged(folder / "b.jpg")
    takeout(folder / "b.mp4.json")
    fresh.index(folder)
    info = fresh.info(photo)
    assert (str(info.taken), info.caption, info.people) == (ON_CAMERA, "Mine", ["Ada Example"])
    assert (names(fresh, "place:munich"), names(fresh, "-has:date")) == (["a.jpg"], ["b.jpg"])


def test_a_json_that_comes_changes_or_goes_is_noticed(fresh, folder):
    photo, companion = tagged(folder / "a.jpg"), folder / "a.jpg.json"
    fresh.index(folder)
    for caption in ("first", "and second"):
        takeout(companion, description=caption)
        fresh.index()
        assert fresh.find(f'caption:="{caption}" has:date') == [photo]
    companion.unlink()
    fresh.index()
    assert fresh.find("-has:caption -has:date -has:person -has:place") == [photo]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[1]",
        '{"shapes": []}',
        '{"geoData": {"latitude": 0.0, "longitude": 0.0}, "photoTakenTime": {"timestamp": "0"}}',
        '{"geoData": {"latitude": "north"}, "description": 3, "people": [7]}',
        '{"photoTakenTime": {"timestamp": "99999999999999"}}',
    ],
)
def test_another_or_a_broken_json_says_nothing(fresh, folder, content):
    photo = tagged(folder / "a.jpg")
    (folder / "a.json").write_text(content)
    fresh.index(folder)
    assert fresh.find("-has:caption -has:date -has:person -has:place") == [photo]


@pytest.mark.parametrize(
    ("name", "date"),
    {
        "IMG-20210314-WA0012.jpg": "2021-03-14 00:00:00",
        "VID-20210314-WA0001.mp4": "2021-03-14 00:00:00",
        "WhatsApp Image 2021-03-14 at 12.00.01 (1).jpeg": "2021-03-14 12:00:01",
        "Screenshot_20220809-174501_Maps.png": "2022-08-09 17:45:01",
        "Screenshot_2022-08-09-17-45-01-123_com.app.jpg": "2022-08-09 17:45:01",
        "Screenshot 2022-08-09 at 5.45.01\u202fPM.png": "2022-08-09 17:45:01",
        "Screen Shot 2022-08-09 at 12.05.01 AM.png": "2022-08-09 00:05:01",
        "Bildschirmfoto 2022-08-09 um 17.45.01.png": "2022-08-09 17:45:01",
        "Screenshot 2022-08-09 174501.png": "2022-08-09 17:45:01",
        "IMG_20190704_101112345_HDR.jpg": "2019-07-04 10:11:12",
        "IMG20190704101112.jpg": "2019-07-04 10:11:12",
        "signal-2021-03-14-120001.jpg": "2021-03-14 12:00:01",
        "photo_2021-03-14_12-00-01.jpg": "2021-03-14 12:00:01",
        "1987-07-04 wedding.jpg": "1987-07-04 00:00:00",
        "1999 party 2001-02-03.jpg": "2001-02-03 00:00:00",
        "IMG_2019.jpg": None,
        "IMG_20191340.jpg": None,
        "20190230_101112.jpg": None,
        "2019-0704.jpg": None,
        "20990101.jpg": None,
        "19120304.jpg": None,
        "120190704.jpg": None,
        "20150612345_9f3a.jpg": None,
        "3fa20110305c.jpg": None,
        "pexels-photo-20110305.jpeg": None,
        "20120304_10154_77_n.jpg": None,
    }.items(),
)
def test_dates_in_names(name, date):
    assert date_in_name(name) == (date and datetime.fromisoformat(date))


def test_names_in_utc_are_read_on_this_computers_clock(time_zone):
    time_zone("JST-9")
    assert date_in_name("PXL_20210314_211005123.MP.jpg") == datetime(2021, 3, 15, 6, 10, 5)
    assert date_in_name("FB_IMG_1469016000123.jpg") == datetime(2016, 7, 20, 21)


def test_a_name_dates_only_a_picture_whose_tags_do_not_and_info_says_so(fresh, folder):
    chat, shot = tagged(folder / "IMG-20210314-WA0012.jpg"), tagged(folder / "20200101_000000.jpg", ON_CAMERA)
    fresh.index(folder)
    assert (fresh.find("date:=2021-03-14"), fresh.find("date:2017")) == ([chat], [shot])
    assert info_lines(fresh.info(chat))[:2] == [
        ("Taken", "Sunday, 14 March 2021"),
        ("Date from", "The file’s name"),
    ]
    assert fresh.info(shot).date_source == "tags"
    renamed = chat.rename(folder / "cat.jpg")
    fresh.index()
    assert fresh.find("-has:date") == [renamed]


@pytest.mark.parametrize("written", ["Tue, 03 Sep 2019 14:05:06 +0200", "2019:09:03 14:05:06"])
def test_the_creation_time_of_a_png(info_of, written):
    content = png_with(scene(), chunk(b"tEXt", b"Creation Time\0" + written.encode()))
    assert str(info_of(content, name="a.png").taken) == "2019-09-03 14:05:06"


@pytest.mark.parametrize(("north", "east", "place"), [("N", "W", "Chicago"), ("S", "E", None)])
def test_a_sidecars_position_with_its_sides_in_tags_of_their_own(info_of, north, east, place):
    position = 'exif:GPSLatitude="41.8827" exif:GPSLongitude="87.6233" '
    info = info_of(jpeg(), xmp(f'{position} exif:GPSLatitudeRef="{north}" exif:GPSLongitudeRef="{east}"'))
    assert info.gps == ((41.8827, -87.6233) if place else (-41.8827, 87.6233))
    assert (info.place and info.place.split(",")[0]) == place


IN_CHICAGO = 'exif:GPSLatitude="41,53N" exif:GPSLongitude="87,37W"'


@pytest.mark.parametrize(
    ("on_camera", "attributes", "taken", "source"),
    [
        (ON_CAMERA, 'xap:CreateDate="2025-01-30T19:02:11"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'exif:DateTimeDigitized="2025-01-30T19:02:11"', ON_CAMERA, "tags"),
        (None, 'xap:CreateDate="2025-01-30T19:02:11"', "2025-01-30 19:02:11", "sidecar"),
        (ON_CAMERA, 'exif:DateTimeOriginal="2017-08-15T05:30:10Z"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'photoshop:DateCreated="2017-08-14T16:45:10.000+00:00"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'exif:DateTimeOriginal="2017-08-14T23:30:10+02:00"', "2017-08-14 23:30:10", "sidecar"),
        (ON_CAMERA, 'exif:DateTimeOriginal="1987-07-04T00:00:00Z"', "1987-07-04 00:00:00", "sidecar"),
        (ON_CAMERA, 'photoshop:DateCreated="2017-08-14"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'photoshop:DateCreated="2017"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'exif:DateTimeOriginal="2017-08-14T22:30"', ON_CAMERA, "tags"),
        (ON_CAMERA, 'photoshop:DateCreated="2017-08-13"', "2017-08-13 00:00:00", "sidecar"),
        (None, f'{IN_CHICAGO} exif:DateTimeOriginal="2017-08-15T03:30:10Z"', ON_CAMERA, "sidecar"),
    ],
)
def test_a_sidecar_changes_the_cameras_clock_only_by_a_correction(
    info_of, on_camera, attributes, taken, source
):
    info = info_of(jpeg(on_camera and {IFD.Exif: {Base.DateTimeOriginal: on_camera}}), xmp(attributes))
    assert (str(info.taken), info.date_source) == (taken, source)


WINDOWS_FACES = """<MP:RegionInfo xmlns:MP="http://ns.microsoft.com/photo/1.2/"
 xmlns:MPRI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"
 xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#"><rdf:Description><MPRI:Regions><rdf:Bag>
<rdf:li MPReg:PersonDisplayName="Ada Example" MPReg:Rectangle="0.125, 0.25, 0.25, 0.5"/>
<rdf:li><rdf:Description><MPReg:PersonDisplayName>Bo</MPReg:PersonDisplayName></rdf:Description></rdf:li>
<rdf:li MPReg:Rectangle="0.5, 0.5, 0.1, 0.1"/>
</rdf:Bag></MPRI:Regions></rdf:Description></MP:RegionInfo>"""
IN_IMAGE = 'xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
BOX = (0.125, 0.25, 0.25, 0.5)


@pytest.mark.parametrize(
    ("packet", "boxes"),
    [
        (xmp("", faces(("Ada Example", BOX), ("Bo", (2, 2, 1, 1)), ("", BOX), ("Rex", BOX, "Pet"))), [BOX]),
        (xmp("", WINDOWS_FACES), [BOX]),
        (xmp("", faces(("Ada Example", BOX)) + WINDOWS_FACES), [BOX]),
        (xmp(IN_IMAGE, listed("ext:PersonInImage", "Ada Example", "Bo")), []),
    ],
    ids=["MWG", "Windows", "both, as digiKam writes", "PersonInImage"],
)
@pytest.mark.parametrize("in_sidecar", [False, True])
def test_people_as_other_programs_named_them(fresh, info_of, packet, boxes, in_sidecar):
    info = info_of(jpeg(), packet) if in_sidecar else info_of(jpeg(packet=packet))
    assert (info.people, [face.box for face in info.faces]) == (["Ada Example", "Bo"], boxes)
    assert fresh.find('person:="ada example" person:bo text:"photos of Ada" has:person') == [info.path]
    assert fresh.find("person:rex") == fresh.find("keyword:ada") == []


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_region_lies_on_its_face_whatever_the_orientation(fresh, folder, kind, orientation):
    upright = np.zeros((64, 96, 3), np.uint8)
    upright[8:24, 12:48] = 255
    stored = STORED[orientation](upright)
    rows, columns = np.nonzero(stored[..., 0])
    height, width = stored.shape[:2]
    box = (
        columns.min() / width,
        rows.min() / height,
        (np.ptp(columns) + 1) / width,
        (np.ptp(rows) + 1) / height,
    )
    (path := folder / "a.jpg").write_bytes(encoded(stored, kind, exif=exif({Base.Orientation: orientation})))
    (folder / "a.xmp").write_bytes(xmp("", faces(("Ada", box))))
    shown = imaging.load(path)[..., 0] > 128
    [(_, (left, top, across, down))] = fresh.info(path).faces
    rows, columns = np.nonzero(shown)
    assert (left * shown.shape[1], top * shown.shape[0]) == pytest.approx((columns.min(), rows.min()), abs=1)
    size = (across * shown.shape[1], down * shown.shape[0])
    assert size == pytest.approx((np.ptp(columns) + 1, np.ptp(rows) + 1), abs=1)


def test_a_stale_orientation_in_xmp_does_not_turn_a_region(info_of):
    packet = xmp('xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"', faces(("Ada", BOX)))
    info = info_of(jpeg({Base.Orientation: 1}, packet))
    assert (info.width, info.faces) == (96, [("Ada", BOX)])


@pytest.mark.parametrize(
    ("where", "words", "framed"),
    [
        ("", "", []),
        ("person:ada", "", ["Ada Example", "Adam Muster"]),
        ('person:="Ada Example"', "", ["Ada Example"]),
        ("-person:ada date:2020", "", []),
        ("text:muster", "", ["Adam Muster"]),
        ("", "Ada at the beach", ["Ada Example"]),
    ],
)
def test_only_those_who_are_asked_for_are_framed(info_of, where, words, framed):
    info = info_of(jpeg(packet=xmp("", faces(("Ada Example", BOX), ("Adam Muster", BOX)))))
    assert [face.name for face in faces_asked_for(info, scope_of(where), words)] == framed


def test_people_and_other_names_of_places_are_offered(fresh, folder):
    tagged(folder / "a.jpg", gps=(48.137, 11.575), people=[("Rose Muster", BOX), ("Bo Muster", BOX)])
    tagged(folder / "b.jpg", gps=(28.61, 77.21))
    fresh.index(folder)

    def offered(text):
        return [(one.term.label, one.sure) for one in suggest(fresh.catalog(), text)]

    assert offered("rose muster in München") == [("Person: Rose Muster", True), ("Place: Munich", True)]
    assert offered("a red rose") == [("Person: Rose Muster", False)]
    assert offered("muster") == [("Person: Muster", False)]
    assert offered("cat in a box") == []  # "in" is also India's code


def test_the_commands_show_people(folder, tmp_path, capsys):
    photo = tagged(folder / "a.jpg", people=[("Ada Example", BOX)])
    assert main(["index", str(folder)]) == 0
    capsys.readouterr()
    assert main(["find", "person:ada", "-has:place"]) == 0
    assert capsys.readouterr().out.strip() == str(photo)
    assert main(["info", str(photo), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["people"] == ["Ada Example"]


def user_comment(data):
    return jpeg({Base.ImageDescription: "A walk", IFD.Exif: {Base.UserComment: data}})


BESIDE_A_DESCRIPTION = {
    "XMP title": jpeg(packet=xmp("", listed("dc:description", "A walk") + listed("dc:title", "Orchard"))),
    "XMP headline": jpeg(packet=xmp('photoshop:Headline="Orchard"', listed("dc:description", "A walk"))),
    "IPTC title": jpeg(block=iptc((120, b"A walk"), (5, b"Orchard"))),
    "Windows": jpeg({Base.ImageDescription: "A walk", Base.XPComment: "Orchard\0".encode("utf-16-le")}),
    "ASCII": user_comment(b"ASCII\0\0\0Orchard"),
    "big-endian": user_comment(b"UNICODE\0" + "Orchard".encode("utf-16-be")),
    "little-endian": user_comment(b"UNICODE\0" + "Orchard".encode("utf-16-le")),
    "no encoding": user_comment(bytes(8) + b"Orchard\0\0"),
    "JPEG comment": jpeg_with((0xE1, exif({Base.ImageDescription: "A walk"})), (0xFE, b"Orchard")),
    "PNG": png_with(scene(), chunk(b"tEXt", b"Description\0A walk"), chunk(b"tEXt", b"Title\0Orchard")),
}


@pytest.mark.parametrize("content", BESIDE_A_DESCRIPTION.values(), ids=BESIDE_A_DESCRIPTION)
def test_a_title_or_comment_beside_a_description_is_found(fresh, info_of, content):
    info = info_of(content)
    assert (info.caption, info.title or info.comment) == ("A walk", "Orchard")
    assert fresh.find('text:"orchard walk" caption:=orchard caption:="a walk"') == [info.path]


def test_a_sidecars_title_leaves_the_description(info_of):
    info = info_of(jpeg({Base.ImageDescription: "A walk"}), xmp("", listed("dc:title", "Orchard")))
    assert (info.title, info.caption) == ("Orchard", "A walk")


@pytest.mark.parametrize(
    "content",
    [
        *(
            jpeg({Base.ImageDescription: stock})
            for stock in ("cof", "oznor", "sdr,mon", "SAMSUNG", "DCF 1.0")
        ),
        jpeg({Base.Make: "Acme", Base.Model: "Snap 3", Base.ImageDescription: "SNAP 3"}),
        jpeg(packet=xmp("", listed("dc:description", "cof") + listed("dc:title", "SAMSUNG CSC"))),
        jpeg({IFD.Exif: {Base.UserComment: bytes(8) + b"\x12\xf8\x03data"}}),
        jpeg({IFD.Exif: {Base.UserComment: b"ASCII\0\0\0filter: 0; touch: 1; module: photo;"}}),
        jpeg_with((0xFE, b"CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 90\n")),
    ],
    ids=range(10),
)
def test_what_cameras_write_by_themselves_is_no_caption(fresh, info_of, content):
    info = info_of(content)
    assert (info.caption, info.title, info.comment, fresh.find("has:caption")) == (None, None, None, [])


@pytest.mark.parametrize(
    ("comment", "keywords"), [("Type=N, Mode=P, DE=None", "v01.09.1755;1.3.0;v1.0.0"), ("0.9.142", "N")]
)
def test_a_drones_notes_are_neither_caption_nor_keywords(info_of, comment, keywords):
    notes = {Base.XPComment: comment.encode("utf-16-le"), Base.XPKeywords: keywords.encode("utf-16-le")}
    info = info_of(jpeg(notes, xmp("", listed("dc:subject", "Coast"))))
    assert (info.caption, info.comment, info.keywords) == (None, None, ["Coast"])


HIERARCHIES = 'xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:dk="http://www.digikam.org/ns/1.0/"'
DARKTABLE = listed("dc:subject", "darktable", "format", "jpg")


@pytest.mark.parametrize(
    ("body", "keywords"),
    [
        (listed("dc:subject", "Heron") + listed("lr:hierarchicalSubject", "Animals|Birds|Heron"), None),
        (listed("dk:TagsList", "Animals/Birds/Heron", "_Digikam_Internal_Tags_/Color Label None"), None),
        (listed("dc:subject", "Animals|Birds|Heron"), None),
        (DARKTABLE + listed("lr:hierarchicalSubject", "darktable|format|jpg"), ["own"]),
        (DARKTABLE + listed("lr:hierarchicalSubject", "darktable|format|jpg", "jpg"), ["jpg"]),
    ],
)
def test_every_level_of_a_keyword_counts_but_not_a_programs_own(info_of, body, keywords):
    info = info_of(jpeg(block=iptc((25, b"own"))), xmp(HIERARCHIES, body))
    assert sorted(info.keywords) == (keywords or ["Animals", "Birds", "Heron"])


def test_a_hierarchy_in_iptc_gives_its_levels_too(info_of):
    block = iptc((25, b"Animals|Birds"), (25, b"darktable|format|jpg"))
    assert info_of(jpeg(block=block)).keywords == ["Animals", "Birds"]


def test_what_iptc_could_not_spell_is_left_out(info_of):
    long = "long " * 15 + "end"
    block = iptc((25, b"?\xf3d?"), (25, b"??"), (25, long[:64].encode()), (25, b"why?"), (25, "犬".encode()))
    info = info_of(jpeg(packet=xmp("", listed("dc:subject", "Łódź", "東京", long)), block=block))
    assert info.keywords == ["Łódź", "東京", long, "why?", "犬"]


@pytest.mark.parametrize(("percent", "stars"), [(1, 1), (25, 2), (50, 3), (75, 4), (99, 5), (0, 0)])
def test_a_rating_in_percent_is_stars(info_of, percent, stars):
    in_xmp = xmp(f'xmlns:ms="http://ns.microsoft.com/photo/1.0/" ms:Rating="{percent}"')
    assert info_of(jpeg({Base.RatingPercent: percent})).rating == stars
    assert info_of(jpeg(packet=in_xmp), name="b.jpg").rating == stars


@pytest.mark.parametrize(("seconds", "text"), [(1 / 250, "1/250 s"), (1 / 3, "0.33 s"), (120, "120 s")])
def test_an_exposure_is_written_briefly(info_of, seconds, text):
    assert info_of(jpeg({IFD.Exif: {Base.ExposureTime: seconds}})).exposure == text


def canon(moved, *, gap=0, footer=False, told=None):
    """A maker note whose offsets are those of a place `moved` bytes earlier."""
    settings, lens = struct.pack(">32H", 64, *[55] * 31), b"EF50mm f/1.8 II".ljust(64, b"\0")

    def note(start):
        values = start + 30 + gap
        entries = struct.pack(">HHHIIHHIII", 2, 1, 3, 32, values, 0x95, 2, 64, values + 64, 0)
        return entries + bytes(gap) + settings + lens + (b"MM\0*" + start.to_bytes(4) if footer else b"")

    def block(start):
        photo = {Base.MakerNote: note(start)} | ({0xEA1D: told} if told else {})
        return exif({Base.Make: "Canon", Base.Artist: "x" * 200, IFD.Exif: photo})

    return jpeg(block(block(0).index(note(0)) - len(b"Exif\0\0") - moved))


@pytest.mark.parametrize(
    ("content", "lens"),
    [
        (canon(0, gap=12), "EF50mm f/1.8 II"),
        (canon(24, gap=12, footer=True), "EF50mm f/1.8 II"),
        (canon(24, gap=12, told=24), "EF50mm f/1.8 II"),
        (canon(-6), "EF50mm f/1.8 II"),
        (canon(-6, gap=12), None),
        (canon(6, gap=12), None),
    ],
    ids=range(6),
)
def test_a_moved_maker_note_gives_the_lens_or_none(info_of, content, lens):
    assert info_of(content).lens == lens


@pytest.mark.parametrize(
    ("content", "place", "where"),
    [
        (jpeg(block=iptc((90, b"Bergen"), (101, b"Norway"))), "Bergen, Norway", "place:bergen place:norge"),
        (jpeg(block=iptc((90, b"Bergen"), (100, b"NOR"))), "Bergen, Norway", "place:norway"),
        (jpeg(packet=xmp('photoshop:City="Munich"')), "Munich", "place:münchen"),
        (
            jpeg(packet=xmp('photoshop:City="Köln" photoshop:State="NRW" photoshop:Country="Deutschland"')),
            "Köln, NRW, Germany",
            "place:cologne place:germany place:deutschland",
        ),
        (jpeg(packet=xmp('photoshop:City="Wien"')), "Wien", "place:vienna place:wien"),
        (jpeg(packet=xmp('photoshop:Country="Narnia"')), "Narnia", "place:narnia"),
    ],
    ids=range(6),
)
def test_a_written_place_stands_in_for_a_position(fresh, info_of, content, place, where):
    info = info_of(content)
    assert (info.place, info.gps, fresh.find(f"has:place {where}")) == (place, None, [info.path])


def test_places_are_found_by_their_city_and_in_other_languages(fresh, folder):
    positions = {
        "hatert": (51.808, 5.83),
        "munich": (48.137, 11.575),
        "vienna": (48.208, 16.372),
        "virginia": (38.901, -77.265),  # its town is called Vienna too
        "sevilla": (37.386, -5.993),
        "geyser": (44.4605, -110.828),
        "sea": (40, -40),
        "lausanne": (46.52, 6.633),
        "kyiv": (50.45, 30.524),
    }
    for name, gps in positions.items():
        tagged(folder / f"{name}.jpg", gps=gps)
    fresh.index(folder)
    for where, expected in {
        "place:hatert place:nijmegen place:nederland": "hatert",
        "place:münchen place:MUENCHEN place:ミュンヘン": "munich",
        'place:wien place:"Wien, Österreich"': "vienna",
        "place:seville place:españa": "sevilla",
        "place:usa": "geyser virginia",
        "place:us": "geyser virginia",
        "place:uk": "",
        "place:laus": "lausanne",
        "place:montana": "",
        "-has:place": "",
    }.items():
        assert " ".join(names(fresh, where)).replace(".jpg", "") == expected, where


def test_an_earlier_library_fills_in_from_headers_and_keeps_what_is_unplugged(tmp_path, folder, monkeypatch):
    named = tagged(folder / "named.jpg", people=[("Bo", BOX)])
    takeout(folder / "named.jpg.json")
    away = tagged(tmp_path / "drive/away.jpg", ON_CAMERA, gps=PORTO, people=[("Cy", BOX)])
    chat = tagged(away.with_name("IMG-20210314-WA0012.jpg"))
    with Library(tmp_path / "cache") as library:
        library.index(folder)
        library.index(away.parent)
    with closing(sqlite3.connect(tmp_path / "cache/cache.sqlite3", isolation_level=None)) as cache:
        cache.execute(
            "UPDATE tags SET version = 1, people = NULL, faces = NULL, place = rtrim(place, char(10))"
        )
        cache.execute("DELETE FROM sidecars")
    os.rename(away.parent, tmp_path / "unplugged")
    monkeypatch.setattr(imaging.loader, "_decode", lambda *_: pytest.fail("a picture was decoded"))
    with Library(tmp_path / "cache") as library:
        assert library.info(named).people == ["Bo"]
        assert library.find("person:bo date:2016 -person:ada") == [named]
        assert (library.find("place:porto date:2017"), library.find("date:2021")) == ([away], [chat])
        assert library.info(away).place == "Porto, Portugal"
        os.rename(tmp_path / "unplugged", away.parent)
        library.index()
        assert library.find("person:cy") == [away]
