"""Paintings whose transparency means something, and so is kept."""

import os

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from cdebrowser.errors import ParameterError
from cdebrowser.imaging.faults import UnreadableError
from cdebrowser.imaging.loader import ImageSource, load
from cdebrowser.imaging.opening import FilePath
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, fit
from cdebrowser.imaging.quiet import no_warnings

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
    try:
        with no_warnings(), Image.open(path, formats=["PNG", "WEBP", "GIF"]) as opened:
            if not opened.has_transparency_data:
                return None
            if opened.width * opened.height > MOST_PIXELS:
                reason = f"a sketch may have at most {MOST_PIXELS // 10**6} megapixels"
                raise UnreadableError(reason, os.fsdecode(path))
            return ImageOps.exif_transpose(opened)
    except UnidentifiedImageError:
        return None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UnreadableError("its transparency could not be read", os.fsdecode(path)) from error
