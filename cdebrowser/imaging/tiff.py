"""The kinds of TIFF that Pillow does not read, or not as they are meant."""

from typing import IO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from cdebrowser.imaging.arrays import as_eight_bits
from cdebrowser.imaging.pixels import Size

_SIGNED, _FLOAT = 2, 3


def first_directory(stream: IO[bytes]) -> ImageFileDirectory_v2:
    header = stream.read(16)
    tags = ImageFileDirectory_v2(header if b"+" in header[2:4] else header[:8])
    stream.seek(tags.next or 0)
    tags.load(stream)
    stream.seek(0)
    return tags


def stored_size(tags: ImageFileDirectory_v2) -> Size:
    return tags[Base.ImageWidth], tags[Base.ImageLength]


def is_float_color(tags: ImageFileDirectory_v2) -> bool:
    return _FLOAT in tags.get(Base.SampleFormat, ()) and tags.get(Base.SamplesPerPixel) in (3, 4)


def decode_float_color(content: bytes) -> Image.Image:
    """Upright, as OpenCV applies the orientation."""
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("no float TIFF")
    return Image.fromarray(as_eight_bits(values, 1)[..., [2, 1, 0, 3][: values.shape[2]]])


def load(image: TiffImageFile) -> None:
    """Load, upright, and note in `info["white"]` where deep gray values end."""
    # Pillow applies its process-wide pixel limit only where it has to allocate.
    image.im = Image.new(image.mode, stored_size(image.tag_v2), None).im
    image.load()
    if image.mode[0] == "I":
        bits = image.tag_v2[Base.BitsPerSample][0] - (_SIGNED in image.tag_v2.get(Base.SampleFormat, ()))
        # 32-bit integers mostly hold 16-bit values.
        holds_less = bits > 16 and image.im.getextrema()[1] < 1 << 16
        image.info["white"] = (1 << (16 if holds_less else bits)) - 1
