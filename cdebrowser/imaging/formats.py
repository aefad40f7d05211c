"""Which files are pictures or videos, and the format that a file's content shows."""

import os
import re

from cdebrowser.imaging.containers import Span
from cdebrowser.imaging.opening import FilePath

RAW_ENDINGS = frozenset(
    {
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc"),
        *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
        *(".sr2", ".srf", ".srw"),
    }
)
PICTURE_ENDINGS = RAW_ENDINGS | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".bmp", ".webp"),
    *(".tif", ".tiff", ".avif", ".heic", ".heif", ".hif", ".jxl"),
}
VIDEO_ENDINGS = frozenset(
    {
        *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".avi", ".mts", ".m2ts", ".mkv", ".webm", ".mpg", ".mpeg"),
        ".wmv",
    }
)
VIDEO_FORMATS = ("mp4", "mov", "3gp", "avi", "mts", "mkv", "webm", "mpg", "wmv")
# Videos and pictures that are not read. Reports count them, so that nobody takes them for checked.
PASSED_OVER_ENDINGS = frozenset(
    {
        *(".braw", ".flv", ".insv", ".mxf", ".ogv", ".r3d", ".vob"),
        *(".afphoto", ".clip", ".kra", ".ora", ".pdn", ".procreate", ".psb", ".psd", ".pspimage", ".xcf"),
        *(".ai", ".cdr", ".emf", ".eps", ".pdf", ".svg", ".svgz", ".wmf"),
        *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx", ".jxr", ".hdp", ".wdp", ".exr", ".hdr", ".dpx", ".fits"),
        *(".dcm", ".dds", ".icns", ".ico", ".pbm", ".pcd", ".pct", ".pcx", ".pgm", ".pict", ".pnm", ".ppm"),
        *(".qoi", ".tga", ".gpr", ".insp", ".x3f"),
    }
)

_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "avif": rb"....ftyp(?:....){0,8}avi[fs]",
    "heic": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "jxl": rb"\xff\x0a|\0\0\0\x0cJXL ",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (kind.encode(), mark) for kind, mark in _SIGNATURES.items()), re.DOTALL
)


def is_picture(path: FilePath) -> bool:
    """By its ending."""
    return _ending(path) in PICTURE_ENDINGS


def is_raw(path: FilePath) -> bool:
    """By its ending."""
    return _ending(path) in RAW_ENDINGS


def is_video(path: FilePath) -> bool:
    """By its ending."""
    return _ending(path) in VIDEO_ENDINGS


def _ending(path: FilePath) -> str:
    return os.path.splitext(os.fsdecode(path))[1].lower()


def recognize(file: Span, name: str) -> str | None:
    """The format by content. Only camera RAW is told by its ending, since most of it looks like TIFF."""
    match = _SIGNATURE.match(file.read(0, 48))
    kind = match.lastgroup if match else None
    return "raw" if kind in (None, "tiff") and is_raw(name) else kind
