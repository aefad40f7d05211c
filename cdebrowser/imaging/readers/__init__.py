"""One reader for each decoding library. Each is imported when a file first needs it."""

from cdebrowser.imaging.containers import Span
from cdebrowser.imaging.readers import pillow
from cdebrowser.imaging.readers.base import Reader


def open_reader(file: Span, kind: str) -> Reader:
    file.stream.seek(0)
    if kind == "tiff":
        from cdebrowser.imaging.readers.tiff import TiffReader

        return TiffReader(file)
    if kind == "raw":
        from cdebrowser.imaging.readers.raw import RawReader

        return RawReader(file)
    if kind == "jxl":
        from cdebrowser.imaging.readers.jxl import JxlReader

        return JxlReader(file)
    return pillow.READERS[kind](file)
