"""What phones and stereo cameras pack into a file beside its picture, as digests by plain name."""

import re

from cdebrowser.imaging import heif
from cdebrowser.imaging.containers import Span, boxes, jpeg_segments
from cdebrowser.imaging.readers.base import digest
from cdebrowser.imaging.tags.directories import Directory

_APP1, _APP2 = 0xE1, 0xE2
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_MP_ENTRIES = 0xB002
_MP_PREVIEW, _MP_VIEW = 1, 2  # classes of picture in CIPA DC-007
_VIDEO = re.compile(rb"ftyp(?:mp4|iso|qt  |avc1|3gp|M4V)")
# Phones end a file with a few hundred bytes of their own bookkeeping.
_LEAST_APPENDED_BYTES = 4096
_NAMES = {
    "gain map": re.compile(rb"hdrgm|hdrgainmap|ts:21496", re.I),
    "depth map": re.compile(rb"depth|auxid:2|disparity", re.I),
}


def in_jpeg(file: Span) -> dict[str, bytes]:
    segments = list(jpeg_segments(file))
    parts: dict[str, list[bytes]] = {}
    pictures = []
    for marker, content in segments:
        if marker == _APP2 and content.read(0, 4) == b"MPF\0":
            pictures = _further_pictures(file, content.part(4))
        elif marker == _APP1 and content.read(0, len(_EXTENDED_XMP)) == _EXTENDED_XMP:
            parts.setdefault("extended XMP", []).append(content.read())
    if (extended := parts.pop("extended XMP", None)) and re.search(rb"G\w+:Data", extended[0]):
        parts[_name(extended[0], "appended data")] = extended

    # No marker can occur inside coded data, so the first end marker after the header is the picture's.
    scan = segments[-1][1].start + segments[-1][1].size
    rest = bytearray(file.read(scan).partition(b"\xff\xd9")[2])
    rest_start = file.size - len(rest)
    for kind, picture in pictures:
        if kind != _MP_PREVIEW:
            name = "second view" if kind == _MP_VIEW else _name(picture.read(0, 1 << 16), "second picture")
            parts.setdefault(name, []).append(picture.read())
        if (at := picture.start - rest_start) >= 0:
            rest[at : at + picture.size] = bytes(picture.size)
    if video := _VIDEO.search(rest):
        start = max(0, video.start() - 4)
        parts["video"], rest = [bytes(rest[start:])], rest[:start]
    if len(other := bytes(rest).translate(None, b"\0\xff")) >= _LEAST_APPENDED_BYTES:
        parts.setdefault(_name(other, "appended data"), []).append(other)
    return {name: digest(content) for name, content in parts.items()}


def in_heif(file: Span, header: heif.Header, coded: bytes) -> dict[str, bytes]:
    """`coded` is a digest of all the file's coded pictures, which stands for each auxiliary one."""
    kinds = [content.read() for kind, content in header.all_properties() if kind == b"auxC"]
    found = {_name(kind, "mask"): coded for kind in kinds if not re.search(rb"auxid:1|:alpha", kind)}
    if any(header.items(b"tmap")):
        found["gain map"] = coded
    for kind, content in boxes(file):
        # Samsung's older phones keep the video in their own box.
        if kind == b"mpvd" or (kind == b"sefd" and _VIDEO.search(content.read())):
            found["video"] = digest([content.read()])
    return found


def _further_pictures(file: Span, index: Span) -> list[tuple[int, Span]]:
    """The class and content of each picture after the first that a multi-picture index lists."""
    directory = Directory.first(index)
    entries, order = directory.data(_MP_ENTRIES) or b"", directory.byteorder
    pictures = []
    for at in range(16, len(entries) - 15, 16):
        kind, size, offset = (int.from_bytes(entries[at + n : at + n + 4], order) for n in (0, 4, 8))
        picture = file.part(index.start + offset, size)
        if picture.read(0, 2) == b"\xff\xd8":  # editors keep the index and drop the pictures
            pictures.append((kind >> 16 & 0xFF, picture))
    return pictures


def _name(content: bytes, otherwise: str) -> str:
    return next((name for name, words in _NAMES.items() if words.search(content)), otherwise)
