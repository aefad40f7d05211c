"""Paintings whose transparency means something, and so is kept."""

import os
from contextlib import closing

import numpy as np
from PIL import Image

from cdebrowser.errors import ParameterError
from cdebrowser.imaging.attempts import PictureFile
from cdebrowser.imaging.faults import UnreadableError
from cdebrowser.imaging.loader import ImageSource, load
from cdebrowser.imaging.opening import FilePath, open_file
from cdebrowser.imaging.orientation import upright
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, fit

MOST_PIXELS = 50_000_000


def load_sketch(image: ImageSource) -> Pixels:
    """H×W×4 from an RGBA array or a PNG, WebP or GIF file. Other pictures count as painted all over."""
    opaque = load(image)  # also refuses, with the usual causes, whatever is not a picture
    if not isinstance(image, np.ndarray):
        painted = _with_transparency(image)
    elif image.shape[2:] != (4,):
        painted = None
    elif image.dtype == np.uint8:
        painted = Image.fromarray(image)
    else:
        raise ParameterError(f"An RGBA sketch must be uint8, not {image.dtype}. Convert it first.")
    painted = (painted or Image.fromarray(opaque)).convert("RGBA")
    # Averaging would add colors that nobody painted.
    return np.array(painted.resize(fit(painted.size, WORKING_SIZE), Image.Resampling.NEAREST))


def _with_transparency(path: FilePath) -> Image.Image | None:
    def work() -> Image.Image | None:
        with closing(file.reader()) as reader:
            stored = reader.load()
            if not stored.image.has_transparency_data:
                return None
            if stored.size[0] * stored.size[1] > MOST_PIXELS:
                raise UnreadableError(f"a sketch may have at most {MOST_PIXELS // 10**6} megapixels")
            return Image.fromarray(upright(np.asarray(stored.image.convert("RGBA")), stored.orientation))

    with open_file(path) as stream:
        file = PictureFile(stream, os.fsdecode(path))
        return file.attempt(work) if file.kind in ("png", "webp", "gif") else None
