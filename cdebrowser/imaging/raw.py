"""Camera RAW: the embedded preview, or else the sensor's data developed at half size."""

import io
from dataclasses import replace
from typing import IO

import numpy as np
import rawpy
from PIL import Image

from cdebrowser.imaging import limits
from cdebrowser.imaging.decoders import Decoded, decode_image, finish
from cdebrowser.imaging.faults import UnreadableError
from cdebrowser.imaging.formats import open_image
from cdebrowser.imaging.orientation import Display, read_display, read_tiff_display, upright_size
from cdebrowser.imaging.pixels import WORKING_SIZE, Size

_ORIENTATION_OF_FLIP = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
_SRGB_CURVE = (2.4, 12.92)
_BYTES_PER_SENSOR_PIXEL = 8


def decode_raw(stream: IO[bytes], long_side: int | None) -> Decoded:
    content = stream.read()
    try:
        with rawpy.imread(io.BytesIO(content)) as raw:
            sensor = raw.sizes.width, raw.sizes.height
            limits.check_size(sensor)
            turn = _ORIENTATION_OF_FLIP.get(raw.sizes.flip)
            metadata = replace(read_tiff_display(content), orientation=turn)
            decoded = _preview(raw, sensor, metadata, long_side) or _develop(raw, sensor, metadata, long_side)
    except rawpy.LibRawUnsufficientMemoryError as error:
        raise MemoryError from error
    except rawpy.LibRawError as error:
        raise UnreadableError("the RAW file is damaged, or from a camera that is not supported") from error
    width, height = upright_size(sensor, turn)
    return replace(decoded, width=width, height=height)


def _preview(raw: rawpy.RawPy, sensor: Size, metadata: Display, long_side: int | None) -> Decoded | None:
    try:
        embedded = raw.extract_thumb().data
        if isinstance(embedded, bytes):
            image = open_image(io.BytesIO(embedded), "JPEG")
        else:
            image = Image.fromarray(np.array(embedded))
        if max(image.size) < WORKING_SIZE:
            return None
        own = read_display(image)
        turned_by_camera = (image.width - image.height) * (sensor[0] - sensor[1]) < 0
        merged = Display(
            None if turned_by_camera else metadata.orientation or own.orientation,
            metadata.taken or own.taken,
            metadata.adobe_rgb or own.adobe_rgb,
        )
        return decode_image(image, long_side, merged)
    except (rawpy.LibRawError, NotImplementedError, OSError, SyntaxError, TypeError):
        return None


def _develop(raw: rawpy.RawPy, sensor: Size, metadata: Display, long_side: int | None) -> Decoded:
    with limits.pixel_memory.reserve(sensor[0] * sensor[1] * _BYTES_PER_SENSOR_PIXEL):
        values = raw.postprocess(half_size=True, use_camera_wb=True, gamma=_SRGB_CURVE, user_flip=0)
        image = Image.fromarray(values[..., 0] if values.shape[2] == 1 else values)
        return finish(image, image.size, long_side, replace(metadata, adobe_rgb=False))
