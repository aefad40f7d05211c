"""File to working picture: the only place that decodes."""

from cdebrowser.imaging.decoders import Decoded
from cdebrowser.imaging.faults import MissingExtraError, ReadFaultError, UnreadableError
from cdebrowser.imaging.formats import PICTURE_ENDINGS
from cdebrowser.imaging.loader import LOADER_VERSION, ImageSource, decode, load, read
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, shrink
from cdebrowser.imaging.thumbnails import pack_thumbnail, unpack_thumbnail

__all__ = [
    "LOADER_VERSION",
    "PICTURE_ENDINGS",
    "WORKING_SIZE",
    "Decoded",
    "ImageSource",
    "MissingExtraError",
    "Pixels",
    "ReadFaultError",
    "UnreadableError",
    "decode",
    "load",
    "pack_thumbnail",
    "read",
    "shrink",
    "unpack_thumbnail",
]
