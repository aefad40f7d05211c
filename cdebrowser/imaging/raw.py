"""Camera RAW."""

import io
from typing import IO

from PIL import Image


def open_raw(stream: IO[bytes]) -> Image.Image:
    import rawpy

    with rawpy.imread(io.BytesIO(stream.read())) as raw:
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))
