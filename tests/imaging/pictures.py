"""Pictures and files that the imaging tests make."""

import io
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image

CORNERS = np.array([[(200, 60, 50), (70, 170, 80)], [(60, 80, 190), (220, 200, 90)]], np.uint8)

# What a camera stores for each EXIF orientation, given the upright picture (EXIF 2.32, figure 12).
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def scene(width=96, height=64):
    """Smooth, and different under every turn and flip."""
    return np.array(Image.fromarray(CORNERS).resize((width, height), Image.Resampling.BILINEAR))


def encoded(picture, kind, **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(np.ascontiguousarray(picture))
    content = io.BytesIO()
    if kind == "HEIF":
        import pillow_heif

        pillow_heif.from_pillow(image).save(content, **options)
        return content.getvalue()
    if kind == "JXL":
        import pillow_jxl  # noqa: F401
    image.save(content, kind, **options)
    return content.getvalue()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def error(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


def dng(sensor_color, preview=None, orientation=1):
    """A 640×480 RAW file of one color whose left half is dark, with a JPEG preview if given."""
    mosaic = np.empty((480, 640), "<u2")
    mosaic[:] = sensor_color[1]
    mosaic[::2, ::2], mosaic[1::2, 1::2] = sensor_color[0], sensor_color[2]
    mosaic[:, :320] //= 16
    content = bytearray(b"II*\0\0\0\0\0")

    def append(data):
        content.extend(bytes(len(content) % 2) + data)
        return len(content) - len(data)

    def directory(tags):
        entries = b""
        for tag, (code, values) in sorted(tags.items()):
            data = struct.pack(f"<{len(values)}{'B' if code == 's' else code}", *values)
            place = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", append(data))
            kind = {"B": 1, "s": 2, "H": 3, "I": 4, "f": 11}[code]
            entries += struct.pack("<HHI", tag, kind, len(values)) + place
        return append(struct.pack("<H", len(tags)) + entries + bytes(4))

    def plane(data, size, bits, compression, photometric, is_preview):
        numbers = {
            254: is_preview,
            256: size[0],
            257: size[1],
            273: append(data),
            278: size[1],
            279: len(data),
        }
        return {tag: ("I", [value]) for tag, value in numbers.items()} | {
            258: ("H", bits),
            259: ("H", [compression]),
            262: ("H", [photometric]),
            277: ("H", [len(bits)]),
        }

    first = plane(mosaic.tobytes(), (640, 480), [16], 1, 32803, 0)
    first |= {33421: ("H", [2, 2]), 33422: ("B", [0, 1, 1, 2])}
    if preview is not None:
        sensor = directory(first)
        first = plane(encoded(preview, "JPEG", quality=95), preview.shape[1::-1], [8] * 3, 7, 6, 1)
        first[330] = ("I", [sensor])
    first |= {
        271: ("s", b"Test\0"),
        272: ("s", b"Camera\0"),
        274: ("H", [orientation]),
        36867: ("s", b"2011:02:03 04:05:06\0"),
        50706: ("B", [1, 4, 0, 0]),
        50728: ("f", [1, 1, 1]),
    }
    start = directory(first)
    content[4:8] = struct.pack("<I", start)
    return bytes(content)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_with(picture, *chunks, last=False):
    """A PNG with more chunks after its header, or before its end."""
    content = encoded(picture, "PNG")
    at = len(content) - 12 if last else 33
    return content[:at] + b"".join(chunks) + content[at:]


def jpeg_with(*segments):
    """A JPEG with more segments, each a marker and its content."""
    content = encoded(scene(), "JPEG")
    added = (struct.pack(">BBH", 255, marker, len(data) + 2) + data for marker, data in segments)
    return content[:2] + b"".join(added) + content[2:]


def box(kind, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind + b"".join(parts)


def tiff(*pages, byteorder="<", bigtiff=False, **options):
    content = io.BytesIO()
    with tifffile.TiffWriter(content, byteorder=byteorder, bigtiff=bigtiff) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    return content.getvalue()


def avif_with(picture, prop=None, split=False, **options):
    """An AVIF whose main picture has one more property, or whose property table is split by item."""
    content = encoded(picture, "AVIF", quality=100, subsampling="4:4:4", **options)

    def inside(kind):
        at = content.index(kind)
        return content[at + 4 : at - 4 + int.from_bytes(content[at - 4 : at])]

    known, table = inside(b"ipco"), inside(b"ipma")
    entries, at = [], 8
    while at < len(table):
        entries.append(bytearray(table[at : (at := at + 3 + table[at + 2])]))
    if prop:
        count = at = 0
        while at < len(known):
            count, at = count + 1, at + int.from_bytes(known[at : at + 4])
        known += prop
        entries[0].insert(3 + entries[0][2] - (b"irot" in known), 128 + count + 1)
        entries[0][2] += 1
    groups = [[entry] for entry in entries] if split else [entries]
    tables = (box(b"ipma", bytes(4), len(group).to_bytes(4), *group) for group in groups)
    old, new = box(b"iprp", inside(b"iprp")), box(b"iprp", box(b"ipco", known), *tables)
    # The pictures' data moves by as much as the header grows.
    places = bytearray(inside(b"iloc"))
    for at in range(14, len(places), 14):
        places[at : at + 4] = (int.from_bytes(places[at : at + 4]) + len(new) - len(old)).to_bytes(4)
    header = inside(b"meta").replace(old, new).replace(inside(b"iloc"), places)
    return content.replace(box(b"meta", inside(b"meta")), box(b"meta", header))
