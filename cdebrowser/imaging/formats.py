"""Recognizes a format by its content and reads its header.

Pillow's format classes are used directly. `Image.open` would apply a process-wide pixel limit
that refuses a 200 MP photo, and plugins that a program has registered for its own use.
"""

import re
from importlib import import_module
from typing import IO, Any

from PIL import Image

from cdebrowser.imaging.faults import MissingExtraError, UnreadableError

RAW_ENDINGS = frozenset(
    {
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"),
        *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
    }
)
PICTURE_ENDINGS = RAW_ENDINGS | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".bmp", ".webp"),
    *(".tif", ".tiff", ".avif", ".heic", ".heif", ".hif", ".jxl"),
}
# Videos and pictures that are not read. Reports count them, so that nobody takes them for checked.
PASSED_OVER_ENDINGS = frozenset(
    {
        *(".3g2", ".3gp", ".avi", ".braw", ".flv", ".insv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg"),
        *(".mpg", ".mts", ".mxf", ".ogv", ".r3d", ".vob", ".webm", ".wmv"),
        *(".afphoto", ".clip", ".kra", ".ora", ".pdn", ".procreate", ".psb", ".psd", ".pspimage", ".xcf"),
        *(".ai", ".cdr", ".emf", ".eps", ".pdf", ".svg", ".svgz", ".wmf"),
        *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx", ".jxr", ".hdp", ".wdp", ".exr", ".hdr", ".dpx", ".fits"),
        *(".dcm", ".dds", ".icns", ".ico", ".pbm", ".pcd", ".pct", ".pcx", ".pgm", ".pict", ".pnm", ".ppm"),
        *(".qoi", ".tga", ".gpr", ".insp", ".x3f"),
    }
)

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(....){0,8}avi[fs]",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
}
_PILLOW_NAMES = {"JPEG": "Jpeg", "PNG": "Png", "GIF": "Gif", "BMP": "Bmp", "TIFF": "Tiff", "AVIF": "Avif"}


def recognize(stream: IO[bytes]) -> str | None:
    stream.seek(0)
    start = stream.read(48)
    stream.seek(0)
    if not start:
        raise UnreadableError("the file is empty")
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), None)


def open_image(stream: IO[bytes], kind: str) -> Image.Image:
    if kind == "HEIF":
        from pillow_heif import HeifImageFile

        return HeifImageFile(stream)  # type: ignore[no-untyped-call]
    name = _PILLOW_NAMES.get(kind, kind)
    image: Image.Image = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(stream)
    return image


def jxl_class() -> Any:
    """The JPEG XL plugin's image class, which decodes as soon as it is created."""
    try:
        from pillow_jxl.JpegXLImagePlugin import JXLImageFile
    except ImportError as error:
        raise MissingExtraError(
            'JPEG XL needs an extra: run pip install ".[jxl]" in the CDE Browser checkout'
        ) from error
    return JXLImageFile
