import io
import struct
import zlib
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from cdebrowser.imaging import Metadata, decode, read, read_metadata, read_sidecar, sidecar_names
from cdebrowser.imaging.attempts import PictureFile
from cdebrowser.imaging.tags import values
from cdebrowser.library.info import info_on_disk
from tests.imaging.pictures import box, chunk, encoded, exif, jpeg_with, png_with, scene

WHEN, TAKEN, EDITED = "2005:06:07 08:09:10", "2005-06-07 08:09:10", "2021:04:01 08:22:44"
MAIN = {
    Base.Make: "NIKON CORPORATION",
    Base.Model: "NIKON D70",
    Base.Software: "Ver.2",
    Base.DateTime: EDITED,
}
PHOTO = {
    Base.DateTimeOriginal: WHEN,
    Base.SubsecTimeOriginal: "05",
    Base.LensModel: "50mm f/1.8",
    Base.ExposureTime: IFDRational(1, 250),
    Base.FNumber: IFDRational(28, 10),
    Base.ISOSpeedRatings: 400,
    Base.FocalLength: IFDRational(50),
}
WHERE = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (22.0, 30.0, 0.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (43.0, 7.0, 30.0),
}
EXIF = exif({**MAIN, IFD.Exif: PHOTO, IFD.GPSInfo: WHERE})
FROM_CAMERA = Metadata(
    None, TAKEN, 0.05, "NIKON D70", "50mm f/1.8", 0.004, 2.8, 400, 50, gps=(-22.5, -43.125), software="Ver.2"
)


def xmp(attributes="", body=""):
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
 xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def listed(name, *items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


KEYWORDS = listed("dc:subject", "jardín", "&lt;b&gt;")
CAPTION = """<dc:description><rdf:Alt><rdf:li xml:lang="de">Bus</rdf:li>
<rdf:li xml:lang="x-default">A red bus</rdf:li></rdf:Alt></dc:description>"""
XMP = xmp('xap:Rating="4"', KEYWORDS + CAPTION)
WRITTEN = {"rating": 4, "keywords": ("jardín", "<b>"), "caption": "A red bus"}


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(data)) + data for number, data in datasets)


def in_resources(block):
    return 0xED, b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0" + len(block).to_bytes(4) + block


def jpeg(tags=None, packet=None, block=None):
    segments = [(0xE1, tags if isinstance(tags, bytes) else exif(tags))] if tags else []
    segments += [(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet)] if packet else []
    return jpeg_with(*segments, *([in_resources(block)] if block else []))


def tags_of(content):
    return decode(io.BytesIO(content), "a").metadata


def headers_of(content, name="a"):
    file = PictureFile(io.BytesIO(content), name)
    return file.attempt(file.metadata)


def hexadecimal(name, data):
    return chunk(
        b"zTXt",
        f"Raw profile type {name}\0\0".encode()
        + zlib.compress(f"\n{name}\n{len(data):8}\n{data.hex()}\n".encode()),
    )


