"""The tags of XMP, in a file or in a sidecar."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, XMLPullParser, fromstring

from cdebrowser.imaging.pixels import Box
from cdebrowser.imaging.places import Place
from cdebrowser.imaging.tags import values
from cdebrowser.imaging.tags.metadata import Face, Metadata, Source, written_place

# Photoshop's edit history can swell a packet to megabytes. What lies beyond this is not read.
MAX_XMP_BYTES = 16 << 20

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_EXIF_EX = "{http://cipa.jp/exif/1.0/}"
_AUX = "{http://ns.adobe.com/exif/1.0/aux/}"
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_IPTC = "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}"
_IPTC_EXT = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}"
_MEDIA_PRO = "{http://ns.iview-multimedia.com/mediapro/1.0/}"
_MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_AREA = "{http://ns.adobe.com/xmp/sType/Area#}"
_WINDOWS = ("{http://ns.microsoft.com/photo/1.0/}", "{http://ns.microsoft.com/photo/1.0}")  # it writes both
_WINDOWS_PEOPLE = "{http://ns.microsoft.com/photo/1.2/}"
_WINDOWS_REGIONS = "{http://ns.microsoft.com/photo/1.2/t/RegionInfo#}"
_WINDOWS_REGION = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
# The lists of hierarchical keywords, each with what stands between its levels.
_HIERARCHIES = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    _MEDIA_PRO + "CatalogSets": "|",
    **{windows + "LastKeywordXMP": "/" for windows in _WINDOWS},
}
_NOBODY = ("unknown", "unconfirmed", "ignored")  # what digiKam calls a face that has no name yet
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SYNTAX = (_RDF + "about", _RDF + "parseType", "about")

_ROOT = re.compile(rb"<(\w{1,20}:)?(x[ma]pmeta|RDF)\b")
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))
_BARE_AMPERSAND = re.compile(
    rb"&(?!(amp|lt|gt|quot|apos|#0*(9|10|13|3[2-9]|[4-9]\d|[1-9]\d{2,5})|#x0*([9aAdD]|[2-9a-fA-F]\w|[1-9a-fA-F]\w{2,4}));)"
)


class _Structure:
    """Named fields, which RDF lets be attributes or elements, wrapped in a description or not.

    Those nested deeper describe other things, such as a picture's ingredients.
    """

    def __init__(self, *holders: Element) -> None:
        self._attributes: dict[str, str] = {}
        self._elements: dict[str, Element] = {}
        for holder in holders:
            for part in (holder, *holder.findall(_RDF + "Description")):
                self._attributes |= part.attrib
                self._elements |= {element.tag: element for element in part}

    def texts(self, *names: str) -> list[str]:
        """Each field's value, or the entries of its list with the default language first."""
        found = []
        for name in names:
            if name in self._elements:
                entries = sorted(self._entries(name), key=lambda entry: entry.get(_LANGUAGE) != "x-default")
                found += [entry.text or "" for entry in entries]
            elif name in self._attributes:
                found.append(self._attributes[name])
        return [text for text in found if text.strip()]

    def text(self, *names: str) -> str | None:
        return next(map(values.text, self.texts(*names)), None)

    def caption(self, name: str) -> str | None:
        return next(map(values.caption, self.texts(name)), None)

    def number(self, *names: str) -> float | None:
        return _number(value) if (value := self.text(*names)) else None

    def clock_time(self, *names: str) -> values.ClockTime | None:
        return next(filter(None, map(values.clock_time, map(self.text, names))), None)

    def structure(self, name: str) -> "_Structure":
        return _Structure(self._elements[name]) if name in self._elements else _Structure()

    def structures(self, name: str) -> list["_Structure"]:
        return list(map(_Structure, self._entries(name))) if name in self._elements else []

    def _entries(self, name: str) -> list[Element]:
        element = self._elements[name]
        return element[0][: 10 * values.MAX_KEYWORDS] if len(element) else [element]


def read_xmp(packet: bytes) -> Source:
    found = _Structure(*_parse(packet).iter(_RDF + "RDF"))
    stars = values.rating(found.number(_XMP + "Rating"))
    percent = found.number(*(windows + "Rating" for windows in _WINDOWS))
    comments = (found.caption(_PHOTOSHOP + "Headline"), found.caption(_EXIF + "UserComment"))
    regions = [(name, box) for name, box in _regions(found) if name and name.casefold() not in _NOBODY]
    tags = Metadata(
        camera=values.camera(found.text(_TIFF + "Make"), found.text(_TIFF + "Model")),
        lens=values.lens_name(found.text(_EXIF_EX + "LensModel", _AUX + "Lens")),
        exposure_time=values.positive(found.number(_EXIF + "ExposureTime")),
        f_number=values.positive(found.number(_EXIF + "FNumber")),
        iso=values.whole(found.number(_EXIF_EX + "PhotographicSensitivity", _EXIF + "ISOSpeedRatings")),
        focal_length=values.positive(found.number(_EXIF + "FocalLength")),
        rating=values.stars(percent) if stars is None else stars,
        keywords=_keywords(found),
        caption=found.caption(_DC + "description"),
        gps=values.position(_degrees(found, _EXIF + "GPSLatitude"), _degrees(found, _EXIF + "GPSLongitude")),
        software=found.text(_XMP + "CreatorTool"),
        title=found.caption(_DC + "title"),
        comment="\n".join(filter(None, comments)) or None,
        people=values.names([*(name for name, _ in regions), *_people(found)]),
        faces=_faces(regions),
        orientation=values.orientation(found.number(_TIFF + "Orientation")),
        place=_place(found),
    )
    return Source(
        tags,
        found.clock_time(_EXIF + "DateTimeOriginal", _PHOTOSHOP + "DateCreated"),
        found.clock_time(_EXIF + "DateTimeDigitized", _XMP + "CreateDate"),
    )


