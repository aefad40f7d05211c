"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray
from PIL import Image

from cdebrowser.imaging.color import ColorSpace
from cdebrowser.imaging.pixels import Size


@dataclass(frozen=True)
class Stored:
    """A frame as its file holds it: not yet upright, opaque or sRGB."""

    image: Image.Image
    size: Size  # in full; `image` may have been reduced while it was decoded
    colors: ColorSpace = None
    orientation: int | None = None
    duration: float = 0  # milliseconds
    stands_for: Size | None = None  # the upright size of the sensor, where this is its preview


@dataclass(frozen=True)
class Encoding:
    """How a file holds its picture, and what it holds that 8-bit pixels do not show."""

    lossless: bool = False  # False where that is not known
    palette: bool = False
    bits: int = 8  # per channel
    jpeg_tables: tuple[NDArray[np.int_], ...] = ()  # 8×8 quantization tables, luma first
    samples: bytes | None = None  # a digest of a RAW's sensor data, or of samples deeper than 8 bits
    extras: dict[str, bytes] = field(default_factory=dict)  # digests by plain name, such as "video"


class Reader(ABC):
    """An open file of which only the header has been read."""

    @abstractmethod
    def prepare(self, frame: int, long_side: int | None) -> int:
        """Turn to a frame, refuse it if it is over the limits, and give the bytes that `load` needs."""

    @abstractmethod
    def load(self) -> Stored: ...

    @abstractmethod
    def encoding(self) -> Encoding:
        """To be asked after the first frame is loaded. It may read the whole file again."""

    def frame_count(self) -> int:
        return 1

    @abstractmethod
    def close(self) -> None: ...


def digest(parts: Iterable[bytes | NDArray[Any]]) -> bytes:
    hashed = xxhash.xxh3_128()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data.cast("B"))
    return hashed.digest()