FILES = {
    "jpeg": lambda: jpeg(EXIF, XMP),
    "png": lambda: png_with(
        scene(), chunk(b"eXIf", EXIF[6:]), chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP)
    ),
    "png by ImageMagick": lambda: png_with(
        scene(), hexadecimal("exif", EXIF), hexadecimal("xmp", XMP), last=True
    ),
    "webp": lambda: encoded(scene(), "WEBP", exif=EXIF, xmp=XMP),
    "avif": lambda: encoded(scene(), "AVIF", exif=EXIF, xmp=XMP),
    "heic": lambda: encoded(scene(), "HEIF", exif=EXIF, xmp=XMP),
    "tiff": lambda: encoded(
        scene(), "TIFF", exif=exif({**MAIN, IFD.Exif: PHOTO, IFD.GPSInfo: WHERE, 700: XMP})
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_decoding_and_headers_give_every_tag(tmp_path, kind):
    (tmp_path / "a").write_bytes(content := FILES[kind]())
    expected = replace(FROM_CAMERA, format=kind.split()[0], **WRITTEN)
    assert tags_of(content) == read_metadata(tmp_path / "a") == expected


@pytest.mark.parametrize("packed", [False, True])
def test_jpeg_xl_tags(packed):
    pytest.importorskip("pillow_jxl")
    content = encoded(scene(), "JXL", exif=EXIF, xmp=XMP, compress_metadata=packed, effort=1)
    assert tags_of(content) == replace(FROM_CAMERA, format="jxl", **WRITTEN)


CR3_TAGS = (box(name, exif(tags)[6:]) for name, tags in ((b"CMT1", MAIN), (b"CMT2", PHOTO), (b"CMT4", WHERE)))
RAW_HEADERS = {
    "a.nef": EXIF[6:],
    "a.orf": b"MMOR" + EXIF[10:],
    "a.raf": b"FUJIFILMCCD-RAW ".ljust(84) + struct.pack(">II", 92, len(jpeg(EXIF))) + jpeg(EXIF),
    "a.mrw": b"\0MRM\0\0\0\0\0PRD\0\0\0\4....\0TTW" + len(EXIF[6:]).to_bytes(4) + EXIF[6:],
    "a.cr3": box(b"ftyp", b"crx \0\0\0\1")
    + box(b"moov", box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"), *CR3_TAGS)),
}


@pytest.mark.parametrize("name", RAW_HEADERS)
def test_raw_tags(name):
    assert headers_of(RAW_HEADERS[name], name) == replace(FROM_CAMERA, format="raw")


class Counted(io.BytesIO):
    taken = 0

    def read(self, size=-1):
        content = super().read(size)
        self.taken += len(content)
        return content


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_headers_are_read_without_the_pixels(kind):
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    stream = Counted(encoded(noise, kind, exif=EXIF))
    assert PictureFile(stream, "a").metadata().taken == TAKEN
    assert stream.taken < 2000 < len(stream.getvalue()) / 10


ZEROS = "0000:00:00 00:00:00"
DATES = {
    "digitized": jpeg({Base.DateTime: EDITED, IFD.Exif: {Base.DateTimeDigitized: WHEN}}),
    "zeros": jpeg({IFD.Exif: {Base.DateTimeOriginal: ZEROS, Base.DateTimeDigitized: WHEN}}),
    "first directory": jpeg({Base.DateTime: EDITED, Base.DateTimeOriginal: WHEN}),
    "XMP with a zone": jpeg(MAIN, xmp('exif:DateTimeOriginal="2005-06-07T08:09:10-07:00"')),
    "XMP created": jpeg(MAIN, xmp('xap:ModifyDate="2021-01-01" xap:CreateDate="2005-06-07T08:09:10Z"')),
    "a scan": jpeg(
        {IFD.Exif: {Base.DateTimeDigitized: EDITED}}, xmp('photoshop:DateCreated="2005-06-07T08:09:10"')
    ),
    "IPTC": jpeg(MAIN, block=iptc((55, b"20050607"), (60, b"080910+0100"))),
}


@pytest.mark.parametrize("content", DATES.values(), ids=DATES)
def test_the_capture_date_wherever_it_is(content):
    assert tags_of(content).taken == TAKEN


def test_an_edit_date_or_an_ingredients_date_is_no_capture_date():
    nested = '<photoshop:Parts><rdf:Description xap:CreateDate="1999-01-01"/></photoshop:Parts>'
    assert tags_of(jpeg(MAIN, xmp('xap:ModifyDate="2021-01-01"', nested))).taken is None


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("1962", ("1962-01-01 00:00:00", None, False, 1)),
        ("1962-07", ("1962-07-01 00:00:00", None, False, 2)),
        ("2005-06-07T08:09+02:00", ("2005-06-07 08:09:00", None, False, 5)),
        ("2005-06-07T08:09:10.25", (TAKEN, 0.25, False, 6)),
        ("2005-06-07T08:09:10Z", (TAKEN, None, True, 6)),
        ("2005:06:07 24:09:10", ("2005-06-07 00:09:10", None, False, 6)),
        ("2005:06:07   :  :  ", ("2005-06-07 00:00:00", None, False, 3)),
        ("2005:13:45 08:09:10", None),
        ("    :  :     :  :  ", None),
        ("1234567890123", None),
    ],
)
def test_forms_of_dates(written, time):
    assert values.clock_time(written) == time


@pytest.mark.parametrize(
    ("make", "model", "name"),
    [
        ("Canon", "Canon EOS 5D", "Canon EOS 5D"),
        ("OLYMPUS IMAGING CORP.", "E-M5", "OLYMPUS E-M5"),
        ("EASTMAN KODAK COMPANY", "KODAK DX7590", "KODAK DX7590"),
        ("Apple", "iPhone 13", "Apple iPhone 13"),
        (None, "Scanner", "Scanner"),
    ],
)
def test_the_make_is_said_once(make, model, name):
    assert values.camera(make, model) == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_text(encoding):
    block = iptc((25, "café".encode(encoding)), (25, b"bus"), (120, "Zürich\r\nby night".encode(encoding)))
    for content in (jpeg(block=block), encoded(scene(), "TIFF", tiffinfo={33723: block})):
        found = tags_of(content)
        assert (found.keywords, found.caption) == (("café", "bus"), "Zürich\nby night")


def test_what_windows_explorer_writes():
    found = tags_of(
        jpeg(
            {
                Base.Rating: 3,
                Base.XPKeywords: "猫;bus\0".encode("utf-16-le"),
                Base.XPTitle: "Hi\0".encode("utf-16-le"),
            }
        )
    )
    assert (found.rating, found.keywords, found.caption) == (3, ("猫", "bus"), "Hi")


@pytest.mark.parametrize("caption", ["<b>Summer</b>", "My first digital camera", "🎂"])
def test_a_caption_stays_as_it_was_written(caption):
    assert tags_of(jpeg(packet=xmp("", listed("dc:description", escape(caption))))).caption == caption