def _keywords(found: _Structure) -> tuple[str, ...]:
    paths = [keyword.split(mark) for name, mark in _HIERARCHIES.items() for keyword in found.texts(name)]
    return values.with_all_levels(found.texts(_DC + "subject"), paths)


def _people(found: _Structure) -> list[str | None]:
    """Those who are named without a region."""
    described = found.structures(_IPTC_EXT + "PersonInImageWDetails")
    listed = found.texts(_IPTC_EXT + "PersonInImage", _MEDIA_PRO + "People")
    return [*listed, *(person.text(_IPTC_EXT + "PersonName") for person in described)]


def _regions(found: _Structure) -> Iterator[tuple[str, Box | None]]:
    """The Metadata Working Group gives a region's center, and Windows its top left corner."""
    for region in found.structure(_MWG + "Regions").structures(_MWG + "RegionList"):
        if (region.text(_MWG + "Type") or "Face").casefold() == "face":  # not the focus, a pet or a bar code
            area = region.structure(_MWG + "Area")
            x, y, width, height = (_share(area.text(_AREA + field)) for field in "xywh")
            yield region.text(_MWG + "Name") or "", values.box(x - width / 2, y - height / 2, width, height)
    for region in found.structure(_WINDOWS_PEOPLE + "RegionInfo").structures(_WINDOWS_REGIONS + "Regions"):
        sides = [_share(side) for side in (region.text(_WINDOWS_REGION + "Rectangle") or "").split(",")]
        name = region.text(_WINDOWS_REGION + "PersonDisplayName")
        yield name or "", values.box(*sides) if len(sides) == 4 else None


def _share(value: str | None) -> float:
    number = _number(value or "")
    return math.nan if number is None else number


def _faces(regions: list[tuple[str, Box | None]]) -> tuple[Face, ...]:
    """digiKam writes each face in both forms, so the first of a name counts."""
    faces: dict[str, Face] = {}
    for name, box in regions[: values.MAX_KEYWORDS]:
        if box:
            faces.setdefault(name, Face(values.names([name])[0], box))
    return tuple(faces.values())


def _place(found: _Structure) -> Place | None:
    place = written_place(
        found.text(_PHOTOSHOP + "City", _IPTC + "Location"),
        found.text(_PHOTOSHOP + "State"),
        found.text(_PHOTOSHOP + "Country", _IPTC + "CountryCode"),
    )
    for name in ("LocationShown", "LocationCreated"):
        for location in found.structures(_IPTC_EXT + name):
            place = place or written_place(
                location.text(_IPTC_EXT + "City", _IPTC_EXT + "Sublocation"),
                location.text(_IPTC_EXT + "ProvinceState"),
                location.text(_IPTC_EXT + "CountryName", _IPTC_EXT + "CountryCode"),
            )
    return place


def all_properties(packet: bytes) -> list[tuple[str, str]] | None:
    """Each property's name and value, in one spelling whatever the writer. None unless all is understood.

    Each entry of an unordered list, such as a keyword, comes by itself.
    """
    root = _ROOT.search(packet)
    if not root or b"<!--" in packet:
        return None
    found = []
    try:
        tree = fromstring(packet[root.start() :].rstrip(b"\0"))
        for listing in [tree] if tree.tag == _RDF + "RDF" else tree:
            if listing.tag != _RDF + "RDF":
                return None
            for description in listing:
                found += [(name, value.strip()) for name, value in description.items() if name not in _SYNTAX]
                for element in description:
                    unordered = [child.tag for child in element] == [_RDF + "Bag"]
                    found += [
                        (element.tag, _spelled(one)) for one in (element[0] if unordered else [element])
                    ]
    except (ParseError, RecursionError):
        return None
    return found


def _spelled(element: Element) -> str:
    """RDF lets a structure's fields be attributes or elements, in any order, wrapped or not."""
    if [child.tag for child in element] == [_RDF + "Description"]:
        return _spelled(element[0])
    fields = [(name, value.strip()) for name, value in element.items() if name not in _SYNTAX]
    fields += [(child.tag, _spelled(child)) for child in element]
    filled = [(name, value) for name, value in fields if value and (name, value) != (_LANGUAGE, "x-default")]
    filled.sort(key=lambda field: field[0])  # the entries of a list have one name, and keep their order
    return (element.text or "").strip() + "".join(f"<{name} {value}>" for name, value in filled)


def _parse(packet: bytes) -> Element:
    """The tree, as far as it is well-formed.

    Parsing starts at the root, so no entity can be declared. Characters that careless writers leave
    in a value are mended first, since each would cost all that follows it.
    """
    if packet.startswith((b"\xff\xfe", b"\xfe\xff")):
        packet = packet.decode("utf-16", "replace").encode()
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    if root := _ROOT.search(packet):
        mended = _BARE_AMPERSAND.sub(b"&amp;", packet[root.start() :].translate(None, _NOT_IN_XML))
        parser.feed(mended.decode(errors="replace"))
    with suppress(ParseError):
        for *_, element in parser.read_events():
            if isinstance(element, Element):
                return element
    return Element("none")


def _number(value: str) -> float | None:
    above, _, below = value.partition("/")
    try:
        return float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        return None


def _degrees(found: _Structure, name: str) -> float | None:
    """From "38,42.5N", "38,42,30N" or a plain number. Apple Photos puts the side in a tag of its own."""
    if not (value := found.text(name)):
        return None
    parts = [_number(part) for part in value.rstrip("NSEWnsew").split(",")]
    side = value[-1] if value[-1].isalpha() else found.text(name + "Ref")
    return None if None in parts else values.degrees(tuple(part or 0 for part in parts), side)
