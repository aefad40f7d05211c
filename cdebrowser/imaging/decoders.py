"""Decodes each format within the size limits and the shared memory."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import IO

from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from cdebrowser.imaging import jxl, limits, tiff
from cdebrowser.imaging.boxes import is_cut_short
from cdebrowser.imaging.color import profile_of
from cdebrowser.imaging.formats import jxl_class, open_image
from cdebrowser.imaging.orientation import Display, read_display, read_tiff_display, upright, upright_size
from cdebrowser.imaging.pixels import Pixels, Size, fit
from cdebrowser.imaging.quiet import silence_libtiff
from cdebrowser.imaging.render import render
from cdebrowser.imaging.tags.metadata import Metadata

# What a pixel takes while it is decoded: Pillow's own four bytes, and the codec's buffers.
_BYTES_PER_PIXEL = {"TIFF": 12, "HEIF": 12, "AVIF": 14, "WEBP": 16, "JXL": 24, "float": 28}
_BYTES_PER_OUTPUT_PIXEL = 6
# Each block is decoded without the GIL, so large blocks let threads run side by side.
_JPEG_BLOCK = 1 << 19


@dataclass(frozen=True)
class Decoded:
    pixels: Pixels
    width: int  # upright, at full size
    height: int
    metadata: Metadata  # the file's own tags, without its sidecar's

    @property
    def taken(self) -> str | None:
        return self.metadata.taken


def decode_format(stream: IO[bytes], kind: str, long_side: int | None) -> Decoded:
    if kind == "JPEG XL":
        return _decode_jxl(stream, long_side)
    if kind in ("HEIF", "AVIF") and is_cut_short(stream):  # its thumbnail may still be whole
        raise EOFError("truncated")
    if kind == "TIFF":
        silence_libtiff()
        if tiff.is_float_color(tiff.first_directory(stream)):
            return _decode_float_tiff(stream, long_side)
    return decode_image(open_image(stream, kind), long_side)


def decode_image(image: Image.Image, long_side: int | None, metadata: Display | None = None) -> Decoded:
    """Decode an image of which only the header has been read, and close it."""
    full = image.size
    limits.check_size(full)
    needed = 0
    if isinstance(image, JpegImageFile):
        image.decodermaxblock = _JPEG_BLOCK
        image.draft(None, fit(full, long_side))
        if image.info.get("progressive"):  # all coefficients are kept, whatever the scale
            needed = full[0] * full[1] * 2 * image.layers
    needed += _bytes_needed(image.size, image.format, long_side)
    with limits.pixel_memory.reserve(needed), closing(image):
        if isinstance(image, TiffImageFile):
            tiff.load(image)
        elif image.format == "HEIF":
            image.draft(None, fit(full, long_side))  # an embedded thumbnail, if large enough and alike
        image.load()
        return finish(image, full, long_side, metadata or read_display(image))


def finish(image: Image.Image, full: Size, long_side: int | None, metadata: Display) -> Decoded:
    """Shrink, convert and turn a loaded image, which may be a reduced one of size `full`."""
    pixels = render(image, fit(full, long_side), profile_of(image, metadata))
    turn = metadata.orientation
    return Decoded(upright(pixels, turn), *upright_size(full, turn), Metadata(taken=metadata.taken))


def _bytes_needed(size: Size, kind: str | None, long_side: int | None) -> int:
    width, height = fit(size, long_side)
    return size[0] * size[1] * _BYTES_PER_PIXEL.get(kind or "", 4) + width * height * _BYTES_PER_OUTPUT_PIXEL


def _decode_jxl(stream: IO[bytes], long_side: int | None) -> Decoded:
    opener = jxl_class()
    size = jxl.claimed_size(stream)
    limits.check_size(size)
    stream.seek(0)
    with limits.pixel_memory.reserve(_bytes_needed(size, "JXL", long_side)), closing(opener(stream)) as image:
        image.load()
        metadata = read_display(image)
        if not image.jpeg:  # the decoder has turned it, unless it gave back a repacked JPEG
            metadata = replace(metadata, orientation=None)
        return finish(image, image.size, long_side, metadata)


def _decode_float_tiff(stream: IO[bytes], long_side: int | None) -> Decoded:
    tags = tiff.first_directory(stream)
    size = tiff.stored_size(tags)
    limits.check_size(size)
    with limits.pixel_memory.reserve(_bytes_needed(size, "float", long_side)):
        content = stream.read()
        image = tiff.decode_float_color(content)
        image.info["icc_profile"] = tags.get(Base.InterColorProfile)
        return finish(image, image.size, long_side, replace(read_tiff_display(content), orientation=None))