def test_what_cameras_write_for_nothing():
    photo = {Base.LensModel: "----", Base.FNumber: IFDRational(0, 0), Base.ISOSpeedRatings: 0}
    nowhere = WHERE | {GPS.GPSLatitude: (0.0,) * 3, GPS.GPSLongitude: (0.0,) * 3}
    tags = {Base.ImageDescription: "OLYMPUS DIGITAL CAMERA   ", IFD.Exif: photo, IFD.GPSInfo: nowhere}
    assert tags_of(jpeg(tags)) == Metadata("jpeg")


@pytest.mark.parametrize(
    "damage",
    [b"\0\2\x7f\xff\xff\xff", b"\0\x63\0\0\0\1", b"\0\2\0\0\0\x09\xff\xff\xff\0"],
    ids=["count", "type", "offset"],
)
def test_a_broken_exif_tag_costs_only_itself(damage):
    at = EXIF.index(struct.pack(">HH", Base.Software, 2)) + 2
    found = tags_of(jpeg(EXIF[:at] + damage + EXIF[at + len(damage) :]))
    assert found == replace(FROM_CAMERA, format="jpeg", software=None)


@pytest.mark.parametrize(
    ("title", "caption"),
    [
        (b"Tom & Jerry", "Tom & Jerry"),
        (b"a\x01b", "ab"),
        (b"caf\xe9", "caf\ufffd"),
        (b"a&#0;", "a&#0;"),
        (b"x" * 3_000_000, None),
    ],
    ids=["ampersand", "control", "not UTF-8", "bad reference", "huge"],
)
def test_a_broken_or_huge_xmp_value_costs_only_itself(tmp_path, title, caption):
    packet = xmp('xap:Rating="many"', listed("dc:title", "@") + KEYWORDS).replace(b"@", title)
    (tmp_path / "a.xmp").write_bytes(packet)
    assert read_sidecar(tmp_path / "a.xmp").tags == Metadata(
        keywords=WRITTEN["keywords"], caption=caption, title=caption
    )


def test_xmp_entities_stay_text(tmp_path):
    (tmp_path / "a.xmp").write_bytes(
        b'<!DOCTYPE x [<!ENTITY e "expanded">]>' + xmp("", listed("dc:subject", "&e;"))
    )
    assert read_sidecar(tmp_path / "a.xmp").tags.keywords == ("&e;",)


def test_a_cut_packet_keeps_what_came_before_the_cut():
    found = tags_of(jpeg(EXIF, XMP[: XMP.index(b"<dc:description") + 5]))
    assert (found.taken, found.rating, found.keywords) == (TAKEN, 4, WRITTEN["keywords"])


@pytest.mark.parametrize("kind", [*FILES, *RAW_HEADERS])
def test_random_damage_never_raises(kind):
    whole, random = FILES[kind]() if kind in FILES else RAW_HEADERS[kind], np.random.default_rng(0)
    for _ in range(300):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(12, min(len(content), 1500), 8)] = random.choice(
            [0, 1, 2, 5, 12, 128, 255], 8
        )
        found = headers_of(
            content[: random.choice([len(content), random.integers(len(content))])].tobytes(), kind
        )
        assert found.gps is None or abs(found.gps[0]) <= 90


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sidecar_wins_tag_by_tag(tmp_path, encoding):
    attributes = 'xap:Rating="0" exif:DateTimeOriginal="1999-01-02T03:04:05"'
    attributes += ' exif:GPSLatitude="38,45.0N" exif:GPSLongitude="9,7,30W"'
    (tmp_path / "a.xmp").write_bytes(xmp(attributes, listed("dc:subject", "new")).decode().encode(encoding))
    (tmp_path / "a.jpg").write_bytes(jpeg(EXIF, XMP))
    info = info_on_disk(tmp_path / "a.jpg", read(tmp_path / "a.jpg"))
    assert (info.rating, str(info.taken), info.gps) == (0, "1999-01-02 03:04:05", (38.75, -9.125))
    assert (info.keywords, info.caption, info.camera) == (["new"], "A red bus", "NIKON D70")


def test_a_missing_or_foreign_sidecar_has_no_tags(tmp_path):
    (tmp_path / "a.xmp").write_bytes(bytes(range(256)))
    assert read_sidecar(tmp_path / "a.xmp").tags == read_sidecar(tmp_path / "gone.xmp").tags == Metadata()


def test_names_of_sidecars():
    assert sidecar_names(b"a.b.jpg") == (b"a.b.jpg.xmp", b"a.b.jpg.XMP", b"a.b.xmp", b"a.b.XMP")


def test_real_dates(real_data):
    assert [read_metadata(path).taken for path in real_data.glob("odd-files/dates/*")] == [TAKEN] * 3


@pytest.mark.parametrize(
    ("name", "lens"),
    [
        ("Canon EOS 20D (1)", "17-85mm"),
        ("Canon PowerShot G11", "6.1-30.5mm"),
        ("Nikon D3100", "18-55mm f/3.5-5.6"),
    ],
)
def test_real_lenses_in_makers_notes(real_data, name, lens):
    """The expected values are ExifTool's."""
    assert read_metadata(real_data / "camera" / f"{name}.jpg").lens == lens
