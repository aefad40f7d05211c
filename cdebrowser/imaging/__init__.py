"""From a file to its pixels and tags: the only place that decodes."""

from cdebrowser.imaging.formats import (
    PASSED_OVER_ENDINGS,
    PICTURE_ENDINGS,
    RAW_ENDINGS,
    VIDEO_ENDINGS,
    VIDEO_FORMATS,
    is_picture,
    is_raw,
    is_video,
)
from cdebrowser.imaging.full import Frame, FullPicture, read_frames, read_full, read_jpeg_channels
from cdebrowser.imaging.items import Item, items_lacking, read_items
from cdebrowser.imaging.loader import Decoded, ImageSource, decode, load, read, read_metadata
from cdebrowser.imaging.opening import (
    CloudOnlyError,
    MissingExtraError,
    MissingFileError,
    ReadFaultError,
    UnreadableError,
    is_in_icloud,
    is_listed,
    is_placeholder,
    open_file,
)
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, shrink, upright_box
from cdebrowser.imaging.places import Place, local_time, place_at, place_named
from cdebrowser.imaging.readers.base import Encoding
from cdebrowser.imaging.tags.metadata import Face, Metadata
from cdebrowser.imaging.tags.packing import pack_tags
from cdebrowser.imaging.tags.sidecars import (
    SIDECAR_ENDING,
    TAKEOUT_ENDING,
    Takeout,
    could_be_one_instant,
    read_sidecar,
    read_takeout,
    sidecar_names,
)
from cdebrowser.imaging.thumbnails import pack_thumbnail, unpack_thumbnail
from cdebrowser.imaging.versions import LOADER_VERSION, decoded_differently_since
from cdebrowser.imaging.video.container import check_video
from cdebrowser.imaging.video.frames import FrameAt, VideoFrame
from cdebrowser.imaging.video.reader import Video, VideoDetails, end_idle_decoders

__all__ = [
    "LOADER_VERSION",
    "PASSED_OVER_ENDINGS",
    "PICTURE_ENDINGS",
    "RAW_ENDINGS",
    "SIDECAR_ENDING",
    "TAKEOUT_ENDING",
    "VIDEO_ENDINGS",
    "VIDEO_FORMATS",
    "WORKING_SIZE",
    "CloudOnlyError",
    "Decoded",
    "Encoding",
    "Face",
    "Frame",
    "FrameAt",
    "FullPicture",
    "ImageSource",
    "Item",
    "Metadata",
    "MissingExtraError",
    "MissingFileError",
    "Pixels",
    "Place",
    "ReadFaultError",
    "Takeout",
    "UnreadableError",
    "Video",
    "VideoDetails",
    "VideoFrame",
    "check_video",
    "could_be_one_instant",
    "decode",
    "decoded_differently_since",
    "end_idle_decoders",
    "is_in_icloud",
    "is_listed",
    "is_picture",
    "is_placeholder",
    "is_raw",
    "is_video",
    "items_lacking",
    "load",
    "local_time",
    "open_file",
    "pack_tags",
    "pack_thumbnail",
    "place_at",
    "place_named",
    "read",
    "read_frames",
    "read_full",
    "read_items",
    "read_jpeg_channels",
    "read_metadata",
    "read_sidecar",
    "read_takeout",
    "shrink",
    "sidecar_names",
    "unpack_thumbnail",
    "upright_box",
]
