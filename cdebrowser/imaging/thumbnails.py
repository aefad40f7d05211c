"""The working picture as a small JPEG for the cache."""

import io

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cdebrowser.imaging.faults import UnreadableError
from cdebrowser.imaging.pixels import Pixels

QUALITY = 80


def pack_thumbnail(pixels: Pixels) -> bytes:
    packed = io.BytesIO()
    Image.fromarray(pixels).save(packed, "JPEG", quality=QUALITY)
    return packed.getvalue()


def unpack_thumbnail(packed: bytes) -> Pixels:
    try:
        return np.array(JpegImageFile(io.BytesIO(packed)))
    except (OSError, SyntaxError) as error:
        raise UnreadableError("its cached thumbnail is damaged") from error
