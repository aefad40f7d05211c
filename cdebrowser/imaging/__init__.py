"""File to working picture: the only place that decodes."""

from cdebrowser.imaging.decoders import Decoded
from cdebrowser.imaging.faults import MissingExtraError, ReadFaultError, UnreadableError
from cdebrowser.imaging.formats import PASSED_OVER_ENDINGS, PICTURE_ENDINGS, RAW_ENDINGS
from cdebrowser.imaging.loader import LOADER_VERSION, ImageSource, decode, load, read, read_metadata
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, shrink
from cdebrowser.imaging.places import Place, place_at
from cdebrowser.imaging.tags.metadata import Metadata
from cdebrowser.imaging.tags.sidecars import SIDECAR_ENDING, read_sidecar, sidecar_names
from cdebrowser.imaging.thumbnails import pack_thumbnail, unpack_thumbnail

__all__ = [
    "LOADER_VERSION",
    "PASSED_OVER_ENDINGS",
    "PICTURE_ENDINGS",
    "RAW_ENDINGS",
    "SIDECAR_ENDING",
    "WORKING_SIZE",
    "Decoded",
    "ImageSource",
    "Metadata",
    "MissingExtraError",
    "Pixels",
    "Place",
    "ReadFaultError",
    "UnreadableError",
    "decode",
    "load",
    "pack_thumbnail",
    "place_at",
    "read",
    "read_metadata",
    "read_sidecar",
    "shrink",
    "sidecar_names",
    "unpack_thumbnail",
]
